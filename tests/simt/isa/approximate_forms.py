"""Floating-point instructions for which the ISA gives an error bound."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from math import copysign, inf, isfinite, isinf, isnan, nan

from float_forms import divide, real_form
from form import Between, Form, per_thread, spellings
from formats import element, largest, rounded, smallest_normal, ulp

Result = Between | float | None


def _around(name: str, exact: float, error: float) -> Between:
    """With room for overflow and underflow, which no relative bound can cover."""
    t = element(name.split(".")[-1])
    error = max(error, ulp(0, t))
    low, high = abs(exact) - error, abs(exact) + error
    if high > largest(t):
        low, high = inf if low > largest(t) else low, inf
    if ".ftz" in name and low < smallest_normal(t):
        low, high = min(low, 0), high if high >= smallest_normal(t) else 0
    return Between(low, high) if exact >= 0 else Between(-high, -low)


def _quotient(name: str, ulps: int, a: float, b: float) -> Result:
    if name.startswith("div.approx") and isfinite(b):
        if abs(b) > 2.0**126:
            return a * copysign(0.0, b)
        if 0 < abs(b) < 2.0**-126:
            return None
    exact = divide("f64", "rn", a, b)
    if exact == 0 or not isfinite(exact):
        return exact
    return _around(name, exact, ulps * ulp(exact, "f32"))


def _square_root(name: str, a: float) -> Result:
    if not 0 < a < inf:
        return nan if a < 0 else a
    return _around(name, math.sqrt(a), math.sqrt(a) * 2**-23)


def _inverse_root(name: str, a: float) -> Result:
    if not 0 < a < inf:
        return nan if a < 0 else divide("f64", "rn", 1.0, a)
    # The ISA gives no bound for f64, so it is held to that of f32.
    return _around(name, a**-0.5, a**-0.5 * 2**-22.9)


def _wave(name: str, a: float) -> Result:
    if not isfinite(a):
        return nan
    exact = math.sin(a) if name.startswith("sin") else math.cos(a)
    if a == 0:
        return exact
    if abs(a) > 100 * math.pi:
        return None
    return _around(name, exact, 2**-20.5 if abs(a) <= 2 * math.pi else 2**-14.7)


def _logarithm(name: str, a: float) -> Result:
    if not 0 < a < inf:
        return nan if a < 0 else -inf if a == 0 else a
    return _around(name, math.log2(a), 2**-22 * (1 if 0.5 < a < 2 else abs(math.log2(a))))


def _power(name: str, a: float) -> Result:
    if a == 0 or not isfinite(a):
        return 2.0**a
    exact = 2.0 ** max(-200, min(a, 200))
    if name.endswith("f32"):
        nearest = min(rounded(*exact.as_integer_ratio(), "f32", "rn"), 2.0**200)
        return _around(name, nearest, 2 * ulp(nearest, "f32"))
    return _around(name, exact, exact * (2**-7 if "bf16" in name else 2**-9.9))


def _tangent(name: str, a: float) -> Result:
    exact = math.tanh(a)
    if a == 0 or not isfinite(a):
        return exact
    if name.endswith("f32"):
        return _around(name, exact, abs(exact) * 2**-11)
    return _around(name, exact, 2**-8 if "bf16" in name else 2**-10.987)


def _of_upper_word(name: str) -> Form:
    """These see 20 bits of the fraction, and give as many. The ISA has no bound: allow 2 ulp."""

    def reference(a: float) -> tuple[Result, int]:
        if isnan(a) or isinf(a):
            upper = a
        elif abs(a) < smallest_normal("f64"):
            upper = copysign(0.0, a)
        else:
            upper = a - math.fmod(a, ulp(a, "f64") * 2**32)
        if name.startswith("rsqrt") and upper != 0:
            upper = math.sqrt(upper) if upper > 0 else nan
        exact = divide("f64", "rn", 1.0, upper)
        if exact == 0 or not isfinite(exact):
            return exact, 0
        return _around(name, exact, ulp(exact, "f64") * 2**33), 0

    return per_thread(name, f"{name} d0, a0; cvt.u32.u64 d1, d0;", "f64 u32 <- f64", reference)


OF_ONE: dict[str, Callable[[str, float], Result]] = {
    "rcp.approx{,.ftz}.f32": lambda name, a: _quotient(name, 1, 1.0, a),
    "sqrt.approx{,.ftz}.f32": _square_root,
    "rsqrt.approx{.f32,.ftz.f32,.f64}": _inverse_root,
    "{sin,cos}.approx{,.ftz}.f32": _wave,
    "lg2.approx{,.ftz}.f32": _logarithm,
    "ex2.approx{.f32,.ftz.f32,.f16,.f16x2}": _power,
    "tanh.approx{.f32,.f16,.f16x2}": _tangent,
}


def forms() -> Iterator[Form]:
    for name in spellings("div{.approx,.full}{,.ftz}.f32"):
        yield real_form(name, 2, partial(_quotient, name, 2))
    for pattern, function in OF_ONE.items():
        for name in spellings(pattern):
            yield real_form(name, 1, partial(function, name))
    yield from map(_of_upper_word, spellings("{rcp,rsqrt}.approx.ftz.f64"))
