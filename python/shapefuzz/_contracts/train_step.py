from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, require_fit
from shapefuzz._core import Array
from shapefuzz._outputs import one_tensor
from shapefuzz._tensors import to_array
from shapefuzz._watching import watched
from shapefuzz._worker import seed_everything

_Make = Callable[[], tuple[Any, Callable[[], object]]]


def _named(parameters: Any) -> dict[str, torch.Tensor]:
    if isinstance(parameters, torch.nn.Module):
        parameters = parameters.named_parameters()
    elif isinstance(parameters, Mapping):
        parameters = parameters.items()
    elif isinstance(parameters, torch.Tensor):
        parameters = [parameters]
    pairs = (
        one if isinstance(one, tuple) else (f"parameter {index}", one)
        for index, one in enumerate(parameters)
    )
    return {str(name): tensor for name, tensor in pairs if tensor.requires_grad}


class _Training:
    def __init__(self, make: _Make, seed: int) -> None:
        seed_everything(seed)
        made: object = watched(make)()
        if not isinstance(made, tuple) or len(made) != 2 or not callable(made[1]):
            _core.fail("result", f"got a {type(made).__name__}, want (parameters, step)")
        self._parameters = _named(made[0])
        self._step: Callable[[], object] = made[1]
        self._arrivals: dict[str, list[Array | None]] = {}

    def _on_gradient(self, name: str, gradient: torch.Tensor | None) -> None:
        parameter = self._parameters[name]
        if name not in self._arrivals:
            self._arrivals[name] = [
                to_array(gradient),
                to_array(parameter.grad if parameter.is_leaf else None),
            ]

    def __call__(self) -> tuple[Array | None, dict[str, list[Array | None]]]:
        before = {name: to_array(tensor) for name, tensor in self._parameters.items()}
        self._arrivals.clear()
        # A step may clear its gradients before it returns, so they are watched as they arrive.
        hooks = [
            tensor.register_hook(functools.partial(self._on_gradient, name))
            for name, tensor in self._parameters.items()
        ]
        try:
            loss = one_tensor(watched(self._step)(), "; the step must return its loss")
        finally:
            for hook in hooks:
                hook.remove()
        return to_array(loss), {
            name: [before[name], to_array(tensor), *self._arrivals.get(name, [None, None])]
            for name, tensor in self._parameters.items()
        }


def train_step(make: _Make) -> Contract:
    """For `make()` that returns `(parameters, step)`, where `step()` trains and returns a loss.

    The parameters are a module, a dict or a list. Each that requires a gradient must get one, move
    and stay finite, and its gradient must be cleared after it has been used.
    """
    require_fit(make, [])
    return Contract(
        "train_step", name_of(make), lambda: _core.train_step(functools.partial(_Training, make))
    )
