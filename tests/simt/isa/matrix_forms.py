"""`mma` and `wmma`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from form import Between, Form, registers, spellings
from formats import FLOATS, element, encode, is_pair, limits, ulp, width
from inputs import ROWS, generator

LANES = np.arange(32)[:, None]
GROUP, IN_GROUP = LANES >> 2, LANES % 4


def _shape(name: str) -> list[int]:
    return [int(size) for size in re.findall(r"m(\d+)n(\d+)k(\d+)", name)[0]]


def _prepare(types: tuple[str, ...], bits: np.ndarray) -> None:
    """The ISA leaves open what subnormals do, and the order of a sum, so none overflows."""
    rng = generator(" ".join(types))

    def numbers(t: str) -> np.ndarray:
        values = rng.choice([-1, 1], ROWS) * 2 ** rng.uniform(-4, 3, ROWS)
        values[: ROWS // 4] = rng.integers(-3, 4, ROWS // 4)
        values[rng.integers(ROWS - 256, ROWS, 2)] = rng.choice([np.inf, -np.inf, np.nan], 2)
        return encode(values, t)

    for index, t in enumerate(types):
        if element(t) in FLOATS:
            bits[:, index] = numbers(element(t)) | (numbers(element(t)) << 16 if is_pair(t) else 0)
        elif t != "s32":
            bits[:, index] = rng.integers(0, 2 ** width(t), ROWS)


def _product(name: str, d: str, a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """What each element of a * b + c may be, for a stack of matrices."""
    if d == "s32":
        exact = a @ b + c
        return (exact.clip(*limits(d)) if "satfinite" in name else exact).astype(object)
    if "tf32" in name:
        # Triton passes whole floats, and counts on the device to ignore their last 13 bits.
        a, b = (
            (x.astype(np.float32).view(np.uint32) & 0xFFFFE000).view(np.float32) for x in (a, b)
        )
    with np.errstate(invalid="ignore"):
        terms = a.astype(float)[:, :, :, None] * b[:, None]
        exact, size = terms.sum(2) + c, abs(terms).sum(2) + abs(c)
    # The rounding is open too, so each addition may be off by a whole ulp.
    error = (a.shape[2] + 1) * (size * 2.0 ** -FLOATS[d][0] + ulp(0, d))
    bound = np.frompyfunc(lambda x, e: Between(x - e, x + e) if x - x == 0 else x, 2, 1)
    with np.errstate(invalid="ignore"):
        return bound(exact, error)


def _positions(operand: str, t: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of each lane's elements, from "Matrix Fragments" in the ISA."""
    i = np.arange(count)
    if operand == "c":
        return GROUP + 8 * (i >= 2), IN_GROUP * 2 + (i & 1)
    run = max(32 // width(t), 1)
    along, register = IN_GROUP * run + i % run, i // run
    if operand == "a":
        return GROUP + 8 * (register % 2), along + 4 * run * (register // 2)
    return along + 4 * run * register, GROUP + 0 * i


def _elements(columns: tuple[Any, ...], t: str) -> np.ndarray:
    """By warp, lane and element."""
    values = np.stack([np.array(column) for column in columns], axis=1)
    if t not in FLOATS and width(t) < 32:
        bits = width(t)
        values = values[:, :, None] >> np.arange(0, 32, bits) & 2**bits - 1
        values -= (values >> bits - 1 << bits) * (t[0] == "s")
    return values.reshape(ROWS // 32, 32, -1)


def _register(t: str) -> str:
    return f"{t}x2" if width(t) == 16 else "b32" if width(t) < 16 else t


def _mma(name: str) -> Form:
    m, n, k = _shape(name)
    d, *sources = name.split(".")[-4:]
    shapes = ((m, k), (k, n), (m, n))
    counts = [
        rows * columns * width(t) // 32 // width(_register(t))
        for t, (rows, columns) in zip(sources, shapes, strict=True)
    ]
    starts = [0, counts[0], counts[0] + counts[1]]

    def reference(*columns: Any) -> list[Any]:
        matrices = []
        for operand, t, shape, start, count in zip(
            "abc", sources, shapes, starts, counts, strict=True
        ):
            values = _elements(columns[start : start + count], t)
            matrices.append(np.zeros((len(values), *shape), values.dtype))
            down, across = _positions(operand, t, values.shape[2])
            matrices[-1][:, down, across] = values
        down, across = _positions("c", d, m * n // 32)
        results = _product(name, d, *matrices)[:, down, across]
        halves = results.reshape(ROWS, -1).T.tolist()
        if d != "f16":
            return halves
        return [list(zip(*halves[i : i + 2], strict=True)) for i in range(0, len(halves), 2)]

    inputs = tuple(
        _register(t) for t, count in zip(sources, counts, strict=True) for _ in range(count)
    )
    lists = ", ".join(map(partial(registers, "a"), counts, starts))
    code = f"{name} {registers('d', counts[2])}, {lists};"
    outputs = (_register(d),) * counts[2]
    return Form(name, code, outputs, inputs, reference, partial(_prepare, inputs))


def _in_shared(
    operand: str, t: str, shape: tuple[int, int], layout: str, stride: int | None
) -> Callable[[int], str]:
    """Gives code that points `at` to element 32 * i + lane, counted along the rows."""
    rows, columns = shape
    step = stride or (columns if layout == "row" else rows)
    down, across = (step, 1) if layout == "row" else (1, step)
    return lambda i: (
        f"""add.u32 x, thread, {32 * i}; div.u32 y, x, {columns};
        rem.u32 x, x, {columns}; mul.lo.u32 x, x, {across}; mad.lo.u32 x, y, {down}, x;
        mov.u32 at, matrix_{operand}; mad.lo.u32 at, x, {width(t) // 8}, at;"""
    )


def _wmma(shape: str, types: str, layouts: str, stride: int | None, suffix: str = "") -> Form:
    """Fragments are opaque, so the matrices go through shared memory."""
    m, n, k = _shape(shape)
    shapes = {"a": (m, k), "b": (k, n), "c": (m, n), "d": (m, n)}
    type_of = dict(zip("dabc", types.split("."), strict=True))
    layout_of = dict(zip("abcd", layouts.split("."), strict=True))
    counts = {operand: rows * columns // 32 for operand, (rows, columns) in shapes.items()}
    code, inputs, fragments = [".reg .b32 x, y, at;"], [], {}
    for operand in "abcd":
        t, count = type_of[operand], counts[operand]
        size = (
            8 if t == "f16" and operand in "ab" else max(count * width(t) // max(width(t), 32), 1)
        )
        fragments[operand] = registers(f"f{operand}", size)
        code.append(f".reg .b{max(width(t), 32)} f{operand}<{size}>;")
        code.append(f".shared .align 128 .b8 matrix_{operand}[8192];")

    def transfer(operand: str) -> str:
        ends = [fragments[operand], f"[matrix_{operand}]"][:: -1 if operand == "d" else 1]
        return (
            f"wmma.{'store' if operand == 'd' else 'load'}.{operand}.sync.aligned."
            f"{layout_of[operand]}.{shape}.shared.{type_of[operand]} "
            f"{', '.join(ends + [str(stride)] * bool(stride))};"
        )

    point = {o: _in_shared(o, type_of[o], shapes[o], layout_of[o], stride) for o in "abcd"}
    for operand in "abc":
        for i in range(counts[operand]):
            code += [
                point[operand](i),
                f"st.shared.b{width(type_of[operand])} [at], a{len(inputs)};",
            ]
            inputs.append(type_of[operand])
    d = type_of["d"]
    written = f"{d}.{type_of['c']}" if type_of["a"] == "f16" else types
    name = f"wmma.mma.sync.aligned.{layouts[:7]}.{shape}.{written}{suffix}"
    code += ["bar.warp.sync -1;", *map(transfer, "abc")]
    code += [
        f"{name} {', '.join(fragments[o] for o in 'dabc')};",
        transfer("d"),
        "bar.warp.sync -1;",
    ]
    for i in range(counts["d"]):
        code += [point["d"](i), f"ld.shared.b{width(d)} d{i}, [at];"]

    def reference(*columns: Any) -> list[Any]:
        values = np.array(columns).reshape(len(columns), -1, 32).transpose(1, 0, 2)
        parts = np.split(values, [counts["a"], counts["a"] + counts["b"]], axis=1)
        a, b, c = (part.reshape(-1, *shapes[o]) for o, part in zip("abc", parts, strict=True))
        results = _product(name, "f16" if type_of["c"] == "f16" else d, a, b, c)
        return results.reshape(-1, counts["d"], 32).transpose(1, 0, 2).reshape(-1, ROWS).tolist()

    title = f"{name} {layouts[8:]} stride {stride}"
    prepare = partial(_prepare, tuple(inputs))
    return Form(title, "\n".join(code), (d,) * counts["d"], tuple(inputs), reference, prepare)


MMA = (
    "{m16n8k8,m16n8k16}.row.col.{f16.f16.f16.f16,f32.f16.f16.f32,f32.bf16.bf16.f32}",
    "{m16n8k4,m16n8k8}.row.col.f32.tf32.tf32.f32",
    "m8n8k4.row.col.f64.f64.f64.f64",
    "{m8n8k16,m16n8k16,m16n8k32}.row.col{,.satfinite}.s32.{s8,u8}.{s8,u8}.s32",
    "{m8n8k32,m16n8k32,m16n8k64}.row.col{,.satfinite}.s32.{s4,u4}.{s4,u4}.s32",
)


def forms() -> Iterator[Form]:
    for pattern in MMA:
        yield from map(_mma, spellings("mma.sync.aligned." + pattern))
    kinds = ["{f16,f32}.f16.f16.{f16,f32}", "f32.bf16.bf16.f32", "s32.{s8.s8,u8.u8}.s32"]
    products = [
        (shape, types)
        for shape in ("m16n16k16", "m8n32k16", "m32n8k16")
        for kind in kinds
        for types in spellings(kind)
    ]
    products += [("m16n16k8", "f32.tf32.tf32.f32"), ("m8n8k4", "f64.f64.f64.f64")]
    for shape, types in products:
        yield _wmma(shape, types, "row.col.row.col", None)
        yield _wmma(shape, types, "col.row.col.row", 64, ".satfinite" * types.startswith("s32"))
