"""Sizes that know which dims they come from, and note each comparison that is made with them.

The function runs on its real tensors, so this works for any code, and costs no import. It does not
see inside torch's operators.
"""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from typing import Any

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

    def __abs__(self) -> int:
        return self if self >= 0 else -self

    def __and__(self, mask: int) -> int:
        if type(mask) is int and mask >= 0 and mask & (mask + 1) == 0:
            return self % (mask + 1)
        if type(mask) is int and mask < 0 and -mask & ~mask == 0:
            return self // -mask * -mask
        return int(self) & mask

    def __rshift__(self, bits: int) -> int:
        return self // (1 << bits) if type(bits) is int else int(self) >> bits

    def __lshift__(self, bits: int) -> int:
        return self * (1 << bits) if type(bits) is int else int(self) << bits

    def __pow__(self, power: Any, modulus: Any = None) -> Any:
        is_square = type(power) is int and power == 2 and modulus is None
        return self * self if is_square else pow(int(self), power, modulus)

    def __divmod__(self, other: int) -> tuple[int, int]:
        return self // other, self % other


class Ratio(float):
    """A float that was computed from sizes. A guard has only integers, so it says the fraction."""

    top: int
    #: Positive.
    bottom: int

    __hash__ = float.__hash__

    def __floor__(self) -> int:
        return _like(self.top // self.bottom, math.floor(float(self)))

    def __ceil__(self) -> int:
        return _like((self.top + (self.bottom - 1)) // self.bottom, math.ceil(float(self)))

    def __round__(self, digits: Any = None) -> Any:
        if digits is not None:
            return round(float(self), digits)
        return _like((2 * self.top + self.bottom) // (2 * self.bottom), round(float(self)))


def _like(size: int, value: int) -> int:
    """The function must get `value`, even where rounding parts that from the exact `size`."""
    return watched(value, size.text, size.guards) if isinstance(size, Size) else value


def watched(value: int, text: str, guards: list[str]) -> int:
    if len(text) > _LONGEST_TEXT:
        return value
    size = Size(value)
    size.text, size.guards = text, guards
    return size


def _text_of(number: float) -> str:
    return number.text if isinstance(number, Size) else str(int(number))


def _plain(number: float) -> float:
    return int(number) if isinstance(number, int) else float(number)


def _fraction_of(number: float) -> tuple[int, int] | None:
    if isinstance(number, Ratio):
        return number.top, number.bottom
    if isinstance(number, int):
        return number, 1
    if not math.isfinite(number):
        return None
    near = Fraction(number).limit_denominator(10_000)
    return near.as_integer_ratio() if math.isclose(near, number) else None


def _times(left: int, right: int) -> int:
    """Without a factor of 1, since a guard may become part of a rule."""
    if type(left) is int and left == 1:
        return right
    return left if type(right) is int and right == 1 else left * right


def _in_fractions(name: str, left: float, right: float, value: float) -> float:
    first, second = _fraction_of(left), _fraction_of(right)
    if first is None or second is None or name in ("floordiv", "mod"):
        return value
    (a, b), (c, d) = first, second[::-1] if name == "truediv" else second
    if int(d) <= 0:
        return value
    ratio = Ratio(value)
    is_sum = name in ("add", "sub")
    ratio.top = getattr(operator, name)(_times(a, d), _times(c, b)) if is_sum else _times(a, c)
    ratio.bottom = _times(b, d)
    return ratio


def _note(left: float, symbol: str, right: float) -> None:
    first, second = _fraction_of(left), _fraction_of(right)
    if first is None or second is None:
        return
    sides = _times(first[0], second[1]), _times(second[0], first[1])
    texts = [_text_of(side) for side in sides]
    size = next((side for side in sides if isinstance(side, Size)), None)
    if size is not None and texts[0] != texts[1]:
        size.guards.append(f" {symbol} ".join(texts))


def _arithmetic(name: str, symbol: str) -> None:
    def method(own: Size | Ratio, other: object, is_reflected: bool = False) -> object:
        # numpy's floats have their own rules, as for a division by zero.
        if not isinstance(other, int) and type(other) not in (float, Ratio):
            return NotImplemented
        assert isinstance(other, int | float)
        left, right = (other, own) if is_reflected else (own, other)
        value = getattr(operator, name)(_plain(left), _plain(right))
        if isinstance(value, float):
            return _in_fractions(name, left, right, value)
        assert isinstance(own, Size)
        return watched(value, f"({_text_of(left)} {symbol} {_text_of(right)})", own.guards)

    for kind in (Size, Ratio):
        setattr(kind, f"__{name}__", method)
        setattr(kind, f"__r{name}__", lambda own, other: method(own, other, True))


def _comparison(name: str, symbol: str) -> None:
    def method(own: Size | Ratio, other: object) -> object:
        if not isinstance(other, int | float):
            return NotImplemented
        holds = getattr(operator, name)(_plain(own), _plain(other))
        _note(own, symbol if holds else _OPPOSITES[symbol], other)
        return holds

    for kind in (Size, Ratio):
        setattr(kind, f"__{name}__", method)


for _name, _symbol in {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
}.items():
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
