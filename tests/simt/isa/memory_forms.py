"""Loads, stores, atomics and `cp.async`. Each thread has 32 bytes of its own in each space."""

import operator
from collections.abc import Iterator
from functools import partial

import numpy as np
from float_forms import Real, flusher, fused
from form import Form, on_halves, per_block, per_thread, registers, spellings
from formats import element, field, is_pair, width
from integer_forms import LOGIC

SHARED = """.shared .align 16 .b8 memory[1024]; .reg .b64 at;
    mov.u64 at, memory; mad.wide.u32 at, thread, 32, at;"""
GLOBAL = ".reg .b64 at; mov.u64 at, scratch;"
LOCAL = ".local .align 16 .b8 memory[32]; .reg .b64 at; mov.u64 at, memory;"
# The modifier, and code that puts an address in `at`.
SPACES = {
    "global": (".global", GLOBAL),
    "shared": (".shared", SHARED),
    "local": (".local", LOCAL),
    "generic global": ("", GLOBAL + " cvta.global.u64 at, at;"),
    "generic shared": ("", SHARED + " cvta.shared.u64 at, at;"),
    "generic local": ("", LOCAL + " cvta.local.u64 at, at;"),
}


def _transfers(place: str, count: int, t: str, register: int) -> Iterator[Form]:
    """Each moves the last elements of 16 bytes."""
    space, start = SPACES[place]
    bits, vector = width(t), f".v{count}" * (count > 1)
    first = 128 - count * bits
    address, held = f"[at+{first // 8}]", f"b{register} " * count
    start += f" st{space}.v2.b64 [at], {{a0, a1}};"

    def loaded(low: int, high: int) -> list[int] | int:
        values = [
            field(high << 64 | low, first + bits * i, bits, t[0] == "s") for i in range(count)
        ]
        return values if count > 1 else values[0]

    def stored(low: int, high: int, *values: int) -> tuple[int, int]:
        whole = (high << 64 | low) % 2**first
        whole += sum(value % 2**bits << first + bits * i for i, value in enumerate(values))
        return whole, whole >> 64

    name = f"{vector}.{t} b{register}, {place}"
    code = f"{start} ld{space}{vector}.{t} {registers('d', count) if vector else 'd0'}, {address};"
    yield per_thread(f"ld{name}", code, f"{held} <- b64 b64", loaded)
    values = registers("a", count, 2) if vector else "a2"
    code = f"""{start} st{space}{vector}.{t} {address}, {values};
        ld{space}.v2.b64 {{d0, d1}}, [at];"""
    yield per_thread(f"st{name}", code, f"b64 b64 <- b64 b64 {held}", stored)


def _loads_and_stores() -> Iterator[Form]:
    for t in spellings("{b,u,s}{8,16,32,64}"):
        for register in (8, 16, 32, 64):
            if register >= width(t):
                yield from _transfers("global", 1, t, register)
    for place in SPACES:
        for count, t, register in ((4, "s8", 16), (2, "s16", 64), (4, "f32", 32), (2, "f64", 64)):
            yield from _transfers(place, count, t, register)
    loads = "{ld.global.nc,ld.volatile.global,ld.acquire.gpu.global,ld.global.cg}"
    for name in spellings(loads + "{.s8,.u16,.s32}"):
        t = name.split(".")[-1]
        function = partial(field, start=32, bits=width(t), is_signed=t[0] == "s")
        yield per_thread(name, f"{name} d0, [row+4];", "b64 <- b64", function)


ATOMICS: dict[str, Real] = {
    "{and,or,xor}.{b32,b64}": lambda name, old, b: LOGIC[name.split(".")[0]](old, b),
    "add.{u32,s32,u64}": lambda name, old, b: old + b,
    "min.{u32,s32,u64,s64}": lambda name, old, b: min(old, b),
    "max.{u32,s32,u64,s64}": lambda name, old, b: max(old, b),
    "inc.u32": lambda name, old, b: 0 if old >= b else old + 1,
    "dec.u32": lambda name, old, b: b if old == 0 or old > b else old - 1,
    "exch.{b32,b64}": lambda name, old, b: b,
    "cas.{b16,b32,b64}": lambda name, old, b, c: c if old == b else old,
}


def _atomics(place: str, name: str, function: Real) -> Iterator[Form]:
    space, start = SPACES[place]
    t, is_swap = name.split(".")[-1], name.startswith("cas")
    start += f" st{space}.b{width(t)} [at], a0;"
    end, inputs = f"ld{space}.b{width(t)} d0, [at];", f"{t} " * (2 + is_swap)
    code = f"{start} atom{space}.{name} d1, [at], a1{', a2' * is_swap}; {end}"
    types = f"{t} {t} <- {inputs}"
    yield per_thread(f"atom.{name} {place}", code, types, lambda *a: (function(*a), a[0]))
    if not name.startswith(("cas", "exch")) and space:
        code = f"{start} red{space}.{name} [at], a1; {end}"
        yield per_thread(f"red.{name} {place}", code, f"{t} <- {inputs}", function)


def _real_adder(t: str, place: str) -> Real:
    flush = flusher(t) if t == "f32" and "global" in place else float

    def add(a: float, b: float) -> float:
        return flush(fused(element(t), "rn", flush(a), 1.0, flush(b)))

    return on_halves(add) if is_pair(t) else add


def _contended(place: str) -> Form:
    space, start = SPACES[place]
    code = f"""{start} .reg .s32 back; mul.lo.s32 back, thread, -32; mad.wide.s32 at, back, 1, at;
        .reg .pred first; setp.eq.u32 first, thread, 0; @first st{space}.b32 [at], 0;
        bar.sync 0; red{space}.add.u32 [at], a0; bar.sync 0; ld{space}.b32 d0, [at];"""
    return per_block(f"red.add.u32 {place}, one address", code, "u32 <- u32", lambda _, a: sum(a))


def _async_copy(level: str, size: int, limit: str, wait: str) -> Form:
    """`limit` is the type of the last operand: the bytes to read, or whether to read none."""
    code = f"""{SHARED} st.shared.v2.b64 [at], {{-1, -1}};
        cp.async.{level}.shared.global [at], [row], {size}{", a2" * bool(limit)}; {wait}
        ld.shared.v2.b64 {{d0, d1}}, [at];"""

    def reference(low: int, high: int, last: int = size) -> tuple[int, int]:
        count = size * operator.not_(last) if limit == "pred" else last
        whole = (high << 64 | low) % 256**count | -(256**size)
        return whole, whole >> 64

    def prepare(bits: np.ndarray) -> None:
        bits[:, 2:] %= size + 1

    name = f"cp.async.{level} {size} {limit}"
    return per_thread(name, code, f"b64 b64 <- b64 b64 {limit}", reference, prepare=prepare)


def forms() -> Iterator[Form]:
    yield from _loads_and_stores()
    for place in ("global", "shared", "generic global", "generic shared"):
        for pattern, function in ATOMICS.items():
            for name in spellings(pattern):
                yield from _atomics(place, name, partial(function, name))
        for name in spellings("add.{f32,f64,noftz.f16,noftz.f16x2}"):
            yield from _atomics(place, name, _real_adder(name.split(".")[-1], place))
        yield _contended(place)
    for limit in ("", "count", "pred"):
        for size in (4, 8, 16):
            yield _async_copy("ca", size, limit, "cp.async.wait_all;")
        yield _async_copy("cg", 16, limit, "cp.async.commit_group; cp.async.wait_group 0;")
