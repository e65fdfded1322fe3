"""Integer arithmetic, logic, shifts and bit fields."""

import operator
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from form import Form, per_thread, plain, spellings
from formats import clamp, field, width

INTEGERS = ("u16", "s16", "u32", "s32", "u64", "s64")
LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


def _quotient(a: int, b: int) -> int | None:
    return None if b == 0 else abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def _remainder(a: int, b: int) -> int | None:
    """The ISA leaves the sign to the machine. C's `%` compiles to a bare `rem`, which fixes it."""
    return None if b == 0 else abs(a) % abs(b) * (-1 if a < 0 else 1)


def _arithmetic(t: str) -> Iterator[Form]:
    bits = width(t)
    of_two = {"add": operator.add, "sub": operator.sub, "min": min, "max": max}
    for name, function in {**of_two, "div": _quotient, "rem": _remainder}.items():
        yield plain(f"{name}.{t}", f"{t} <- {t} {t}", function)
    yield plain(f"sad.{t}", f"{t} <- {t} {t} {t}", lambda a, b, c: c + abs(a - b))
    if t[0] == "s":
        yield plain(f"neg.{t}", f"{t} <- {t}", operator.neg)
        yield plain(f"abs.{t}", f"{t} <- {t}", abs)
    parts = [("lo", t, 0), ("hi", t, bits)] + [("wide", f"{t[0]}{2 * bits}", 0)] * (bits < 64)
    for part, d, shift in parts:
        multiply = partial(lambda shift, a, b, c=0: (a * b >> shift) + c, shift)
        yield plain(f"mul.{part}.{t}", f"{d} <- {t} {t}", multiply)
        yield plain(f"mad.{part}.{t}", f"{d} <- {t} {t} {d}", multiply)


def _multiply24(t: str, shift: int, a: int, b: int, c: int = 0) -> int:
    return (field(a, 0, 24, t == "s32") * field(b, 0, 24, t == "s32") >> shift) + c


def _dot_product(name: str, a: int, b: int, c: int) -> int:
    a_signed, b_signed = (part == "s32" for part in name.split(".")[-2:])
    terms, first = int(name[2]), 2 * (".hi" in name)
    size = 32 // terms
    for i in range(terms):
        c += field(a, size * i, size, a_signed) * field(b, 8 * (first + i), 8, b_signed)
    return c


def _special_arithmetic() -> Iterator[Form]:
    two, three = "s32 <- s32 s32", "s32 <- s32 s32 s32"
    yield plain("add.sat.s32", two, lambda a, b: clamp(a + b, "s32"))
    yield plain("sub.sat.s32", two, lambda a, b: clamp(a - b, "s32"))
    yield plain("mad.hi.sat.s32", three, lambda a, b, c: clamp((a * b >> 32) + c, "s32"))
    yield plain("mad24.hi.sat.s32", three, lambda *abc: clamp(_multiply24("s32", 16, *abc), "s32"))
    for name in spellings("{mul,mad}24{.lo,.hi}{.u32,.s32}"):
        function = partial(_multiply24, name[-3:], 16 * (".hi" in name))
        yield plain(name, two if "mul" in name else three, function)
    for name in spellings("{dp4a,dp2a.lo,dp2a.hi}{.u32,.s32}{.u32,.s32}"):
        yield plain(name, three, partial(_dot_product, name))


def _with_carry(name: str) -> Form:
    """The flag is set before the instruction, and read after it."""
    opcode, t = name.split(".")[0], name[-3:]
    bits, is_product = width(t), opcode.startswith("mad")
    size, flag = 2**bits, "a3" if is_product else "a2"

    def reference(a: int, b: int, *rest: int) -> tuple[int, int]:
        carry = rest[-1] if opcode.endswith("c") else 0
        if is_product:
            a, b = a * b >> bits * (".hi" in name), rest[0]
        total = a % size - b % size - carry if "sub" in name else a % size + b % size + carry
        return total, not 0 <= total < size if ".cc" in name else rest[-1]

    before, after = "add.cc.u32 x, x, -1;", "addc.u32 d1, 0, 0;"
    if "sub" in name:
        before, after = "sub.cc.u32 x, 0, x;", "subc.u32 d1, 0, 0; neg.s32 d1, d1;"
    code = f""".reg .b32 x; selp.b32 x, 1, 0, {flag}; {before}
        {name} d0, a0, a1{", a2" * is_product}; {after}"""
    return per_thread(name, code, f"{t} u32 <- {f'{t} ' * (2 + is_product)} pred", reference)


def _carries() -> Iterator[Form]:
    opcodes = "{add.cc,addc,addc.cc,sub.cc,subc,subc.cc}{.u32,.s32,.u64,.s64}"
    yield from map(_with_carry, spellings(opcodes))
    yield from map(_with_carry, spellings("mad{.lo,.hi}.cc{.u32,.s32,.u64,.s64}"))
    yield from map(_with_carry, spellings("madc{.lo,.hi}{,.cc}{.u32,.s32,.u64,.s64}"))
    types = "u32 u32 <- u32 u32"
    code = "sub.cc.u32 d0, a0, a1; addc.u32 d1, 0, 0;"
    yield per_thread("sub.cc, addc", code, types, lambda a, b: (a - b, a < b))
    code = "add.cc.u32 d0, a0, a1; subc.u32 d1, 0, 0;"
    yield per_thread("add.cc, subc", code, types, lambda a, b: (a + b, -(a + b >> 32)))


def _lookup(table: int, a: int, b: int, c: int) -> int:
    rows = (row for row in range(8) if table >> row & 1)
    return sum((a if r & 4 else ~a) & (b if r & 2 else ~b) & (c if r & 1 else ~c) for r in rows)


def _funnel(name: str, a: int, b: int, count: int) -> int:
    n = min(count, 32) if "clamp" in name else count & 31
    return b << n | a >> 32 - n if ".l." in name else b << 32 - n | a >> n


def _logic() -> Iterator[Form]:
    for t in ("pred", "b16", "b32", "b64"):
        for name, function in LOGIC.items():
            yield plain(f"{name}.{t}", f"{t} <- {t} {t}", function)
        yield plain(f"not.{t}", f"{t} <- {t}", operator.invert)
    for t in ("b16", "b32", "b64"):
        yield plain(f"cnot.{t}", f"{t} <- {t}", operator.not_)
        yield plain(f"shl.{t}", f"{t} <- {t} count", lambda a, n: a << min(n, 64))
    for t in ("b16", "b32", "b64", *INTEGERS):
        yield plain(f"shr.{t}", f"{t} <- {t} count", operator.rshift)
    for name in spellings("shf{.l,.r}{.clamp,.wrap}.b32"):
        yield plain(name, "b32 <- b32 b32 count", partial(_funnel, name))
    for table in (0, 1, 2, 4, 8, 16, 32, 64, 128, 0x1A, 0x96, 0xCA, 0xE8, 0xFF):
        code, types = f"lop3.b32 d0, a0, a1, a2, {table};", "b32 <- b32 b32 b32"
        yield per_thread(f"lop3.b32 {table:#x}", code, types, partial(_lookup, table))


def _find(name: str, a: int) -> int:
    position = (~a if a < 0 else a).bit_length() - 1
    return width(name[-3:]) - 1 - position if "shiftamt" in name and position >= 0 else position


def _nth_set(mask: int, base: int, offset: int) -> int:
    if offset == 0:
        return base if mask >> base & 1 else -1
    found = [i for i in (range(base, 32) if offset > 0 else range(base, -1, -1)) if mask >> i & 1]
    return found[abs(offset) - 1] if abs(offset) <= len(found) else -1


def _prepare_nth_set(bits: np.ndarray) -> None:
    bits[:, 1] %= 32
    bits[::2, 2] = (bits[::2, 2] % 17 - 8) % 2**32


def _extract(t: str, a: int, start: int, length: int) -> int:
    """Python extends the sign of `a` for ever, as the ISA does past the top bit."""
    return field(a, start & 255, length & 255, t[0] == "s") if length & 255 else 0


def _insert(a: int, b: int, start: int, length: int) -> int:
    mask = (1 << (length & 255)) - 1 << (start & 255)
    return b & ~mask | a << (start & 255) & mask


def _fields_of(bits: int) -> Iterator[Form]:
    b = f"b{bits}"
    yield plain(f"popc.{b}", f"u32 <- {b}", int.bit_count)
    yield plain(f"clz.{b}", f"u32 <- {b}", lambda a: bits - a.bit_length())
    yield plain(f"brev.{b}", f"{b} <- {b}", lambda a: int(f"{a:0{bits}b}"[::-1], 2))
    yield plain(f"bfi.{b}", f"{b} <- {b} {b} count count", _insert)
    for t in (f"u{bits}", f"s{bits}"):
        yield plain(f"bfe.{t}", f"{t} <- {t} count count", partial(_extract, t))
        for name in (f"bfind.{t}", f"bfind.shiftamt.{t}"):
            yield plain(name, f"u32 <- {t}", partial(_find, name))


def _masks(mode: str, limit: Callable[[int], int]) -> Iterator[Form]:
    yield plain(
        f"bmsk.{mode}.b32", "b32 <- count count", lambda a, b: (1 << limit(b)) - 1 << limit(a)
    )
    for t in ("u32", "s32"):
        function = partial(lambda t, a, n: _extract(t, a, 0, limit(n)), t)
        yield plain(f"szext.{mode}.{t}", f"{t} <- {t} count", function)


# For each selector, the sources of bytes 3, 2, 1 and 0.
PERMUTATIONS = {
    "f4e": "3210 4321 5432 6543",
    "b4e": "5670 6701 7012 0123",
    "rc8": "0000 1111 2222 3333",
    "ecl": "3210 3211 3222 3333",
    "ecr": "0000 1110 2210 3210",
    "rc16": "1010 3232 1010 3232",
}


def _permute(mode: str | None, a: int, b: int, c: int) -> int:
    control = int(PERMUTATIONS[mode].split()[c & 3], 16) if mode else c
    source = (b << 32 | a).to_bytes(8, "little")
    choices = [control >> 4 * i & 15 for i in range(4)]
    picked = [255 * (source[i & 7] >> 7) if i & 8 else source[i] for i in choices]
    return int.from_bytes(bytes(picked), "little")


def forms() -> Iterator[Form]:
    for t in INTEGERS:
        yield from _arithmetic(t)
    yield from _special_arithmetic()
    yield from _carries()
    yield from _logic()
    yield from _fields_of(32)
    yield from _fields_of(64)
    yield from _masks("clamp", lambda n: min(n, 32))
    yield from _masks("wrap", lambda n: n & 31)
    yield plain("fns.b32", "b32 <- b32 count s32", _nth_set, prepare=_prepare_nth_set)
    for mode in (None, *PERMUTATIONS):
        name = f"prmt.b32.{mode}" if mode else "prmt.b32"
        yield plain(name, "b32 <- b32 b32 b32", partial(_permute, mode))
