"""Calls a function on tensors that are too large to fill. native/index_overflow.cpp draws them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._outputs import Returned, tensors_in
from shapefuzz._tensors import DTYPES, Staging, name_for_reports


def _tensor(name: str, array: _core.Array, requires_grad: bool) -> torch.Tensor:
    code, shape, *_ = array.view()
    if math.prod(shape) > _core.MOST_FILLED:
        tensor = torch.empty(shape, dtype=DTYPES[code], device="cuda")
    else:
        tensor = Staging().tensor(array)
    name_for_reports(name, tensor)
    return tensor.requires_grad_(requires_grad)


@dataclass(frozen=True)
class SparseExecutor:
    function: Callable[..., object]
    names: list[str]

    def __call__(self, values: list[Any], require_grad: list[int], *_: object) -> Returned:
        for position, (name, value) in enumerate(zip(self.names, values, strict=True)):
            if type(value) is _core.Array:
                values[position] = _tensor(name, value, position in require_grad)
            elif type(value) is list:
                values[position] = [
                    _tensor(f"{name}[{index}]", one, position in require_grad)
                    for index, one in enumerate(value)
                ]
        outputs = tensors_in(self.function(*values))
        # The product gives each output a dense gradient.
        roots = [(one * 1).sum() for one in outputs if require_grad and one.requires_grad]
        if roots:
            torch.autograd.backward(roots)
        return [], "", [], []
