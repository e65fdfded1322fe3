"""The tensors in a generator's value, so that a check can call the function with others."""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

from shapefuzz._core import Array
from shapefuzz._executor import DOUBLES, Target
from shapefuzz._outputs import as_tensor, is_code
from shapefuzz._tensors import DTYPES, with_its_layout

_COMPLEX = (torch.complex64, torch.complex128)


def _parts_of(name: str, value: object) -> list[tuple[str, object]]:
    """What a container or an object holds."""
    if isinstance(value, Mapping):
        return [(f"{name}[{key!r}]", element) for key, element in value.items()]
    if isinstance(value, list | tuple):
        return [(f"{name}[{position}]", element) for position, element in enumerate(value)]
    slots = [slot for base in type(value).__mro__ for slot in vars(base).get("__slots__", ())]
    held = {slot: getattr(value, slot, None) for slot in slots} | getattr(value, "__dict__", {})
    # A private attribute is a step that the reader never takes.
    return [(name if key[0] == "_" else f"{name}.{key}", one) for key, one in held.items()]


def _is_numpy_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray) and value.dtype.kind in "bif"


def _found_in(name: str, value: object, seen: set[int]) -> Iterator[tuple[str, Any]]:
    """Its tensors and NumPy arrays, and its functions and modules."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, torch.Tensor) or _is_numpy_array(value) or is_code(value):
        yield name, value
        return
    for part in _parts_of(name, value):
        yield from _found_in(*part, seen)


class Leaves:
    def __init__(self, names: Sequence[str], arguments: tuple[object, ...]) -> None:
        self._arguments = arguments
        seen: set[int] = set()
        found = [
            one for pair in zip(names, arguments, strict=True) for one in _found_in(*pair, seen)
        ]
        self._code = [one for _, one in found if is_code(one)]
        #: The name, the object in the value, and that as a tensor.
        self._leaves = [
            (name, one, tensor)
            for name, one in found
            if (tensor := as_tensor(one)) is not None
            and tensor.layout == torch.strided
            and tensor.dtype in (*DTYPES, *_COMPLEX)
        ]
        self.has_float64 = any(one.dtype in DOUBLES for _, _, one in self._leaves)

    def arrays(self) -> list[tuple[str, Array, bool, bool]]:
        return [
            (name, with_its_layout(one), one.is_complex(), one.requires_grad)
            for name, _, one in self._leaves
        ]

    def to_tensors(
        self,
        values: list[Any],
        require_grad: list[int],
        make: Callable[[str, Array, bool], torch.Tensor],
    ) -> list[torch.Tensor]:
        for index, (name, _, own) in enumerate(self._leaves):
            array = values[index][0] if own.is_complex() else values[index]
            values[index] = make(name, array, own.is_complex()).requires_grad_(
                index in require_grad
            )
        return values

    def call(self, function: Callable[..., object], values: list[Any]) -> object:
        copies: dict[int, object] = {
            id(one): Target(one, needs_gradients=True).placed_for(values, self.has_float64)
            for one in self._code
        }
        for (_, own, _), other in zip(self._leaves, values, strict=True):
            copies[id(own)] = other.cpu().numpy() if _is_numpy_array(own) else other
        return function(*copy.deepcopy(self._arguments, copies))
