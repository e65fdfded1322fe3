"""Recognises lengths, padding masks and the offsets of packed samples in an example."""

from __future__ import annotations

import itertools
import re

import torch

from shapefuzz._like.model import Model
from shapefuzz._like.subject import Subject
from shapefuzz._like.tree import Lengths, Slot, Tensor, Values, name_at
from shapefuzz._like.values import readable

_NAMES_LENGTHS = re.compile(r"len|size|count|num_|n_valid")
_NAMES_LABELS = re.compile(r"label|target|class|ind|idx|ids|^y$|^t$|step")


def _name_of(node: Tensor) -> str:
    return name_at(node.path).lower()


def _as_mask(x: torch.Tensor, node: Tensor) -> tuple[list[int], bool, bool] | None:
    """Its lengths, whether it is padded on the left, and whether it is True at the padding."""
    if x.ndim != 2 or not ((x == 0) | (x == 1)).all():
        return None
    name = _name_of(node)
    is_named = "mask" in name or "pad" in name or "valid" in name
    readings = [(False, False), (False, True), (True, False), (True, True)]
    if node.dtype != torch.bool and "pad" not in name:
        readings.sort(key=lambda reading: reading[1])
    fitting = []
    for left, inverted in readings:
        real = (x == 0) if inverted else (x == 1)
        real = real.flip(1) if left else real
        lengths = real.sum(1)
        if lengths.min() >= 1 and torch.equal(real, torch.arange(x.shape[1]) < lengths[:, None]):
            fitting.append((lengths.tolist(), left, inverted))
    # A batch is padded to its longest sample.
    full = [one for one in fitting if max(one[0]) == x.shape[1]]
    is_triangle = x.shape[0] == x.shape[1] > 2 and any(
        sorted(one[0]) == list(range(1, len(x) + 1)) for one in full
    )
    if is_triangle and "pad" not in name and "attention_mask" not in name:
        return None
    if is_named:
        return next(iter(full or fitting), None)
    is_evident = full and (
        node.dtype == torch.bool or (x.shape[1] > 3 and min(full[0][0]) < x.shape[1])
    )
    return full[0] if is_evident else None


class _Reader:
    def __init__(self, model: Model, subject: Subject) -> None:
        self._model = model
        self._known: list[tuple[list[int], Lengths]] = []
        nodes = [one for one in model.tensors if one.slots and not one.slots[0].in_list]
        self._data = nodes
        self._examples = {
            node: readable(example)
            for node in nodes
            if len(node.slots) <= 2 and not node.dtype.is_complex
            for example in [subject.at(node.path)]
            if example.numel() and not example.is_meta
        }

    def read(self) -> None:
        vectors = {
            node: [int(one) for one in x.tolist()]
            for node, x in self._examples.items()
            if x.ndim == 1 and node.dtype in (torch.int32, torch.int64)
        }
        for node, numbers in vectors.items():
            self._read_lengths(node, numbers)
        for node, numbers in vectors.items():
            self._read_offsets(node, numbers)
        for node, x in self._examples.items():
            if found := _as_mask(x, node):
                numbers, left, inverted = found
                lengths = self._shared(numbers, node.slots[0], node.slots[1])
                self._mark(node, Values(0, 1, "mask", None, lengths, left, inverted))

    def _mark(self, node: Tensor, values: Values) -> None:
        node.values, node.grad = values, False
        for slot in node.slots:
            slot.follows = True

    def _shared(self, numbers: list[int], count: Slot, limit: Slot | int) -> Lengths:
        for known, lengths in self._known:
            # Two masks that agree may belong to two sequences.
            is_as_long = getattr(lengths.limit, "size", 0) == getattr(limit, "size", 0)
            if known == numbers and lengths.is_argument and is_as_long:
                return lengths
        lengths = Lengths(self._model.unused_name("n"), count, limit)
        self._model.lengths.append(lengths)
        self._known.append((numbers, lengths))
        return lengths

    def _other_slots(self, node: Tensor) -> list[Slot]:
        return [slot for one in self._data if one is not node for slot in one.slots]

    def _pack(self, lengths: Lengths, numbers: list[int], totals: list[Slot]) -> None:
        # No axis of the packed data counts the samples.
        for slot in self._model.slots:
            slot.follows &= slot.path != lengths.count.path
        first_axes = [slot for slot in totals if slot.axis == 0]
        for slot in first_axes or totals:
            slot.derived = "sum", lengths
        for slot in self._model.slots:
            is_named = re.search("max|len", name_at(slot.path).lower())
            if slot.kind == "int" and slot.size == max(numbers) and is_named and not slot.derived:
                slot.derived = "max", lengths

    def _read_lengths(self, node: Tensor, numbers: list[int]) -> None:
        name = _name_of(node)
        is_named = bool(_NAMES_LENGTHS.search(name))
        if min(numbers) < 1 or len(node.path) > 1 or (_NAMES_LABELS.search(name) and not is_named):
            return
        padded = [
            slot
            for one in self._data
            if one is not node
            for batch, slot in _batch_and_other_axes(one)
            if batch.size == len(numbers) and slot.size >= max(numbers)
        ]
        exact = [slot for slot in padded if slot.size == max(numbers)]
        totals = [slot for slot in self._other_slots(node) if slot.size == sum(numbers)]
        is_packed = is_named and not exact and len(numbers) > 1 and bool(totals)
        if not (exact or is_packed or (is_named and padded)):
            return
        limit = max(16, *numbers) if is_packed else (exact or padded)[0]
        lengths = Lengths(node.path[0], node.slots[0], limit, is_argument=True)
        self._model.lengths.append(lengths)
        self._known.append((numbers, lengths))
        self._mark(node, Values(form="lengths", lengths=lengths))
        if is_packed:
            self._pack(lengths, numbers, totals)

    def _read_offsets(self, node: Tensor, offsets: list[int]) -> None:
        numbers = [end - start for start, end in itertools.pairwise(offsets)]
        totals = [slot for slot in self._other_slots(node) if slot.size == offsets[-1]]
        if offsets[0] != 0 or not numbers or min(numbers) < 0 or not totals:
            return
        if not re.search("offset|cu_|^cu|ptr|split|bound", _name_of(node)) and (
            len(numbers) < 2 or min(numbers) < 1 or max(numbers) == 1
        ):
            return
        # The slot counts the samples, which are one fewer than the offsets.
        slot = node.slots[0]
        slot.size = slot.fixed = len(numbers)
        earlier = [lengths for known, lengths in self._known if known == numbers]
        lengths = next(iter(earlier), None) or self._shared(
            numbers, slot, min(64, max(16, *numbers))
        )
        self._mark(node, Values(form="offsets", lengths=lengths))
        self._pack(lengths, numbers, totals)


def _batch_and_other_axes(node: Tensor) -> list[tuple[Slot, Slot]]:
    """Batch first, then time first."""
    if len(node.slots) < 2:
        return []
    first, second, *rest = node.slots
    return [(first, second), *((first, one) for one in rest), (second, first)]


def read_padding(model: Model, subject: Subject) -> None:
    _Reader(model, subject).read()
