"""Finds which sizes are free, and which of equal size must move together."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable

from shapefuzz._like.failures import Kind
from shapefuzz._like.probes import Outcome, Probes
from shapefuzz._like.tree import Slot

_MOST_SUBSETS = 64
#: An axis this short usually holds a fixed number of things, such as coordinates or colours.
SHORT = 4


def grouped(slots: Iterable[Slot], key: Callable[[Slot], object]) -> list[list[Slot]]:
    groups: dict[object, list[Slot]] = {}
    for slot in slots:
        groups.setdefault(key(slot), []).append(slot)
    return list(groups.values())


def _subsets(slots: list[Slot]) -> list[list[Slot]]:
    """Smallest first, and among equals those whose axes are at one position."""
    axes = [slot for slot in slots if slot.kind != "int"]
    integers = [slot for slot in slots if slot.kind == "int"]
    likely = [*grouped(axes, lambda one: one.from_end), *grouped(axes, lambda one: one.axis), axes]
    likely += [[one for one in axes if one not in some] for some in likely]
    likely += [[*some, one] for some in likely for one in integers[:4]] + [slots]
    others = (
        list(some)
        for count in range(1, len(slots))
        for some in itertools.combinations(slots, count)
    )
    subsets = {frozenset(one): one for one in [*likely, *itertools.islice(others, _MOST_SUBSETS)]}
    has_data = any(not slot.follows for slot in axes)
    return sorted(
        (
            [slot for slot in slots if slot in some]
            for some in subsets
            if any(one.kind != "int" and not (one.follows and has_data) for one in some)
        ),
        key=len,
    )


class _Ties:
    def __init__(self, probes: Probes, is_layer: bool) -> None:
        self._probes, self._model, self._is_layer = probes, probes.model, is_layer

    def _at(self, slots: list[Slot], size: int) -> Outcome:
        return self._probes.with_sizes(dict.fromkeys(slots, size))

    def _unlike_others(self, slots: list[Slot], candidates: Iterable[int]) -> list[int]:
        """Equal sizes can work by chance."""
        taken = {size for slot, size in self._model.sizes().items() if slot not in slots}
        return [size for size in dict.fromkeys(candidates) if size > 1 and size not in taken]

    def _can_move(self, slots: list[Slot], only_doubled: bool) -> bool:
        size = slots[0].fixed
        if size == 1:
            return all(self._at(slots, one) for one in self._unlike_others(slots, range(2, 99))[:2])
        doubled = self._at(slots, 2 * size)
        if doubled and size <= SHORT and not any(slot.is_leading for slot in slots):
            # `view(-1, 3)` takes any multiple of 3, but it means 3.
            odd = self._at(slots, 2 * size + 1)
            return (
                not odd.is_fault
                or odd.operator.name not in ("view", "reshape")
                or slots[0].from_end > 1
            )
        if doubled or only_doubled:
            return bool(doubled)
        pairs = [
            (size + 1, size + 2),
            (size - 1, size - 2),
            (size + 1, 2 * size + 1),
            (size + 2, 3 * size),
        ]
        if not doubled.is_fault:
            halved = size // 2
            pairs += [(size - 1, size - 1), (halved, halved)]
        return any(min(pair) > 1 and all(self._at(slots, one) for one in pair) for pair in pairs)

    def _base_for(self, slots: list[Slot]) -> int:
        size = slots[0].fixed
        nearby = [size, size + 1, size + 2, size + 3, 2 * size, 3 * size, size - 1, size - 2]
        candidates = self._unlike_others(slots, [*nearby, *range(size + 4, size + 8)])[:6]
        return next((one for one in candidates if self._at(slots, one)), size)

    def _sequences_equal_by_chance(self, slots: list[Slot]) -> list[list[Slot]]:
        """A layer that reshapes one sequence with another's length has not combined the two."""
        parts = [slots[:1], slots[1:]]
        are_lengths = all((slot.axis, slot.rank) == (1, 3) for slot in slots) and len(slots) > 1
        if not (self._is_layer and are_lengths):
            return [slots]
        outcomes = (self._at(part, 2 * slots[0].fixed + 1) for part in parts)
        is_chance = all(
            one.is_fault and one.operator.name in ("view", "reshape") for one in outcomes
        )
        return parts if is_chance else [slots]

    def _parts_equal_by_chance(self, slots: list[Slot]) -> list[list[Slot]]:
        """By axis, if only an operator's failure ties axes of one tensor, and it is no matrix."""
        own = max(grouped(slots, lambda one: one.path), key=len)
        if any(slot.kind != "axis" for slot in slots):
            return [slots]
        if len(own) < 2:
            return self._sequences_equal_by_chance(slots)

        def likeness(slot: Slot, other: Slot) -> tuple[bool, ...]:
            return (
                slot.axis == other.axis == 0,
                slot.from_end == other.from_end,
                slot.axis == other.axis,
            )

        parts = grouped(slots, lambda slot: max(own, key=lambda other: likeness(slot, other)))
        outcome = self._at(parts[-1], 2 * slots[0].fixed)
        operator = outcome.operator
        wants_square = any(
            word in outcome.message for word in ("square", "same number", "subscript")
        )
        # No weight holds a size that can change.
        is_fault = outcome.is_fault or outcome.kind is Kind.UNLIKE_WEIGHT
        if not is_fault or wants_square or "linalg" in operator.name:
            return [slots]
        # Another tensor that has the size once makes it one of pairs: a mask, a bias or a graph.
        is_of_pairs = any(len(some) == 1 for some in grouped(slots, lambda one: one.path))
        if {slot.from_end for slot in own} != {1, 2}:
            has_rows = any(slot.rank == 2 and not slot.follows for slot in slots)
            return [slots] if is_of_pairs and has_rows and own[0].rank == 3 else parts
        is_reshaped = operator.name in ("view", "reshape")
        is_matrix = (
            own[0].rank <= 3 and not is_reshaped and all(len(one) > 1 for one in operator.shapes)
        )
        return [slots] if is_of_pairs or is_matrix else parts

    def _free(self, slots: list[Slot]) -> None:
        parts, base = self._parts_equal_by_chance(slots), self._base_for(slots)
        names = [self._model.tie(part, base).name for part in parts]
        self._model.orders += itertools.permutations(names, 2)

    def split(self, slots: list[Slot]) -> None:
        """Gives a dim to each least subset that can move."""
        before = set(self._model.dims)
        while any(not slot.follows for slot in slots) or len(self._model.dims) == len(before):
            axes = [slot for slot in slots if slot.kind != "int"]
            all_move = (
                len(axes) > 1 and axes[0].fixed > 1 and bool(self._at(axes, 2 * axes[0].fixed))
            )
            # A list as long as a batch has an element for each sample, even if nothing checks that.
            batch = [slot for slot in slots if slot.is_leading]
            first = [batch] if any(slot.kind == "length" for slot in batch) else []
            found = next(
                (one for one in first + _subsets(slots) if self._can_move(one, all_move)), None
            )
            if found is None:
                break
            self._free(found)
            slots = [slot for slot in slots if slot not in found]
        dims = [dim for name, dim in self._model.dims.items() if name not in before]
        # The function ignores these, which is for `padding_independent` to report.
        for slot in (one for one in slots if one.follows):
            for dim in sorted(dims, key=lambda one: one.slot.axis != slot.axis):
                if self._at([slot], dim.base):
                    slot.formula = dim.name
                    break

    def grow_ones(self, slots: list[Slot], is_batch: bool) -> None:
        """An axis of 1 broadcasts, so it would seem free even where it belongs with others."""
        while slots:
            together = [[one for one in slots if one.is_leading]] if is_batch else []
            if not is_batch:
                together = [one for one in grouped(slots, lambda s: s.from_end) if len(one) > 1]
            options = [one for one in [*together, *_subsets(slots)] if one]
            options = [one for one in options if not is_batch or any(s.is_leading for s in one)]
            found = next((one for one in options if self._can_move(one, False)), None)
            if found is None:
                return
            base = self._base_for(found)
            for slot in found:
                slot.fixed = base
            if len({slot.rank for slot in found}) > 1:
                self._model.tie(found, base)
            else:
                self.split(found)
            slots = [slot for slot in slots if slot not in found]
            if is_batch:
                return


def find_ties(probes: Probes, is_layer: bool) -> None:
    """`is_layer` says that the function is a module with weights."""
    ties, model = _Ties(probes, is_layer), probes.model

    def ones() -> list[Slot]:
        return [slot for slot in model.stuck if slot.fixed == 1 and slot.kind != "int"]

    ties.grow_ones(ones(), is_batch=True)
    for slots in grouped((one for one in model.stuck if one.size > 1), lambda s: (s.size, s.fixed)):
        ties.split(slots)
    ties.grow_ones(ones(), is_batch=False)


def free_the_faulty(probes: Probes, is_module: bool) -> None:
    """Frees a size that has no other working value, where that is a fault and not a design."""
    model = probes.model
    first = next((node.slots[0] for node in model.tensors if node.slots), None)
    is_alone = len(model.root.parts) == 1 == len(model.tensors)
    axes = [slot for slot in model.stuck if slot.kind == "axis" and not slot.in_list]
    for slots in grouped(axes, lambda one: (one.fixed, one.is_leading)):
        size, slot = slots[0].fixed, slots[0]
        outcome = probes.with_sizes(dict.fromkeys(slots, 2 * size))
        is_batch = (
            slot is first
            and slot.rank > 1
            and (size == 1 or slot.rank > 3 or (is_module and size != 3))
            and not (slot.rank == 3 and outcome.operator.name == "conv2d")
        )
        is_extent = is_alone and size > SHORT and (slot.from_end > 1 or slot.rank > 3)
        if "values to unpack" in outcome.message or outcome:
            continue
        if (
            outcome.kind is Kind.DIED
            or (outcome.kind is Kind.FAULT and (is_batch or is_extent))
            or (outcome.kind is Kind.UNLIKE_WEIGHT and is_batch and is_module and slot.rank > 2)
        ):
            dim = model.tie(slots, size)
            dim.hi, dim.only_fails = max(8, 2 * size), True
