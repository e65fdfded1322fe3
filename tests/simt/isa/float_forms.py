"""Floating-point instructions whose result the ISA gives exactly."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from math import copysign, inf, isfinite, isinf, isnan, nan
from typing import Any

from form import Form, on_halves, plain, spellings
from formats import element, is_pair, rounded, smallest_normal, width

Real = Callable[..., Any]


def flusher(type_: str) -> Real:
    least = smallest_normal(type_)
    return lambda x: copysign(0.0, x) if -least < x < least else x


def saturate(x: float) -> float:
    return min(x, 1.0) if x > 0 else 0.0


def relu(x: float) -> float:
    return 0.0 if x <= 0 else x


def then(first: Real, second: Real) -> Real:
    return lambda *values: second(first(*values))


def fused(type_: str, mode: str, a: float, b: float, c: float) -> float:
    """a * b + c, rounded once."""
    if not (isfinite(a) and isfinite(b)):
        return a * b + c
    if not isfinite(c):
        return c
    (an, ad), (bn, bd), (cn, cd) = a.as_integer_ratio(), b.as_integer_ratio(), c.as_integer_ratio()
    if numerator := an * bn * cd + cn * ad * bd:
        return rounded(numerator, ad * bd * cd, type_, mode)
    if copysign(1, a) * copysign(1, b) == copysign(1, c):
        return c
    return -0.0 if mode == "rm" else 0.0


def _multiply(type_: str, mode: str, a: float, b: float) -> float:
    return fused(type_, mode, a, b, copysign(0.0, a) * copysign(1, b))


def divide(type_: str, mode: str, a: float, b: float) -> float:
    if b == 0:
        return a * copysign(inf, b)
    if a == 0 or not (isfinite(a) and isfinite(b)):
        return a / b
    (an, ad), (bn, bd) = a.as_integer_ratio(), b.as_integer_ratio()
    return rounded(an * bd if b > 0 else -an * bd, ad * abs(bn), type_, mode)


def _square_root(type_: str, mode: str, a: float) -> float:
    if not 0 < a < inf:
        return nan if a < 0 else a
    numerator, denominator = a.as_integer_ratio()
    square = numerator * denominator << 128
    root = math.isqrt(square)
    # An inexact root is strictly between two integers, and rounds as their midpoint does.
    return rounded(2 * root + (root * root != square), denominator << 65, type_, mode)


# The number of operands, and the function.
ROUNDED: dict[str, tuple[int, Real]] = {
    "add": (2, lambda type_, mode, a, b: fused(type_, mode, a, 1.0, b)),
    "sub": (2, lambda type_, mode, a, b: fused(type_, mode, a, 1.0, -b)),
    "mul": (2, _multiply),
    "fma": (3, fused),
    "mad": (3, fused),
    "div": (2, divide),
    "rcp": (1, lambda type_, mode, a: divide(type_, mode, 1.0, a)),
    "sqrt": (1, _square_root),
    "neg": (1, lambda type_, mode, a: -a),
    "abs": (1, lambda type_, mode, a: abs(a)),
}


@cache
def rounding_of(name: str) -> str:
    return next((part for part in name.split(".") if part in ("rz", "rm", "rp", "rna")), "rn")


def real_form(name: str, count: int, function: Real) -> Form:
    """Adds what `.ftz` does to the inputs, and applies `function` to each half of a pair."""
    t = name.split(".")[-1]
    if ".ftz" in name:
        flush, unflushed = flusher(element(t)), function

        def function(*values: float) -> Any:
            return unflushed(*map(flush, values))

    return plain(name, f"{t} <- {f'{t} ' * count}", on_halves(function) if is_pair(t) else function)


def _arithmetic(name: str) -> Form:
    opcode, *_, t = name.split(".")
    count, exact = ROUNDED[opcode]
    function: Real = partial(exact, element(t), rounding_of(name))
    for modifier, step in ((".ftz", flusher(element(t))), (".sat", saturate), (".relu", relu)):
        if modifier in name:
            function = then(function, step)
    return real_form(name, count, function)


def _extreme(name: str, a: float, b: float) -> float:
    sign = copysign(1, a) * copysign(1, b)
    if ".abs" in name:
        a, b = abs(a), abs(b)
    is_min = name.startswith("min")
    if isnan(a) or isnan(b):
        d = nan if ".NaN" in name else b if isnan(a) else a
    elif a == b:
        d = a if (copysign(1, a) < 0) == is_min else b
    else:
        d = a if (a < b) == is_min else b
    return copysign(d, sign) if ".xorsign" in name else d


def _tests(t: str) -> Iterator[Form]:
    least = smallest_normal(t)
    tests = {
        "finite": isfinite,
        "infinite": isinf,
        "number": lambda a: not isnan(a),
        "notanumber": isnan,
        "normal": lambda a: a == 0 or least <= abs(a) < inf,
        "subnormal": lambda a: 0 < abs(a) < least,
    }
    for name, test in tests.items():
        yield plain(f"testp.{name}.{t}", f"pred <- {t}", test)
    sign, b = 1 << width(t) - 1, f"b{width(t)}"
    yield plain(f"copysign.{t}", f"{b} <- {b} {b}", lambda a, b: a & sign | b & ~sign)


ARITHMETIC = (
    "{add,sub,mul}{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.f32",
    "{add,sub,mul}{,.rn,.rz,.rm,.rp}.f64",
    "fma{.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.f32",
    "mad{.rn,.rz,.rm,.rp}{,.ftz.sat}.f32",
    "{fma,mad}{.rn,.rz,.rm,.rp}.f64",
    "{div,rcp,sqrt}{.rn,.rz,.rm,.rp}{.f32,.ftz.f32,.f64}",
    "{add,sub,mul}{,.ftz}{,.sat}{.f16,.f16x2}",
    "{add,sub,mul}.rn{.f16,.f16x2}",
    "fma.rn{,.ftz}{,.sat,.relu}{.f16,.f16x2}",
    "fma.rn{,.relu}{.bf16,.bf16x2}",
    "{neg,abs}{,.ftz}{.f32,.f16,.f16x2}",
    "{neg,abs}{.f64,.bf16,.bf16x2}",
)
EXTREMES = (
    "{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}{.f32,.f16,.f16x2}",
    "{min,max}{,.NaN}{,.xorsign.abs}{.bf16,.bf16x2}",
    "{min,max}.f64",
)


def forms() -> Iterator[Form]:
    for pattern in ARITHMETIC:
        yield from map(_arithmetic, spellings(pattern))
    for pattern in EXTREMES:
        for name in spellings(pattern):
            yield real_form(name, 2, partial(_extreme, name))
    yield from _tests("f32")
    yield from _tests("f64")
