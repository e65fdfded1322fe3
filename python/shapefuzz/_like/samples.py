"""Finds in which axes the samples of a list may differ."""

from __future__ import annotations

from typing import Any

from shapefuzz._like.model import Dim
from shapefuzz._like.probes import Outcome, Probes
from shapefuzz._like.start import NotUnderstoodError
from shapefuzz._like.subject import Subject
from shapefuzz._like.tree import Path, Slot


def _differs_in_example(subject: Subject, slot: Slot, list_path: Path) -> bool:
    samples: list[Any] = subject.at(list_path)
    inside = slot.path[len(list_path) + 1 :]
    tensors = (subject.at((*list_path, index, *inside)) for index in range(len(samples)))
    return len({tensor.shape[slot.axis] for tensor in tensors}) > 1


def _list_of(slot: Slot, lists: list[Slot]) -> Slot:
    return next(one for one in lists if slot.path[: len(one.path)] == one.path)


def confirm_lists(probes: Probes, subject: Subject) -> None:
    """A list holds samples only if its length is free, and all that differs between them."""
    model = probes.model
    lists = [slot for slot in model.slots if slot.kind == "length"]
    for length in lists:
        dim = model.dims.get(length.formula)
        if dim is None or not any(probes.at(dim, size) for size in {1, 2} - {length.size}):
            raise NotUnderstoodError(length.path)
    for slot in (one for one in model.slots if one.in_list and not one.formula):
        path = _list_of(slot, lists).path
        if _differs_in_example(subject, slot, path):
            raise NotUnderstoodError(path)


def _when_ragged(probes: Probes, dim: Dim) -> Outcome | None:
    """If samples may differ in one order, then a fault in the other is for the search."""
    others = (dim.base + dim.step, dim.base - dim.step, 2 * dim.base)
    other = next((one for one in others if 1 < one <= dim.hi and probes.at(dim, one)), None)
    if other is None:
        return None
    count = max(2, *(size for slot, size in probes.model.sizes().items() if slot.kind == "length"))
    lists = {one.name: count for one in probes.model.dims.values() if one.slot.kind == "length"}
    usual, changed = (probes.model.sizes(lists | one) for one in ({}, {dim.name: other}))
    first, second = (
        probes.varied(sizes=odd, other_sizes=even)
        for odd, even in ((usual, changed), (changed, usual))
    )
    return first or second


def find_ragged(probes: Probes, subject: Subject) -> None:
    model = probes.model
    lists = [slot for slot in model.slots if slot.kind == "length"]
    outcomes = {}
    for dim in model.dims.values():
        slots = model.slots_of(dim)
        if all(slot.in_list and slot.formula == dim.name for slot in slots):
            is_one_list = len({_list_of(slot, lists).formula for slot in slots}) == 1
            if is_one_list and (outcome := _when_ragged(probes, dim)) is not None:
                outcomes[dim] = outcome
    ragged = [
        dim
        for dim, outcome in outcomes.items()
        if outcome or _differs_in_example(subject, dim.slot, _list_of(dim.slot, lists).path)
    ]
    stacked = [
        dim for dim, one in outcomes.items() if one.is_fault and one.operator.name == "stack"
    ]
    if stacked and not ragged:
        # The longest axis is the likeliest to be a length.
        ragged = [max(stacked, key=lambda dim: dim.slot.size)]
    for dim, outcome in outcomes.items():
        dim.is_ragged = dim in ragged
        if not dim.is_ragged:
            model.notes.append(f"{dim.name} is the same in all samples: {outcome.message}")
