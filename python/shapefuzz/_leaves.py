"""The tensors in a generator's value, so that a check can call the function with others."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

from shapefuzz._core import Array
from shapefuzz._outputs import is_code
from shapefuzz._tensors import DTYPES, with_its_layout

_COMPLEX = (torch.complex64, torch.complex128)


def parts_of(name: str, value: object) -> list[tuple[str, object]]:
    """What a container or an object holds."""
    if isinstance(value, Mapping):
        return [(f"{name}[{key!r}]", element) for key, element in value.items()]
    if isinstance(value, list | tuple):
        return [(f"{name}[{position}]", element) for position, element in enumerate(value)]
    slots = [slot for base in type(value).__mro__ for slot in vars(base).get("__slots__", ())]
    held = {slot: getattr(value, slot, None) for slot in slots} | getattr(value, "__dict__", {})
    # A private attribute is a step that the reader never takes.
    return [(name if key[0] == "_" else f"{name}.{key}", one) for key, one in held.items()]


def _found_in(name: str, value: object, seen: set[int]) -> Iterator[tuple[str, object]]:
    """Its tensors, and its functions and modules."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, torch.Tensor) or is_code(value):
        yield name, value
        return
    for part in parts_of(name, value):
        yield from _found_in(*part, seen)


class Leaves:
    def __init__(self, names: Sequence[str], arguments: tuple[object, ...]) -> None:
        self._arguments = arguments
        seen: set[int] = set()
        found = [
            one for pair in zip(names, arguments, strict=True) for one in _found_in(*pair, seen)
        ]
        self._shared = {id(one): one for _, one in found if is_code(one)}
        self.tensors = [
            (name, one)
            for name, one in found
            if isinstance(one, torch.Tensor)
            and one.layout == torch.strided
            and one.dtype in (*DTYPES, *_COMPLEX)
        ]

    def arrays(self) -> list[tuple[str, Array, bool, bool]]:
        return [
            (name, with_its_layout(one), one.is_complex(), one.requires_grad)
            for name, one in self.tensors
        ]

    def to_tensors(
        self,
        values: list[Any],
        require_grad: list[int],
        make: Callable[[str, Array, bool], torch.Tensor],
    ) -> list[torch.Tensor]:
        for index, (name, own) in enumerate(self.tensors):
            tensor = make(
                name, values[index][0] if own.is_complex() else values[index], own.is_complex()
            )
            values[index] = tensor.requires_grad_(index in require_grad)
        return values

    def call(self, function: Callable[..., object], values: list[Any]) -> object:
        copies = {id(own): other for (_, own), other in zip(self.tensors, values, strict=True)}
        return function(*copy.deepcopy(self._arguments, self._shared | copies))
