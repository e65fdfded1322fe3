"""Instructions by which threads share values: shuffles, votes, reductions and `ldmatrix`."""

import operator
from collections.abc import Iterator
from functools import cache, partial, reduce
from typing import Any

import numpy as np
from float_forms import Real
from form import Form, per_block, registers, spellings
from inputs import ROWS, generator
from integer_forms import LOGIC
from memory_forms import SHARED

Lanes = list[int]


def _shuffle(mode: str, lane: int, a: Lanes, b: Lanes, c: Lanes) -> tuple[int, bool]:
    offset, segment = b[lane] & 31, c[lane] >> 8 & 31
    last = lane & segment | c[lane] & 31 & ~segment
    sources = {"up": lane - offset, "down": lane + offset, "bfly": lane ^ offset}
    source = sources.get(mode, lane & segment | offset & ~segment)
    is_valid = source >= last if mode == "up" else source <= last
    return a[source if is_valid else lane], is_valid


def _prepare_shuffle(bits: np.ndarray) -> None:
    """Half of the warps have the clamps that CUDA's functions make for a width."""
    rng = generator("shuffle")
    bits[:] = rng.integers(0, 2**32, bits.shape)
    segments = 32 - 2 ** rng.integers(0, 6, ROWS // 64)
    bits[: ROWS // 2, 2] = np.repeat(segments << 8 | rng.choice([0, 31], ROWS // 64), 32)


def _prepare_groups(is_predicate: bool, bits: np.ndarray) -> None:
    """Splits most warps in two by their masks, and makes the values agree in some."""
    rng = generator("groups")
    for index, warp in enumerate(bits.reshape(-1, 32, 2)):
        mask = int(rng.integers(2**32)) if index % 3 else 2**32 - 1
        warp[:, 1] = [mask if mask >> lane & 1 else mask ^ 2**32 - 1 for lane in range(32)]
        if is_predicate:
            warp[:, 0] = rng.random(32) < (0, 0.05, 0.5, 0.95, 1)[index % 5]
        else:
            warp[:, 0] = rng.choice(warp[: (1, 2, 5, 32)[index % 4], 0], 32)


@cache
def _members(mask: int) -> Lanes:
    return [lane for lane in range(32) if mask >> lane & 1]


def _in_groups(instruction: str, types: str, function: Real) -> Form:
    """`function` gets a thread's value, and those of its group by lane."""

    def reference(lane: int, a: Lanes, masks: Lanes) -> Any:
        return function(a[lane], {other: a[other] for other in _members(masks[lane])})

    prepare = partial(_prepare_groups, types.endswith("pred"))
    return per_block(instruction, f"{instruction}, a1;", f"{types} b32", reference, prepare=prepare)


def _matching(own: int, group: dict[int, int]) -> int:
    return sum(1 << lane for lane, value in group.items() if value == own)


def _is_uniform(own: int, group: dict[int, int]) -> bool:
    return set(group.values()) == {own}


def _match_all(own: int, group: dict[int, int]) -> tuple[int, bool]:
    return (_matching(own, group), True) if _is_uniform(own, group) else (0, False)


def _votes() -> Iterator[Form]:
    of_truth = "pred <- pred"
    yield _in_groups("vote.sync.all.pred d0, a0", of_truth, lambda _, g: all(g.values()))
    yield _in_groups("vote.sync.any.pred d0, a0", of_truth, lambda _, g: any(g.values()))
    yield _in_groups("vote.sync.all.pred d0, !a0", of_truth, lambda _, g: not any(g.values()))
    yield _in_groups("vote.sync.uni.pred d0, a0", of_truth, _is_uniform)
    yield _in_groups("vote.sync.ballot.b32 d0, a0", "b32 <- pred", lambda _, g: _matching(1, g))
    yield _in_groups("vote.sync.ballot.b32 d0, !a0", "b32 <- pred", lambda _, g: _matching(0, g))
    for t in ("b32", "b64"):
        yield _in_groups(f"match.any.sync.{t} d0, a0", f"b32 <- {t}", _matching)
        yield _in_groups(f"match.all.sync.{t} d0|d1, a0", f"b32 pred <- {t}", _match_all)
    combiners = {**LOGIC, "add": operator.add, "min": min, "max": max}
    for name in (*spellings("{add,min,max}.{u32,s32}"), *spellings("{and,or,xor}.b32")):
        operation, t = name.split(".")
        function = partial(lambda combine, _, g: reduce(combine, g.values()), combiners[operation])
        yield _in_groups(f"redux.sync.{name} d0, a0", f"{t} <- {t}", function)


def _prepare_barrier(bits: np.ndarray) -> None:
    chances = np.resize([0, 0.01, 0.5, 0.99, 1], ROWS // 128)
    bits[:, 0] = generator("barrier").random(ROWS) < np.repeat(chances, 128)


def _barrier(name: str, operands: str) -> Form:
    combine = {"popc": sum, "and": all, "or": any}[name.split(".")[2]]

    def reference(thread: int, a: Lanes) -> int:
        return combine(map(operator.not_, a) if "!" in operands else a)

    code, types = f"{name} d0, {operands};", f"{name.split('.')[-1]} <- pred"
    return per_block(code, code, types, reference, threads=128, prepare=_prepare_barrier)


def _prepare_noise(bits: np.ndarray) -> None:
    bits[:] = generator("noise").integers(0, 2**32, bits.shape)


def _load_matrices(name: str) -> Form:
    """Each thread writes a row of 8 elements, and gives the address of another thread's."""
    count = int(name.split(".x")[1][0])

    def reference(lane: int, *words: Lanes) -> Any:
        def at(matrix: int, row: int, column: int) -> int:
            row, column = (column, row) if ".trans" in name else (row, column)
            return words[column // 2][(8 * matrix + row) * 5 % 32] >> 16 * (column % 2) & 0xFFFF

        row, column = lane // 4, lane % 4 * 2
        results = [at(i, row, column) | at(i, row, column + 1) << 16 for i in range(count)]
        return results if count > 1 else results[0]

    code = f"""{SHARED} st.shared.v4.b32 [at], {registers("a", 4)}; bar.warp.sync -1;
        .reg .b32 other; mul.lo.u32 other, thread, 5; and.b32 other, other, 31;
        mov.u64 at, memory; mad.wide.u32 at, other, 32, at;
        {"" if ".shared" in name else "cvta.shared.u64 at, at;"}
        {name} {registers("d", count)}, [at];"""
    types = f"{'b32 ' * count} <- b32 b32 b32 b32"
    return per_block(name, code, types, reference, prepare=_prepare_noise)


def _transpose(lane: int, a: Lanes) -> int:
    row, column = lane // 4, lane % 4 * 2
    low, high = (a[4 * r + row // 2] >> 16 * (row % 2) & 0xFFFF for r in (column, column + 1))
    return low | high << 16


def forms() -> Iterator[Form]:
    for mode in ("up", "down", "bfly", "idx"):
        name, types = f"shfl.sync.{mode}.b32", "b32 pred <- b32 b32 b32"
        code = f"{name} d0|d1, a0, a1, a2, -1;"
        yield per_block(name, code, types, partial(_shuffle, mode), prepare=_prepare_shuffle)
    yield from _votes()
    for name in spellings("{bar,barrier}.red.{popc.u32,and.pred,or.pred}"):
        for operands in ("0, a0", "1, 128, !a0"):
            yield _barrier(name, operands)
    pattern = "ldmatrix.sync.aligned.m8n8{.x1,.x2,.x4}{,.trans}{,.shared}.b16"
    yield from map(_load_matrices, spellings(pattern))
    name = "movmatrix.sync.aligned.m8n8.trans.b16"
    yield per_block(name, f"{name} d0, a0;", "b32 <- b32", _transpose, prepare=_prepare_noise)
