"""Seeded operands: the edge values of each type crossed with each other, and then random ones."""

import math
import zlib
from functools import cache

import numpy as np
from formats import FLOATS, element, encode, is_pair, largest, smallest_normal, width

ROWS = 2048


def generator(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def _float_edges(type_: str, is_alone: bool) -> np.ndarray:
    step, small, big = 2.0 ** -FLOATS[type_][0], smallest_normal(type_), largest(type_)
    sizes = [0, small * step, small * (1 - step), small, small * (1 + step), step / 2, 0.5]
    sizes += [1 - step / 2, 1, 1 + step, 1.5, 2, 3, 1 / small, big / 2, big, math.inf, math.nan]
    if is_alone:
        sizes += [2.5, 3.5, 126, 149, 150]
        sizes += [2.0**bits + by for bits in (7, 8, 15, 16, 31, 32, 63, 64) for by in (-1, -0.5, 0)]
        # Where each narrower format has a tie, underflows or overflows.
        for other, (fraction, top) in FLOATS.items():
            if other != "f64":
                half, least = 2.0 ** -(fraction + 1), smallest_normal(other)
                sizes += [1 + half, 1 + 3 * half, largest(other), (2 - half) * 2.0**top]
                sizes += [least * by for by in (half, 2 * half, 3 * half, 1 - half, 1)]
    bits = encode(np.array(sizes, np.float64), type_)
    if is_alone:
        bits = np.concatenate([bits, bits + 1, np.maximum(bits, 1) - 1])
    return np.unique(np.concatenate([bits, bits | 1 << width(type_) - 1]))


def _edges(type_: str, is_alone: bool) -> np.ndarray:
    if type_ in FLOATS:
        return _float_edges(type_, is_alone)
    if type_ == "count":
        counts = [0, 1, 2, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 255, 256, 257, 288]
        return np.array([*counts, 2**16, 2**31, 2**32 - 1], np.uint64)
    bits = width(type_)
    values = [0, 1, 2, 3, 0x5555_5555_5555_5555]
    values += [2**power + by for power in (7, 15, 23, bits // 2, bits - 1) for by in (-1, 0)]
    if is_alone:
        values += [2**power + by for power in range(bits) for by in (-1, 0, 1)]
        # Ties in a conversion to a float, and their neighbours.
        ties = [
            (2**kept + odd) << bits - kept - 2
            for kept in (11, 24, 53)
            if kept < bits - 1
            for odd in (1, 3)
        ]
        values += [tie + by for tie in [*ties, 65520] for by in (-1, 0, 1)]
    return np.array(sorted({v * sign % 2**bits for v in values for sign in (1, -1)}), np.uint64)


def _random(type_: str, rng: np.random.Generator) -> np.ndarray:
    bits = width(type_)
    noise = rng.integers(0, 2**bits, ROWS, np.uint64)
    if type_ in ("count", "pred"):
        return noise % 72
    shifts = rng.integers(0, bits, (2, ROWS), np.uint64)
    if type_ not in FLOATS:
        short = noise >> shifts[0]
        kinds = [noise, noise, short, -short & 2**bits - 1, noise >> shifts[1] << shifts[1]]
    else:
        near = encode(rng.normal(0, 2, ROWS), type_)
        wide = encode(rng.normal(0, 1, ROWS) * 2.0 ** rng.integers(-28, 66, ROWS), type_)
        cut = shifts[0] % FLOATS[type_][0]
        kinds = [noise, near, wide, near >> cut << cut, wide >> cut << cut]
    kinds.append(rng.choice(_edges(type_, False), ROWS))
    return np.choose(rng.integers(0, len(kinds), ROWS), kinds)


@cache
def operands(types: tuple[str, ...]) -> np.ndarray:
    """The bits, with a column for each type."""
    rng = generator(" ".join(types))
    elements = [element(type_) for type_ in types]
    columns = [_random(type_, rng) for type_ in elements]
    edges = [_edges(type_, len(types) == 1) for type_ in elements]
    # The first two operands meet in every way. The others get edges at random.
    crossed = [grid.ravel() for grid in np.meshgrid(*edges[:2])]
    count = len(crossed[0])
    for index, column in enumerate(columns):
        column[:count] = crossed[index] if index < 2 else rng.choice(edges[index], count)
    order = rng.permutation(ROWS)
    for type_, column in zip(types, columns, strict=True):
        if is_pair(type_):
            column |= column[order] << 16
    return np.stack(columns, axis=1)
