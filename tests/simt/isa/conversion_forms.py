"""`cvt` and `mov`."""

import math
from collections.abc import Iterator
from functools import partial
from math import copysign, isfinite, isnan

from float_forms import Real, flusher, relu, rounding_of, saturate, then
from form import Form, per_thread, plain, registers, spellings
from formats import FLOATS, clamp, element, field, is_pair, largest, limits, rounded, width

INTEGERS = ("u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64")
WHOLE: dict[str, Real] = {"rni": round, "rzi": math.trunc, "rmi": math.floor, "rpi": math.ceil}


def _converter(name: str) -> Real:
    *modifiers, d, a = name.split(".")
    d, mode = element(d), rounding_of(name)
    whole = next((WHOLE[part] for part in modifiers if part in WHOLE), None)
    bits, (least, most) = width(d), limits(d)

    def to_integer(x: float) -> int:
        if isnan(x):
            return 0 if a != "f64" and bits != 64 else 1 << bits - 1
        return least if x < least else most if x > most else whole(x)

    def to_real(x: float) -> float:
        if x == 0 or not isfinite(x):
            return float(x)
        return copysign(whole(x), x) if whole else rounded(*x.as_integer_ratio(), d, mode)

    if d in FLOATS:
        function: Real = to_real
    elif a in FLOATS:
        function = to_integer
    else:
        function = partial(clamp, type_=d) if "sat" in modifiers else int
    if "ftz" in modifiers and a == "f32":
        function = then(flusher(a), function)
    if d not in FLOATS:
        return function
    top = largest(d)
    steps = {
        "ftz": flusher(d) if d == "f32" else float,
        "sat": saturate,
        "relu": relu,
        "satfinite": lambda x: copysign(top, x) if abs(x) > top else x,
    }
    for modifier in modifiers:
        if modifier in steps:
            function = then(function, steps[modifier])
    return function


def _convert(name: str) -> Form:
    *_, d, a = name.split(".")
    function = _converter(name)
    if is_pair(d):
        return plain(name, f"{d} <- {a} {a}", lambda x, y: (function(y), function(x)))
    return plain(name, f"{d} <- {a}", function)


def _in_wider_registers(name: str, to_bits: int, from_bits: int) -> Form:
    """The source is cut to its type. The result is extended as its own type says."""
    *_, d, a = name.split(".")
    function = _converter(name)

    def reference(x: int) -> float:
        result = function(x if a in FLOATS else field(x, 0, width(a), a[0] == "s"))
        return result if d in FLOATS else field(result, 0, width(d), d[0] == "s")

    to, source = d if d in FLOATS else f"b{to_bits}", a if a in FLOATS else f"b{from_bits}"
    return per_thread(f"{name} {to}, {source}", f"{name} d0, a0;", f"{to} <- {source}", reference)


def _pack(t: str) -> Form:
    bits = width(t)

    def reference(a: int, b: int, c: int = 0) -> int:
        return (c << bits | clamp(a, t) % 2**bits) << bits | clamp(b, t) % 2**bits

    if bits == 16:
        return plain(f"cvt.pack.sat.{t}.s32", "b32 <- s32 s32", reference)
    return plain(f"cvt.pack.sat.{t}.s32.b32", "b32 <- s32 s32 b32", reference)


def _vector_moves(whole: int, count: int) -> Iterator[Form]:
    bits = whole // count
    parts = f"b{bits} " * count
    code = f"mov.b{whole} d0, {registers('a', count)};"
    yield per_thread(
        code, code, f"b{whole} <- {parts}", lambda *a: sum(x << bits * i for i, x in enumerate(a))
    )
    code = f"mov.b{whole} {registers('d', count)}, a0;"
    yield per_thread(
        code, code, f"{parts} <- b{whole}", lambda a: [a >> bits * i for i in range(count)]
    )
    code = f"mov.b{whole} {{{'_, ' * (count - 1)}d0}}, a0;"
    yield per_thread(code, code, f"b{bits} <- b{whole}", lambda a: a >> whole - bits)


ANY_INTEGER = "{" + ",".join(INTEGERS) + "}"
CONVERSIONS = (
    f"cvt.{{rni,rzi,rmi,rpi}}.{ANY_INTEGER}.{{f16,f32,f64}}",
    f"cvt.{{rmi,rpi}}.ftz.{ANY_INTEGER}.f32",
    f"cvt.rzi.sat.{ANY_INTEGER}.{{f16,f32,f64}}",
    f"cvt.{{rn,rz,rm,rp}}.{{f16,f32,f64}}.{ANY_INTEGER}",
    "cvt.rn.sat.{f16,f32,f64}.{s8,u32,s64}",
    "cvt.rn.ftz.f32.{s32,u64}",
    "cvt{,.rni,.rzi,.rmi,.rpi}{,.sat}.{f16.f16,f32.f32,f64.f64}",
    "cvt{,.rni,.rzi,.rmi,.rpi}.ftz{,.sat}.f32.f32",
    "cvt.{rn,rz,rm,rp}{,.ftz}{,.sat}.{f16.f32,f32.f64}",
    "cvt.{rn,rz,rm,rp}{,.sat}.f16.f64",
    "cvt{,.ftz}{,.sat}.{f32.f16,f64.f32}",
    "cvt{,.sat}.f64.f16",
    "cvt.f32.bf16",
    "cvt.{rn,rz}{,.relu}{,.satfinite}.{bf16,f16x2,bf16x2}.f32",
    "cvt.{rn,rz}{.relu,.satfinite,.relu.satfinite}.f16.f32",
    "cvt.rna{,.satfinite}.tf32.f32",
)
IN_WIDER_REGISTERS = (
    "cvt.{u8,s8,u16,s16,u32,s32}.{u8,s8,s16,u32,s32}",
    "cvt.sat.{u8,s8,s16}.{u32,s32}",
    "cvt.rzi.{u8,s8,s16,u32,s32}.f32",
    "cvt.rn.f32.{u8,s8,s16,s32}",
)


def forms() -> Iterator[Form]:
    for d in INTEGERS:
        for a in INTEGERS:
            yield _convert(f"cvt.{d}.{a}")
            if limits(d)[0] > limits(a)[0] or limits(d)[1] < limits(a)[1]:
                yield _convert(f"cvt.sat.{d}.{a}")
    for pattern in CONVERSIONS:
        yield from map(_convert, spellings(pattern))
    for pattern in IN_WIDER_REGISTERS:
        for name in spellings(pattern):
            yield _in_wider_registers(name, 32, 64)
            yield _in_wider_registers(name, 64, 32)
    yield from map(_pack, spellings("{u,s}{2,4,8,16}"))
    for t in ("pred", "b16", "s16", "u32", "f32", "s64", "f64"):
        bits = t if t == "pred" else f"b{width(t)}"
        yield plain(f"mov.{t}", f"{bits} <- {bits}", int)
    for whole, count in ((16, 2), (32, 2), (32, 4), (64, 2), (64, 4)):
        yield from _vector_moves(whole, count)
