"""Calls a function on tensors that are too large to fill. native/index_overflow.cpp draws them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._executor import Executor
from shapefuzz._outputs import Returned, tensors_in
from shapefuzz._tensors import DTYPES, Staging, name_for_reports


def _tensor(name: str, array: _core.Array, is_complex: bool) -> torch.Tensor:
    code, shape, *_ = array.view()
    if math.prod(shape) <= _core.MOST_FILLED:
        return Staging().named_tensor(name, array, is_complex)
    tensor = torch.empty(shape, dtype=DTYPES[code], device="cuda")
    name_for_reports(name, tensor)
    return torch.view_as_complex(tensor).data if is_complex else tensor


@dataclass(frozen=True)
class SparseExecutor:
    usual: Executor

    def __call__(self, values: list[Any], require_grad: list[int], *_: object) -> Returned:
        leaves = self.usual.passing.to_tensors(values, require_grad, _tensor)
        function = self.usual.target.for_inputs(leaves, self.usual.takes_float64)
        outputs = tensors_in(self.usual.passing.call(function, values))
        # The product gives each output a dense gradient.
        roots = [(one * 1).sum().real for one in outputs if require_grad and one.requires_grad]
        if roots:
            torch.autograd.backward(roots)
        return [], "", [], [], []
