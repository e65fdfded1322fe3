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
    others = (dim.base + dim.step, dim.base - dim.step, 2 * dim.base)
    other = next((one for one in others if 1 < one <= dim.hi and probes.at(dim, one)), None)
    return None if other is None else probes.varied(other_sizes=probes.model.sizes({dim.name: other}))


def find_ragged(probes: Probes) -> None:
    model = probes.model
    lists = [slot for slot in model.slots if slot.kind == "length"]
    outcomes = {}
    for dim in model.dims.values():
        slots = model.slots_of(dim)
        if all(slot.in_list and slot.formula == dim.name for slot in slots):
            is_one_list = len({_list_of(slot, lists).formula for slot in slots}) == 1
            if is_one_list and (outcome := _when_ragged(probes, dim)) is not None:
                outcomes[dim] = outcome
    ragged = [dim for dim, outcome in outcomes.items() if outcome]
    stacked = [dim for dim, one in outcomes.items() if one.is_fault and one.operator.name == "stack"]
    if stacked and not ragged:
        # The longest axis is the likeliest to be a length.
        ragged = [max(stacked, key=lambda dim: dim.slot.size)]
    for dim, outcome in outcomes.items():
        dim.is_ragged = dim in ragged
        if not dim.is_ragged:
            model.notes.append(f"{dim.name} is the same in all samples: {outcome.message}")
