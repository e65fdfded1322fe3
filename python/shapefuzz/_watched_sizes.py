"""Sizes that know which dims they come from, and note each comparison that is made with them.

The function runs on its real tensors, so this works for any code, and costs no import. It does not
see inside torch's operators.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_LONGEST_TEXT = 200
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


class Size(int):
    #: In the grammar of `when`, with brackets around it unless it is one word.
    text: str
    guards: list[str]

    __hash__ = int.__hash__

    def __bool__(self) -> bool:
        return self != 0

    def __neg__(self) -> int:
        return 0 - self

    def __and__(self, mask: int) -> int:
        is_remainder = type(mask) is int and mask >= 0 and mask & (mask + 1) == 0
        return self % (mask + 1) if is_remainder else int(self) & mask

    def __rshift__(self, bits: int) -> int:
        return self // (1 << bits) if type(bits) is int else int(self) >> bits

    def __lshift__(self, bits: int) -> int:
        return self * (1 << bits) if type(bits) is int else int(self) << bits

    def __pow__(self, power: Any, modulus: Any = None) -> Any:
        is_square = type(power) is int and power == 2 and modulus is None
        return self * self if is_square else pow(int(self), power, modulus)

    def __divmod__(self, other: int) -> tuple[int, int]:
        return self // other, self % other


def watched(value: int, text: str, guards: list[str]) -> int:
    if len(text) > _LONGEST_TEXT:
        return value
    size = Size(value)
    size.text, size.guards = text, guards
    return size


def _text_of(number: int) -> str:
    return number.text if isinstance(number, Size) else str(int(number))


def _arithmetic(name: str, symbol: str) -> None:
    def method(size: Size, other: object, is_reflected: bool = False) -> object:
        if not isinstance(other, int):
            return NotImplemented
        left, right = (other, size) if is_reflected else (size, other)
        value = getattr(operator, name)(int(left), int(right))
        return watched(value, f"({_text_of(left)} {symbol} {_text_of(right)})", size.guards)

    setattr(Size, f"__{name}__", method)
    setattr(Size, f"__r{name}__", lambda size, other: method(size, other, True))


def _comparison(name: str, symbol: str) -> None:
    def method(size: Size, other: object) -> object:
        if not isinstance(other, int):
            return NotImplemented
        holds = getattr(operator, name)(int(size), int(other))
        if size.text != _text_of(other):
            size.guards.append(
                f"{size.text} {symbol if holds else _OPPOSITES[symbol]} {_text_of(other)}"
            )
        return holds

    setattr(Size, f"__{name}__", method)


for _name, _symbol in {"add": "+", "sub": "-", "mul": "*", "floordiv": "//", "mod": "%"}.items():
    _arithmetic(_name, _symbol)
for _name, _symbol in {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}.items():
    _comparison(_name, _symbol)


class WatchedShapes(TorchFunctionMode):
    """Makes `shape`, `size` and `numel` give such sizes."""

    def __init__(self, shapes: dict[int, Sequence[int]], sizes: Sequence[int]) -> None:
        """`shapes` are those of the arguments, by `id`. `sizes` are all that are watched."""
        super().__init__()
        self._shapes = shapes
        # A size of any other tensor is taken for the size, or the product of two, that it equals.
        pairs = [a * b for a, b in itertools.combinations(sizes, 2) if int(a) > 1 and int(b) > 1]
        self._by_value = {int(size): size for size in reversed([*sizes, *pairs])}

    def _shape_of(self, tensor: torch.Tensor) -> Sequence[int]:
        known = self._shapes.get(id(tensor))
        if known is not None and tuple(map(int, known)) == tensor.shape:
            return known
        return [self._by_value.get(size, size) if size > 1 else size for size in tensor.shape]

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> object:
        result = func(*args, **(kwargs or {}))
        name = getattr(func, "__name__", "")
        if name == "__get__":
            name = getattr(getattr(func, "__self__", None), "__name__", "")
        if name not in ("shape", "size", "numel", "nelement") or args[0].is_nested:
            return result
        shape = self._shape_of(args[0])
        if isinstance(result, torch.Size):
            return torch.Size(shape)
        if name == "size":
            return shape[[*args[1:], *(kwargs or {}).values()][0]]
        return [1, *itertools.accumulate(shape, operator.mul)][-1]
