"""A function and the example call of it."""

from __future__ import annotations

import copy
import functools
import keyword
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz._contract import parameters_by_name
from shapefuzz._executor import Function as Function
from shapefuzz._like.tree import Path
from shapefuzz._tensors import tensors_among


def _names_for(function: Function, count: int, taken: set[str]) -> list[str]:
    parameters = list(parameters_by_name(function).values())
    names = [one.name for one in parameters if one.kind <= one.POSITIONAL_OR_KEYWORD][:count]
    stem = next((one.name for one in parameters if one.kind == one.VAR_POSITIONAL), "input")
    names += [f"{stem}{index}" for index in range(count - len(names))]
    return [f"{name}_" if name in taken else name for name in names]


def is_plain_name(name: str) -> bool:
    """Whether both a signature and Python take it."""
    return name.isidentifier() and name.isascii() and name not in ("where", "let", *keyword.kwlist)


def copied(value: Any, device: str | None = None) -> Any:
    """With tensors and plain containers of its own, so that a call cannot change the example."""
    if isinstance(value, torch.Tensor):
        is_there = device is None or value.device.type == device
        # An optimizer or a module may hold this very one.
        if isinstance(value, torch.nn.Parameter) and is_there:
            return value
        own = value.detach().clone() if is_there else value.detach().to(device)
        own.requires_grad_(value.requires_grad)
        return own if value.is_leaf else own.clone()
    if type(value) is dict:
        return {key: copied(one, device) for key, one in value.items()}
    if type(value) in (list, tuple):
        return type(value)(copied(one, device) for one in value)
    return value


@dataclass
class Subject:
    function: Function
    reference: Function | None
    #: The example's arguments by name, of which the first `positional` go by position.
    arguments: dict[str, Any]
    positional: int
    device: str = "cpu"

    @classmethod
    def of(
        cls,
        function: Function,
        reference: Function | None,
        args: tuple[object, ...],
        kwargs: Mapping[str, object],
    ) -> Subject:
        names = _names_for(function, len(args), {*kwargs, "where", "let"})
        return cls(function, reference, dict(zip(names, args, strict=True), **kwargs), len(args))

    @property
    def weights(self) -> list[torch.nn.Parameter]:
        return (
            list(self.function.parameters()) if isinstance(self.function, torch.nn.Module) else []
        )

    @property
    def is_on_gpu(self) -> bool:
        return any(one.is_cuda for one in tensors_among([self.arguments, self.weights]))

    @staticmethod
    def moved(function: Function, device: str) -> Function:
        """A module goes to the search's device, as a copy."""
        if device == "cpu" or not isinstance(function, torch.nn.Module):
            return function
        return copy.deepcopy(function).to(device)

    def at(self, path: Path) -> Any:
        return functools.reduce(operator.getitem, path, self.arguments)

    def call(self, arguments: dict[str, Any], function: Function | None = None) -> object:
        return call_with(
            self.function if function is None else function, arguments, self.positional
        )


def call_with(function: Function, arguments: dict[str, Any], positional: int) -> object:
    pairs = list(arguments.items())
    return function(*(value for _, value in pairs[:positional]), **dict(pairs[positional:]))
