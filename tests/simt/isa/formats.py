"""PTX's types: their widths, the numbers that their bits mean, and rounding to them."""

import math
from typing import Any

import numpy as np

# The bits of the fraction, and the greatest exponent.
FLOATS = {"f16": (10, 15), "bf16": (7, 127), "tf32": (10, 127), "f32": (23, 127), "f64": (52, 1023)}
_STORED = {"f16": (np.uint16, np.float16), "f64": (np.uint64, np.float64)}


def element(type_: str) -> str:
    return type_.removesuffix("x2")


def is_pair(type_: str) -> bool:
    return type_.endswith("x2")


def width(type_: str) -> int:
    """`count` is a u32 whose inputs are mostly small, as for a shift."""
    if type_ == "count" or is_pair(type_):
        return 32
    return 1 if type_ == "pred" else int(type_.lstrip("bfstu"))


def limits(type_: str) -> tuple[int, int]:
    bits = width(type_)
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if type_[0] == "s" else (0, (1 << bits) - 1)


def clamp(value: Any, type_: str) -> int:
    least, most = limits(type_)
    return least if value < least else most if value > most else value


def field(word: int, start: int, bits: int, is_signed: bool) -> int:
    value = word >> start & (1 << bits) - 1
    return value - (value >> bits - 1 << bits) if is_signed else value


def smallest_normal(type_: str) -> float:
    return 2.0 ** (1 - FLOATS[type_][1])


def largest(type_: str) -> float:
    fraction, top = FLOATS[type_]
    return (2 - 2.0**-fraction) * 2.0**top


def ulp(value: float, type_: str) -> float:
    exponent = math.frexp(max(abs(value), smallest_normal(type_)))[1] - 1
    return 2.0 ** (exponent - FLOATS[type_][0])


def rounded(numerator: int, denominator: int, type_: str, mode: str) -> float:
    """A ratio that is not zero, with a positive denominator. `mode` is `rn`, `rna`, `rz`..."""
    fraction, top = FLOATS[type_]
    sign, size = (-1.0, -numerator) if numerator < 0 else (1.0, numerator)
    exponent = size.bit_length() - denominator.bit_length()
    exponent -= size < denominator << exponent if exponent >= 0 else size << -exponent < denominator
    last = max(exponent, 1 - top) - fraction
    if last < 0:
        size <<= -last
    else:
        denominator <<= last
    units, rest = divmod(size, denominator)
    if mode == "rn":
        is_away = 2 * rest + units % 2 > denominator
    elif mode == "rna":
        is_away = 2 * rest >= denominator
    else:
        is_away = mode == ("rm" if sign < 0 else "rp")
    units += is_away and rest > 0
    if units.bit_length() + last > top + 1:
        return sign * (math.inf if is_away or mode in ("rn", "rna") else largest(type_))
    return sign * math.ldexp(units, last)


def decode(bits: np.ndarray, type_: str) -> list[Any]:
    """As Python's integers or floats. A pair is a tuple, with the low half first."""
    if is_pair(type_):
        halves = decode(bits & 0xFFFF, element(type_)), decode(bits >> 16, element(type_))
        return list(zip(*halves, strict=True))
    if type_ in FLOATS:
        stored, real = _STORED.get(type_, (np.uint32, np.float32))
        with np.errstate(invalid="ignore"):
            return (bits << 16 if type_ == "bf16" else bits).astype(stored).view(real).tolist()
    if type_[0] == "s":
        return bits.astype(f"uint{width(type_)}").view(f"int{width(type_)}").tolist()
    return bits.tolist()


def encode(values: np.ndarray, type_: str) -> np.ndarray:
    """The bits of floats that are close to `values`."""
    stored, real = _STORED.get(type_, (np.uint32, np.float32))
    with np.errstate(over="ignore", invalid="ignore"):
        bits = values.astype(real).view(stored).astype(np.uint64)
    return bits >> 16 if type_ == "bf16" else bits
