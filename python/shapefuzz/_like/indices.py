"""Finds how large the values of an integer tensor may be."""

from __future__ import annotations

from dataclasses import replace

import torch

from shapefuzz._like.model import Model
from shapefuzz._like.probes import Outcome, Probes
from shapefuzz._like.tree import Slot, Tensor, Values, name_at


def _filled(probes: Probes, node: Tensor, value: int) -> Outcome:
    return probes.varied(values={node: Values(value, value)})


def _reaches(probes: Probes, node: Tensor, value: int, least: int) -> Outcome:
    """Equal indices alone may never be looked up, as when a graph drops its self-loops."""
    mixed = Values(max(value - 1, least), value)
    return _filled(probes, node, value) and probes.varied(values={node: mixed})


def _works(probes: Probes, node: Tensor, values: Values) -> bool:
    """Values that work one at a time may not together, as when a function counts its classes."""
    return all(probes.varied(values={node: values}, seed=seed) for seed in range(3))


def _rounded(values: Values) -> Values:
    """So that another random example gives the same range."""
    hi, lo = int(values.hi), int(values.lo)
    if hi > 4:
        hi = (1 << hi.bit_length()) - 1
    if lo < -4:
        lo = -(1 << (-lo).bit_length())
    return replace(values, lo=lo, hi=hi)


def _axis_likely_indexed(model: Model, node: Tensor, seen: Values) -> Slot | None:
    """For indices that nothing checks: a last axis a little longer than the largest of them."""
    own = {slot.formula for slot in node.slots} | {""}
    axes = [one.slots[-1] for one in model.tensors if len(one.slots) > 1 and not one.is_integer]
    fitting = [
        one for one in axes if one.formula not in own and 2 <= seen.hi < one.size <= 2 * seen.hi
    ]
    return next(iter(fitting), None)


def _find_range(probes: Probes, node: Tensor, seen: Values) -> Values:
    model = probes.model
    if seen.lo > 0:
        # One that counts from 1 may have to.
        may_be_zero = (seen.lo > 1 or seen.hi <= 1) and _filled(probes, node, 0)
        lo = 0 if may_be_zero else 1 if _filled(probes, node, 1) else seen.lo
        seen = replace(seen, lo=lo)
    rounded = _rounded(seen)
    if rounded.lo < seen.lo and not _filled(probes, node, int(rounded.lo)):
        rounded = replace(rounded, lo=seen.lo)
    sizes = {slot: size for slot, size in model.sizes().items() if not slot.derived}
    top = min(torch.iinfo(node.dtype).max, 2 * max(int(rounded.hi), *sizes.values(), 1) + 1)
    good, bad = int(max(seen.lo, 0)), top
    outcome = _reaches(probes, node, top, good)
    if outcome or not _filled(probes, node, good):
        below = _axis_likely_indexed(model, node, seen)
        return replace(rounded, hi=0 if below else min(rounded.hi, top), below=below)
    if rounded.lo == 1 and _filled(probes, node, 0):
        rounded = replace(rounded, lo=0)
    guesses = [*sizes.values(), *(size for one in outcome.operator.shapes for size in one[:1])]
    guesses = [one for size in reversed(guesses) for one in (size, size - 1)]
    while bad - good > 1:
        middle = next((one for one in guesses if good < one < bad), (good + bad) // 2)
        if tried := _reaches(probes, node, middle, good):
            good = middle
        else:
            bad, outcome = middle, tried
    for more in (0, 1):
        for slot in (one for one, size in sizes.items() if one.formula and size + more == bad):
            # It may equal a constant limit by chance.
            dims = {
                name: 2 * dim.base
                for name, dim in model.dims.items()
                if slot in model.slots_of(dim)
            }
            wider = model.sizes(dims)
            is_unknown = not probes.varied(sizes=wider)
            if is_unknown or probes.varied(sizes=wider, values={node: Values(bad, bad)}):
                return replace(rounded, hi=more, below=slot)
    if _works(probes, node, replace(rounded, hi=good)):
        model.notes.append(f"{name_at(node.path)} < {bad}: {outcome.message}")
    return replace(rounded, hi=good)


def find_index_ranges(probes: Probes, seen: dict[Tensor, Values]) -> None:
    """`seen` has the example's own ranges."""
    found = {
        node: _find_range(probes, node, values)
        for node, values in seen.items()
        if node.is_integer and node.dtype != torch.bool and not values.lengths
    }
    for node, values in found.items():
        node.values = next(
            (one for one in (values, seen[node]) if _works(probes, node, one)), node.values
        )
