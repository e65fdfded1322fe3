"""Logs the operators of one case. fuzz/explain/operators.h describes the fields, and picks one."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from shapefuzz import _frames, _tensors
from shapefuzz._tensors import tensors_among

_FINITE, _INFINITE, _NAN = range(3)
_MOST_CALLS = 100_000


@dataclass
class OperatorCall:
    name: str
    place: str
    inputs: list[tuple[int, ...]]
    given: int
    outputs: list[tuple[int, ...]] = field(default_factory=list)
    made: int = _FINITE
    raised: bool = False
    cuts_gradient: bool = False
    under_no_grad: bool = False


def _shapes_of(tensors: list[torch.Tensor]) -> list[tuple[int, ...]]:
    return [tuple(tensor.shape) for tensor in tensors]


def _worst_of(tensors: list[torch.Tensor]) -> int:
    reals = [
        one.detach()
        for one in tensors
        if one.is_floating_point() and one.layout == torch.strided and not one.is_meta
    ]
    if any(tensor.isnan().any() for tensor in reals):
        return _NAN
    return _INFINITE if any(tensor.isinf().any() for tensor in reals) else _FINITE


def _place_of(frame: FrameType | None) -> str:
    """The user's innermost line; for a library that is called directly, the library's."""
    library = ""
    while frame is not None and not _frames.starts_search(
        frame.f_code.co_filename, frame.f_code.co_name
    ):
        file, line = frame.f_code.co_filename, frame.f_lineno
        if _frames.is_users(file):
            return f"{os.path.relpath(file) if file.startswith(os.getcwd()) else file}:{line}"
        inside = file.rpartition("-packages" + os.sep)[2]
        if not library and inside != file and not inside.startswith(("torch/", "shapefuzz/")):
            library = f"{inside}:{line}"
        frame = frame.f_back
    return library


class OperatorLog(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.calls: list[OperatorCall] = []

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: tuple[object, ...] = (),
        kwargs: dict[str, object] | None = None,
    ) -> object:
        kwargs = kwargs or {}
        caller = sys._getframe(1)
        name = getattr(func, "__name__", "")
        if name == "__get__":
            name = getattr(getattr(func, "__self__", None), "__name__", "")
        if caller.f_code.co_filename == _tensors.__file__ or len(self.calls) >= _MOST_CALLS:
            return func(*args, **kwargs)
        inputs = list(tensors_among([*args, *kwargs.values()]))
        call = OperatorCall(
            name,
            _place_of(caller),
            _shapes_of(inputs),
            _worst_of(inputs),
            under_no_grad=not torch.is_grad_enabled(),
        )
        takes_gradient = any(tensor.requires_grad for tensor in inputs)
        try:
            result = func(*args, **kwargs)
        except Exception:
            call.raised = True
            self.calls.append(call)
            raise
        outputs = list(tensors_among([result]))
        is_real = isinstance(result, float) or any(one.is_floating_point() for one in outputs)
        if name == "grad" or not (outputs or is_real):
            return result
        call.outputs, call.made = _shapes_of(outputs), _worst_of(outputs)
        call.cuts_gradient = (
            takes_gradient and is_real and not any(one.requires_grad for one in outputs)
        )
        self.calls.append(call)
        self._watch_backward(call, inputs, outputs)
        return result

    def _watch_backward(
        self, call: OperatorCall, inputs: list[torch.Tensor], outputs: list[torch.Tensor]
    ) -> None:
        """One operator may have put several steps between its inputs and its outputs."""
        seen = {tensor.grad_fn for tensor in inputs} | {None}
        steps: list[Any] = [tensor.grad_fn for tensor in outputs]
        while steps:
            step = steps.pop()
            if step not in seen and step.next_functions:
                seen.add(step)
                step.register_hook(functools.partial(self._on_backward, call))
                steps += [earlier for earlier, _ in step.next_functions]

    def _on_backward(
        self, forward: OperatorCall, made: tuple[object, ...], given: tuple[object, ...]
    ) -> None:
        with torch._C.DisableTorchFunction():
            worst = _worst_of(list(tensors_among(given))), _worst_of(list(tensors_among(made)))
        name = f"the gradient of {forward.name.strip('_')}"
        self.calls.append(
            OperatorCall(name, forward.place, forward.inputs, worst[0], made=worst[1])
        )
