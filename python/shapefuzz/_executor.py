"""Calls a function on the engine's arrays, and takes its outputs and gradients."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import torch

from shapefuzz import _guards, _watching
from shapefuzz._core import Array
from shapefuzz._outputs import Outputs, Returned, checked_outputs
from shapefuzz._tensors import Staging, is_converted, plain, to_array
from shapefuzz._unseen import completed
from shapefuzz._verdicts import expect_not_false

Function = Callable[..., object]
Wrap = Callable[[Function], Function]
#: Gives the gradient that comes into an output, from its position and its values.
Incoming = Callable[[int, Array], Array]
DOUBLES = (torch.float64, torch.complex128)


class Passing(Protocol):
    """How the leaves of a case reach a function."""

    def to_tensors(
        self,
        values: list[Any],
        require_grad: list[int],
        make: Callable[[str, Array, bool], torch.Tensor],
    ) -> list[torch.Tensor]: ...

    def call(self, function: Function, values: list[Any]) -> object: ...


class Callee(Protocol):
    def for_inputs(self, tensors: list[torch.Tensor], takes_float64: bool) -> Function: ...


class Target:
    """A function under test, or its reference.

    Where a check passes float64 or changes the device, a copy of a module goes along.
    """

    def __init__(
        self, function: Function, needs_gradients: bool, role: _watching.Role = "got"
    ) -> None:
        self._function = function
        self._role = role
        # Each case starts with gradients on, whatever the last one left.
        self._no_grad = not torch.is_grad_enabled() and not needs_gradients
        self._copies: dict[tuple[str, bool], torch.nn.Module] = {}

    @property
    def has_gradients_on(self) -> bool:
        return not self._no_grad

    def as_given(self) -> Function:
        return self.in_callers_mode(self._watched(self._function))

    def on(self, device: str, is_double: bool) -> Function:
        module = self._function
        if not isinstance(module, torch.nn.Module) or (
            not is_double and all(one.device.type == device for one in module.parameters())
        ):
            return module
        if (device, is_double) not in self._copies:
            moved = copy.deepcopy(module).to(device)
            self._copies[device, is_double] = moved._apply(widened) if is_double else moved
        return self._copies[device, is_double]

    def placed_for(self, tensors: list[torch.Tensor], takes_float64: bool) -> Function:
        if not isinstance(self._function, torch.nn.Module):
            return self._function
        device = tensors[0].device.type if tensors else "cpu"
        return self.on(device, not takes_float64 and any(one.dtype in DOUBLES for one in tensors))

    def for_inputs(self, tensors: list[torch.Tensor], takes_float64: bool) -> Function:
        return self.in_callers_mode(self._watched(self.placed_for(tensors, takes_float64)))

    def _watched(self, function: Function) -> Function:
        if _watching.recorder is None:
            return function
        return _watching.in_role(_watching.watched(function), self._role)

    def in_callers_mode(self, function: Function) -> Function:
        return torch.no_grad()(function) if self._no_grad else function


def widened(weight: torch.Tensor) -> torch.Tensor:
    if weight.is_complex():
        return weight.to(torch.complex128)
    return weight.double() if weight.is_floating_point() else weight


@dataclass(frozen=True)
class Executor:
    target: Callee
    passing: Passing
    #: Some argument may be float64 without a check's doing.
    takes_float64: bool
    needs_outputs: bool
    judges_itself: bool = False
    tracer: _guards.Tracer | None = None

    def __call__(
        self,
        values: list[Any],
        require_grad: list[int],
        wants_outputs: bool,
        incoming: Incoming | None,
    ) -> Returned:
        staging = Staging()
        leaves = self.passing.to_tensors(values, require_grad, staging.named_tensor)
        function = self.target.for_inputs(leaves, self.takes_float64)
        if _guards.request and self.tracer:
            self.tracer.trace(lambda stand_ins: self.passing.call(function, stand_ins), values)
        result = self.passing.call(function, values)
        if result is not None and not isinstance(result, torch.Tensor):
            result = completed(result)
        staging.write_back()
        if self.judges_itself:
            expect_not_false(result)
        if not wants_outputs:
            return [], "", [], [], []
        if isinstance(result, torch.Tensor) and incoming is None and not is_converted(result):
            return [to_array(result)], "", [], [], []
        outputs = checked_outputs(result) if self.needs_outputs else Outputs(result)
        returned = outputs.returned()
        if incoming is None:
            return returned
        _run_backward([plain(output) for output in outputs.tensors], returned[0], incoming, staging)
        return *returned[:4], [to_array(leaf.grad) if leaf.is_leaf else None for leaf in leaves]


def _run_backward(
    outputs: list[torch.Tensor], arrays: list[Array | None], incoming: Incoming, staging: Staging
) -> None:
    roots = []
    for index, (output, array) in enumerate(zip(outputs, arrays, strict=True)):
        if output.requires_grad and array is not None:
            gradient = staging.tensor(incoming(index, array)).to(output.device)
            # By a hook: given a gradient, `backward` imports for seconds in each new worker.
            copy = output.clone()
            copy.register_hook(lambda _, gradient=gradient: gradient)
            roots.append(copy.sum())
    if roots:
        torch.autograd.backward(roots)
