"""Finds cheap sizes at which the call works, and values that can stand for the example's."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import torch

from shapefuzz._like.model import Model, Sizes
from shapefuzz._like.probes import Outcome, Probes
from shapefuzz._like.subject import Subject
from shapefuzz._like.tree import Path, Samples, Slot, Tensor, Values, name_at, nodes_in
from shapefuzz._like.values import has_structure, narrower_ranges

#: An example with fewer elements is cheap enough as it is.
_SMALL = 1 << 11
_MOST_TRIES = 80


class NotUnderstoodError(Exception):
    """Inference has to begin again, with this tensor kept as it is, or this list at its length."""

    def __init__(self, path: Path, why: str = "") -> None:
        self.path, self.why = path, why


class FaultOfValuesError(Exception):
    """Other values meet a fault at the example's own sizes, which would mislead the probes."""


def elements(model: Model, sizes: Sizes) -> int:
    lists = {slot.path: sizes[slot] for slot in model.slots if slot.kind == "length"}
    return sum(
        math.prod(sizes[slot] for slot in node.slots)
        * math.prod(count for path, count in lists.items() if node.path[: len(path)] == path)
        for node in model.tensors
    )


def _reduced(size: int, target: int) -> int:
    """A divisor if there is one nearby, since it may share a divisor that the function needs."""
    divisors = (one for one in range(target, 2 * target) if size % one == 0)
    return min(size, next(divisors, target))


def _smaller_sizes(model: Model) -> Iterator[Sizes]:
    groups: dict[tuple[int, bool], list[Slot]] = {}
    for slot in model.stuck:
        if slot.size > 4:
            groups.setdefault((slot.size, slot.is_leading), []).append(slot)
    sizes = {size for (size, _), slots in groups.items() if any(one.kind != "int" for one in slots)}
    keys = sorted((key for key in groups if key[0] in sizes), reverse=True)[:7]
    for count in range(len(keys), 0, -1):
        for chosen in itertools.combinations(keys, count):
            slots = [slot for key in chosen for slot in groups[key]]
            tensors = [slot for slot in slots if slot.kind != "int"]
            for moved, target in itertools.product((tensors, slots), (4, 16, 32, 64)):
                yield {slot: _reduced(slot.size, target) for slot in moved}
                yield {one: _reduced(one.size, 2 if one.is_leading else target) for one in moved}
            # These keep ratios, and differences of one.
            common = math.gcd(*(slot.size for slot in tensors))
            for target in (4, 32) if common > 4 else ():
                yield {one: one.size * _reduced(common, target) // common for one in tensors}
            if len(tensors) > 1 and (least := min(one.size for one in tensors)) > 8:
                yield {one: one.size - least + 4 for one in tensors}


def shrink(probes: Probes) -> bool:
    """Moves to the cheapest sizes that work. False if it found none."""
    model = probes.model
    own = model.sizes()
    whole = elements(model, own)
    if whole <= _SMALL:
        return False
    distinct = {tuple((own | one).values()): one for one in _smaller_sizes(model)}
    options = sorted(distinct.values(), key=lambda one: elements(model, own | one))
    options = [one for one in options if 2 * elements(model, own | one) <= whole]
    usual = {node: node.values for node in model.tensors}
    narrow_integers(model)
    try:
        for _ in range(_MOST_TRIES):
            if not options:
                break
            sizes = options.pop(0)
            outcome = probes.with_sizes(sizes)
            if outcome:
                for slot, size in sizes.items():
                    slot.fixed = size
                return True
            options.sort(key=lambda one: _is_ruled_out(one, sizes, outcome))
        return False
    finally:
        for node, values in usual.items():
            node.values = values


def _is_ruled_out(option: Sizes, tried: Sizes, outcome: Outcome) -> bool:
    """An error that names the example's size probably wants that size."""
    words = "".join(one if one.isdigit() else " " for one in outcome.message).split()
    named = {slot for slot, size in tried.items() if size != slot.size and str(slot.size) in words}
    return bool(named) and all(option.get(slot, slot.size) != slot.size for slot in named)


def narrow_integers(model: Model) -> None:
    """To values that index any axis, while sizes are still unknown."""
    for node in model.tensors:
        if node.is_integer and not node.values.lengths:
            lo = int(node.values.lo)
            node.values = replace(node.values, hi=min(node.values.hi, max(lo, 1)))


def _why_not(probes: Probes, example: Outcome, given: set[Path]) -> str:
    for seed in (0, 1):
        outcome = probes.varied(given=given, seed=seed)
        if not outcome:
            return outcome.message
        if example.is_finite and not outcome.is_finite:
            return "the result is not finite"
    return ""


def _simpler_forms(node: Tensor, subject: Subject) -> Iterator[None]:
    """Changes the node, step by step, towards its example."""
    narrower = [] if node.values.form else narrower_ranges(subject.at(node.path))
    for grad, values in itertools.product(
        dict.fromkeys([node.grad, False]), [node.values, *narrower]
    ):
        node.grad, node.values = grad, values
        yield


def _look_for_faults_of_labels(probes: Probes, subject: Subject) -> None:
    """Integers of which many draws work are labels, and so any draw should."""
    labels = [
        node
        for node in probes.model.tensors
        if node.is_integer and node.dtype != torch.bool and not node.values.form
    ]
    if not labels or any(has_structure(subject.at(node.path)) for node in labels):
        return
    drawn = [probes.varied(seed=seed) for seed in range(2)]
    if not all(drawn):
        drawn += [probes.varied(seed=seed) for seed in range(2, 16)]
    if 4 * sum(map(bool, drawn)) < len(drawn):
        return
    for node in labels:
        lo, hi = int(node.values.lo), int(node.values.hi)
        drawn += [probes.varied(values={node: Values(one, one)}) for one in {lo, min(lo + 1, hi)}]
    if fault := next((one.message for one in drawn if one.is_fault), None):
        raise FaultOfValuesError(fault)


def confirm_values(probes: Probes, subject: Subject, example: Outcome) -> None:
    """At the example's sizes, drawn values must work as its own do."""
    model = probes.model
    _look_for_faults_of_labels(probes, subject)
    if not model.tensors or not _why_not(probes, example, set()):
        return
    lists = [node.slot.path for node in nodes_in(model.root) if isinstance(node, Samples)]
    alone = [
        node for node in model.tensors if not any(node.path[: len(one)] == one for one in lists)
    ]
    given = {*lists, *(node.path for node in alone)}
    if why := _why_not(probes, example, given):
        # Such as a named tuple, for which a signature has only a plain one.
        plain = (dict, list, tuple)
        containers = [one[:end] for one in sorted(given, key=str) for end in range(1, len(one))]
        special = [path for path in containers if type(subject.at(path)) not in plain]
        culprit = next(iter(special or sorted(given, key=str)))
        raise NotUnderstoodError(culprit, f"a plain copy of it fails ({why})")
    # Padding is drawn together with the tensors that it pads.
    packed = {one.path for one in alone if one.values.lengths or any(s.derived for s in one.slots)}
    if packed and (why := _why_not(probes, example, given - packed)):
        path = next(one.path for one in alone if one.values.lengths)
        raise NotUnderstoodError(path, f"other lengths fail ({why})")
    given -= packed
    for node in alone:
        given -= {node.path}
        why = ""
        for _ in _simpler_forms(node, subject):
            if not (why := _why_not(probes, example, given)):
                break
        if why:
            raise NotUnderstoodError(node.path, f"other values in its range fail ({why})")
    for path in lists:
        given -= {path}
        if _why_not(probes, example, given):
            raise NotUnderstoodError(path)


def find_layout_refusals(probes: Probes) -> None:
    """A tensor may have any layout, unless the function says otherwise."""
    tensors = probes.model.tensors
    if probes.varied(strided={node.path for node in tensors}):
        return
    for node in tensors:
        outcome = probes.varied(strided={node.path})
        if not outcome and not outcome.is_fault:
            node.contiguous = True
            probes.model.notes.append(f"{name_at(node.path)} is contiguous: {outcome.message}")
