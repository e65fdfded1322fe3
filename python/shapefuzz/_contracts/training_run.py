"""Runs the optimizer contract's programs. properties/optimizer/program.h describes their fields."""

from __future__ import annotations

import functools
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import torch

from shapefuzz._contract import parameters_by_name
from shapefuzz._core import Array
from shapefuzz._tensors import DTYPES, Staging, to_array
from shapefuzz._watching import Role, in_role, watched
from shapefuzz._worker import seed_everything

#: It is given the parameter groups.
Make = Callable[..., torch.optim.Optimizer]
Backward = Callable[[list[torch.Tensor], Callable[[], torch.Tensor]], object]

_OPERATORS: dict[str, Callable[..., torch.Tensor]] = {
    "scale": torch.mul,
    "add": torch.add,
    "multiply": torch.mul,
    "square": torch.square,
    "tanh": torch.tanh,
    "select": torch.masked_select,
    "sum": torch.sum,
    "detach": torch.detach,
}


def plain_backward(
    _parameters: list[torch.Tensor], compute_loss: Callable[[], torch.Tensor]
) -> None:
    loss = compute_loss()
    if loss.requires_grad:
        torch.autograd.backward(loss)


def _in_torch_spelling(settings: dict[str, Any], betas: Sequence[float] | None) -> dict[str, Any]:
    settings = dict(settings)
    if betas is not None and ("beta1" in settings or "beta2" in settings):
        settings["betas"] = settings.pop("beta1", betas[0]), settings.pop("beta2", betas[1])
    return settings


def needs_closure(optimizer: torch.optim.Optimizer) -> bool:
    closure = parameters_by_name(optimizer.step).get("closure")
    return closure is not None and closure.default is closure.empty


@dataclass(frozen=True)
class Loop:
    """What the user's training loop is made of."""

    make: Make
    backward: Backward
    betas: Sequence[float] | None
    passes_closure: bool
    #: Two runs of an optimizer that draws random numbers can be compared only with the same ones.
    reseeds: bool
    role: Role = "got"

    def optimizer(
        self, groups: list[dict[str, Any]], settings: dict[str, Any]
    ) -> torch.optim.Optimizer:
        made: torch.optim.Optimizer = in_role(watched(self.make), self.role)(
            groups, **_in_torch_spelling(settings, self.betas)
        )
        # A schedule-free optimizer steps only in this mode.
        if callable(train := getattr(made, "train", None)):
            watched(train)()
        return made

    def step(self, optimizer: torch.optim.Optimizer, closure: Callable[[], Any]) -> None:
        if self.passes_closure:
            watched(optimizer.step)(torch.enable_grad()(closure))
        else:
            watched(optimizer.step)()


class Execution:
    def __init__(self, loop: Loop, program: SimpleNamespace) -> None:
        self._loop = loop
        self._program = program
        self._staging = Staging()
        self._parameters = [
            self._staging.tensor(one.value).requires_grad_(not one.frozen)
            for one in program.parameters
        ]
        self._gradient_memory = [self._staged(one.gradient) for one in program.parameters]
        #: For each parameter, the memory that is free for its state, and that in use by key.
        self._state_memory: list[tuple[list[torch.Tensor], dict[str, torch.Tensor]]] = [
            ([self._staging.tensor(array) for array in one.state if array is not None], {})
            for one in program.parameters
        ]
        self._node_data = [self._staged(node.data) for node in program.nodes]
        self._reseed(-1)
        self._optimizer = self._new_optimizer(after_step=-1)

    def run_step(self, index: int, step: SimpleNamespace) -> list[list[Array | None]]:
        """For each parameter: its gradient before and after the optimizer's step, and its value."""
        for parameter, values in zip(self._parameters, step.start_values, strict=False):
            parameter.detach().copy_(self._staging.tensor(values))
        if step.resume:
            self._resume(after_step=index - 1)
        for group in self._program.groups:
            if group.added_at == index:
                watched(self._optimizer.add_param_group)(self._param_group(group))
        for position, settings in step.changes:
            changed = self._optimizer.param_groups[position]
            changed.update(_in_torch_spelling(settings, changed.get("betas")))
        self._reseed(index)
        if step.clearing != "keep":
            self._optimizer.zero_grad(set_to_none=step.clearing == "to_none")
        self._run_passes(step)
        seen = self._observed_step(step)
        self._move_state()
        return seen

    def finish(self) -> None:
        self._staging.write_back()

    def _reseed(self, step: int) -> None:
        if self._loop.reseeds:
            seed_everything((self._program.seed << 16) + step + 1)

    def _run_passes(self, step: SimpleNamespace) -> None:
        for weights, idle in step.passes:
            self._loop.backward(self._parameters, functools.partial(self._loss, weights, idle))

    def _evaluate_again(self, step: SimpleNamespace) -> torch.Tensor:
        self._optimizer.zero_grad()
        self._run_passes(step)
        return torch.stack([self._loss(*one).detach() for one in step.passes]).sum()

    def _move_state(self) -> None:
        for parameter, (free, used) in zip(self._parameters, self._state_memory, strict=True):
            state = self._optimizer.state.get(parameter, {}) if free or used else {}
            for key, value in state.items():
                # A count of steps has the shape of a scalar parameter, which has no strides anyway.
                if not isinstance(value, torch.Tensor) or parameter.dim() == 0:
                    continue
                if (value.shape, value.dtype) != (parameter.shape, parameter.dtype):
                    continue
                if key not in used and free:
                    used[key] = free.pop(0)
                if key in used and value is not used[key]:
                    state[key] = used[key].copy_(value)

    def _staged(self, array: Array | None) -> torch.Tensor | None:
        return None if array is None else self._staging.tensor(array)

    def _param_group(self, group: SimpleNamespace) -> dict[str, Any]:
        parameters = [
            self._parameters[index]
            if self._program.parameters[index].is_leaf
            else self._parameters[index].clone()
            for index in group.parameters
        ]
        return {"params": parameters, **_in_torch_spelling(group.settings, self._loop.betas)}

    def _new_optimizer(self, after_step: int) -> torch.optim.Optimizer:
        present = [
            one
            for one in self._program.groups
            if one.added_at is None or one.added_at <= after_step
        ]
        groups = [self._param_group(group) for group in present]
        return self._loop.optimizer(groups, self._program.settings)

    def _resume(self, after_step: int) -> None:
        checkpoint = io.BytesIO()
        torch.save(self._optimizer.state_dict(), checkpoint)
        # A new process would have new tensors, so state filed by identity must not be found.
        for index, old in enumerate(self._parameters):
            self._parameters[index] = old.detach().requires_grad_(old.requires_grad)
            self._parameters[index].grad = old.grad
        self._optimizer = self._new_optimizer(after_step)
        checkpoint.seek(0)
        watched(self._optimizer.load_state_dict)(torch.load(checkpoint, weights_only=False))

    def _loss(self, weights: list[Array], idle: list[int]) -> torch.Tensor:
        dtype = DTYPES[self._program.dtype]
        operands = [parameter.to(dtype) for parameter in self._parameters]
        for index in idle:
            operands[index] = operands[index].detach()
        for node, data in zip(self._program.nodes, self._node_data, strict=True):
            with torch.set_grad_enabled(torch.is_grad_enabled() and not node.no_grad):
                arguments = [operands[node.input]] if data is None else [operands[node.input], data]
                if node.op in ("add", "multiply"):
                    other = operands[node.other]
                    arguments.append(other if other.shape == arguments[0].shape else other.sum())
                operands.append(_OPERATORS[node.op](*arguments))
        total = torch.zeros((), dtype=dtype, device=self._staging.device)
        for output, weight in zip(self._program.outputs, weights, strict=True):
            total = total + (operands[output] * self._staging.tensor(weight)).sum()
        return total

    def _observed_step(self, step: SimpleNamespace) -> list[list[Array | None]]:
        before = [to_array(parameter.grad) for parameter in self._parameters]
        # Autograd gets its own gradients back afterwards: it warns when it meets other strides.
        from_autograd = []
        for parameter, memory in zip(self._parameters, self._gradient_memory, strict=True):
            if parameter.grad is not None and memory is not None:
                from_autograd.append((parameter, parameter.grad))
                parameter.grad = memory.copy_(parameter.grad)
        self._loop.step(self._optimizer, functools.partial(self._evaluate_again, step))
        seen = [
            [gradient, to_array(parameter.grad), to_array(parameter)]
            for gradient, parameter in zip(before, self._parameters, strict=True)
        ]
        for parameter, gradient in from_autograd:
            parameter.grad = gradient
        return seen
