"""`setp`, `set`, `selp` and `slct`."""

import operator
from collections.abc import Iterator
from typing import Any

from float_forms import Real, flusher
from form import Form, on_halves, per_thread, plain, spellings
from formats import FLOATS, element, is_pair, width
from integer_forms import LOGIC

ORDERED = "eq,ne,lt,le,gt,ge"
OF_FLOATS = ORDERED + ",equ,neu,ltu,leu,gtu,geu,num,nan"
UNSIGNED = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}


def _test(name: str) -> Real:
    _, relation, *_, t = name.split(".")
    relation = UNSIGNED.get(relation, relation)
    if_unordered = relation == "nan" or relation.endswith("u")
    holds = getattr(operator, relation[:2], lambda a, b: relation == "num")

    def test(a: float, b: float) -> bool:
        return if_unordered if a != a or b != b else holds(a, b)

    if ".ftz" not in name:
        return test
    flush = flusher(element(t))
    return lambda a, b: test(flush(a), flush(b))


def _logic(name: str) -> Real:
    return LOGIC.get(name.split(".")[2], lambda truth, c: truth)


def _set_predicate(name: str, results: str = "", third: str = "a2") -> Form:
    t, test, logic = name.split(".")[-1], _test(name), _logic(name)
    has_two = t not in ("f16", "bf16")

    def reference(a: Any, b: Any, c: int) -> Any:
        c ^= third == "!a2"
        first, second = map(test, a, b) if is_pair(t) else (truth := test(a, b), not truth)
        both = logic(first, c), logic(second, c)
        return both[results == "_|d0"] if results or not has_two else both

    code = f"{name} {results or ('d0|d1' if has_two else 'd0')}, a0, a1"
    code += f", {third};" if name.split(".")[2] in LOGIC else ";"
    outputs = "pred pred" if has_two and not results else "pred"
    return per_thread(code[:-1], code, f"{outputs} <- {t} {t} pred", reference)


def _set(name: str) -> Form:
    *_, d, t = name.split(".")
    test, logic = _test(name), _logic(name)
    yes, no = (1.0, 0.0) if element(d) in FLOATS else (-1, 0)

    def reference(a: Any, b: Any, c: int = 0) -> Any:
        if not is_pair(t):
            return yes if logic(test(a, b), c) else no
        low, high = (yes if logic(truth, c) else no for truth in on_halves(test)(a, b))
        return (low, high) if is_pair(d) else low & 0xFFFF | high << 16

    return plain(name, f"{d} <- {t} {t} {'pred' * (name.split('.')[2] in LOGIC)}", reference)


def _selections(t: str) -> Iterator[Form]:
    types, flush = "{0} <- {0} {0}".format(f"b{width(t)}"), flusher("f32")
    yield plain(f"selp.{t}", f"{types} pred", lambda a, b, c: a if c else b)
    for sign in ("s32", "f32"):
        yield plain(f"slct.{t}.{sign}", f"{types} {sign}", lambda a, b, c: a if c >= 0 else b)
    yield plain(f"slct.ftz.{t}.f32", f"{types} f32", lambda a, b, c: a if flush(c) >= 0 else b)


SETP = (
    "setp.{eq,ne}.{b16,b32,b64}",
    f"setp.{{{ORDERED}}}.{{s16,s32,s64}}",
    f"setp.{{{ORDERED},lo,ls,hi,hs}}.{{u16,u32,u64}}",
    f"setp.{{{OF_FLOATS}}}.{{f32,ftz.f32,f64,f16,ftz.f16,f16x2}}",
    "setp.{lt,equ}.ftz.f16x2",
    "setp.lt.{and,or,xor}.{s32,u64,f32,f64,f16,f16x2}",
)
SET = (
    "set.{eq,lt}.{u32,s32,f32,f16}.{u16,s16,u32,s32,u64,s64}",
    "set.{ge,neu}.{u32,s32,f32,f16}.{f32,f64}",
    "set.{ge,neu}{,.ftz}.{u16,s16,u32,s32,f16}.f16",
    "set.{ge,neu}{,.ftz}.{u32,s32,f16x2}.f16x2",
    "set.{ge,neu}.ftz.{u32,f32,f16}.f32",
    "set.gt.{and,or,xor}.{u32.s32,f32.f32,f16.f16,f16x2.f16x2,u32.f16x2}",
)


def forms() -> Iterator[Form]:
    for pattern in SETP:
        yield from map(_set_predicate, spellings(pattern))
    for name in spellings("setp.le.{and,or,xor}.s32"):
        yield _set_predicate(name, third="!a2")
    for results in ("d0", "d0|_", "_|d0"):
        yield _set_predicate("setp.gt.f32", results)
    for pattern in SET:
        yield from map(_set, spellings(pattern))
    for t in ("b16", "s16", "u32", "s32", "f32", "b64", "s64", "f64"):
        yield from _selections(t)
