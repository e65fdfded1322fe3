"""Finds sizes that differ but move together: 2*D, H//2, L+1, H*W, P+L."""

from __future__ import annotations

import itertools
import math

from shapefuzz._like.failures import Kind
from shapefuzz._like.model import Dim, names_in
from shapefuzz._like.probes import Probes
from shapefuzz._like.ties import grouped
from shapefuzz._like.tree import Slot

_MOST_SETS = 120


def _units(slots: list[Slot]) -> list[list[Slot]]:
    """The slots of one size, and those of them at one position."""
    axes = [slot for slot in slots if slot.kind != "int"]
    units = [
        *grouped(axes, lambda one: (one.fixed, one.from_end)),
        *grouped(axes, lambda one: one.fixed),
        *([slot] for slot in slots if slot.kind == "int"),
    ]
    return list({frozenset(one): one for one in units}.values())


def _candidates(slots: list[Slot]) -> list[list[Slot]]:
    units = _units(slots)
    axes = [slot for slot in slots if slot.kind != "int"]
    sets = [one + other for one, other in itertools.combinations(units, 2)]
    sets += grouped(axes, lambda one: one.from_end)
    if len(units) <= 6:
        sets += [one + other + third for one, other, third in itertools.combinations(units, 3)]
    sets.append(axes)
    return [
        some
        for some in {frozenset(one): list(dict.fromkeys(one)) for one in sets}.values()
        if len({slot.fixed for slot in some}) > 1 and any(slot.kind != "int" for slot in some)
    ][:_MOST_SETS]


def _product(coefficient: int, names: list[str]) -> str:
    return "*".join(([] if coefficient == 1 else [str(coefficient)]) + names)


class _Relations:
    """A slot is a multiple of a product of dims, or a sum of dims and a number."""

    def __init__(self, probes: Probes) -> None:
        self._probes, self._model = probes, probes.model
        self._factors: dict[Slot, list[Dim]] = {}
        self._terms: dict[Slot, list[Dim]] = {}

    def _coefficient(self, slot: Slot) -> int:
        return slot.fixed // math.prod(dim.base for dim in self._factors.get(slot, []))

    def try_scaling(self, slots: list[Slot]) -> bool:
        base = math.gcd(*map(self._coefficient, slots))
        if any(slot in self._terms for slot in slots) or not all(
            self._probes.with_sizes({slot: times * slot.fixed for slot in slots})
            for times in (2, 3)
        ):
            return False
        equal = [slot for slot in slots if slot.fixed == base and not slot.formula]
        dim = self._model.add_dim(sorted(slots, key=lambda one: one.fixed), base, equal=equal)
        is_new = not any(slot in self._factors for slot in slots)
        for slot in slots:
            self._factors.setdefault(slot, []).append(dim)
            names = [one.name for one in self._factors[slot]]
            slot.formula = _product(self._coefficient(slot), names)
        if is_new:
            self._try_rounding(dim, slots)
        return True

    def _try_rounding(self, dim: Dim, slots: list[Slot]) -> None:
        """H beside H//2 allows more than 2*H beside H."""
        most = max(slot.fixed for slot in slots)
        if any(most % slot.fixed or slot.kind == "int" for slot in slots):
            return
        ratios = {slot: most // slot.fixed for slot in slots}
        for is_up in (False, True):
            if not all(
                self._probes.with_sizes(
                    {slot: (size + is_up * (ratio - 1)) // ratio for slot, ratio in ratios.items()}
                )
                for size in (most + 1, 2 * most - 1)
            ):
                continue
            dim.base = most
            for slot, ratio in ratios.items():
                top = f"({dim.name}+{ratio - 1})" if is_up else dim.name
                slot.formula = dim.name if ratio == 1 else f"{top}//{ratio}"
                self._terms[slot] = []
                del self._factors[slot]
            return

    def try_shifting(self, slots: list[Slot]) -> bool:
        if any(slot in self._factors or self._terms.get(slot) == [] for slot in slots) or not all(
            self._probes.with_sizes({slot: slot.fixed + more for slot in slots}) for more in (1, 3)
        ):
            return False
        least = min((slot for slot in slots if not slot.formula), key=lambda one: one.fixed)
        dim = self._model.add_dim([least], least.fixed)
        for slot in slots:
            self._terms.setdefault(slot, []).append(dim)
            rest = slot.fixed - sum(one.base for one in self._terms[slot])
            slot.formula = "+".join(one.name for one in self._terms[slot]) + (
                f"{rest:+}" * bool(rest)
            )
        return True

    def try_affine(self, slots: list[Slot]) -> bool:
        """2*L-1, as relative positions have, or 2*F-2, as a real FFT's input has."""
        sizes = sorted({slot.fixed for slot in slots})
        if len(sizes) != 2 or any(slot.formula for slot in slots):
            return False
        rest = sizes[1] - 2 * sizes[0]
        large = [slot for slot in slots if slot.fixed == sizes[1]]
        if not 0 < abs(rest) <= 2 or not all(
            self._probes.with_sizes({one: one.fixed + more * (1 + (one in large)) for one in slots})
            for more in (1, 3)
        ):
            return False
        dim = self._model.tie([slot for slot in slots if slot not in large], sizes[0])
        for slot in large:
            slot.formula = f"2*{dim.name}{rest:+}"
        self._terms.update({slot: [] for slot in slots})
        return True

    def try_square(self, slots: list[Slot]) -> None:
        """Tokens that are laid out as a square image."""
        side = math.isqrt(slots[0].fixed)
        if (
            side > 1
            and side**2 == slots[0].fixed
            and all(
                self._probes.with_sizes(dict.fromkeys(slots, one**2))
                for one in (side + 1, 2 * side)
            )
        ):
            name = self._model.add_dim(slots, side, "S").name
            for slot in slots:
                slot.formula = f"{name}*{name}"


def _is_held_by_weight(probes: Probes, slot: Slot) -> bool:
    """A layer met it before anything else could go wrong."""
    outcome = probes.with_sizes({slot: 2 * slot.fixed})
    is_layer = outcome.operator.name.startswith(("conv", "linear", "layer_norm", "batch_norm"))
    own = [
        2 * slot.fixed == shape[slot.axis]
        for shape in outcome.operator.shapes[:1]
        if len(shape) == slot.rank
    ]
    return outcome.kind is Kind.UNLIKE_WEIGHT and is_layer and any(own)


def find_relations(probes: Probes) -> None:
    model = probes.model
    relations = _Relations(probes)
    axes = [
        slot for slot in model.stuck if slot.kind != "int" and not _is_held_by_weight(probes, slot)
    ]
    slots = axes + [slot for slot in model.stuck if slot.kind == "int"][:6]
    for some in _candidates(slots):
        if all(slot.formula for slot in some):
            continue
        # A sum or a product is the largest of its set, and only it may have a formula already.
        most = max(slot.fixed for slot in some)
        if not any(slot.formula for slot in some if slot.fixed < most):
            _ = (
                relations.try_scaling(some)
                or relations.try_shifting(some)
                or relations.try_affine(some)
            )
    for some in grouped((slot for slot in axes if not slot.formula), lambda one: one.fixed):
        relations.try_square(some)


def find_multiples(probes: Probes) -> None:
    """A size that must be a multiple of another tensor's, as query heads are of key heads."""
    model = probes.model
    for dim in list(model.dims.values()):
        slots = model.slots_of(dim)
        if model.dims.get(dim.name) is not dim or any(slot.formula != dim.name for slot in slots):
            continue
        paths = {slot.path for slot in slots}
        others = [
            slot
            for slot in model.slots
            if slot.kind == "axis" and slot.path not in paths and slot.from_end == dim.slot.from_end
            if not slot.derived and (not slot.formula or slot.formula in model.dims)
        ]
        for divisor in grouped(others, lambda one: one.size):
            old = {slot.formula for slot in divisor if slot.formula}
            is_whole = all(
                slot in divisor for slot in model.slots if old & {*names_in(slot.formula)}
            )
            is_free = not any(name in pair for pair in model.orders for name in [dim.name, *old])
            if is_whole and is_free and _is_multiple(probes, slots, divisor):
                for name in (dim.name, *old):
                    del model.dims[name]
                factor, groups = model.tie(divisor, 3), model.add_dim(slots, 2, "G")
                for slot in slots:
                    slot.formula = f"{factor.name}*{groups.name}"
                break


def _is_multiple(probes: Probes, slots: list[Slot], divisor: list[Slot]) -> bool:
    if not divisor[0].size or slots[0].size % divisor[0].size:
        return False
    points = {(3, 6): True, (3, 5): False, (5, 15): True, (5, 5): True, (5, 6): False}
    return all(
        bool(probes.with_sizes(dict.fromkeys(divisor, small) | dict.fromkeys(slots, large)))
        == passes
        for (small, large), passes in points.items()
    )


def find_orders(probes: Probes, may_merge: bool) -> None:
    """Learns that one dim may not exceed another."""
    model = probes.model
    for one, other in itertools.combinations(list(model.dims.values()), 2):
        small, large = sorted((one, other), key=lambda dim: dim.base)
        if small.base == large.base or any(
            dim.only_fails or model.dims.get(dim.name) is not dim for dim in (one, other)
        ):
            continue
        outcome = probes.with_dims({small.name: large.base, large.name: small.base})
        was_equal = (
            may_merge and one.slot.size == other.slot.size and one.slot.path != other.slot.path
        )
        equal = ({small.name: size, large.name: size} for size in (small.base, large.base))
        if outcome or (outcome.is_fault and not was_equal) or not all(map(probes.with_dims, equal)):
            continue
        is_bound = (
            any(other.name in pair for pair in model.orders) or other.name in model.root.parts
        )
        if was_equal and outcome.kind is not Kind.REFUSED and not is_bound:
            # They are meant to be equal, and a slice or a loop ignores what is left over.
            model.rename({other.name: one.name})
        else:
            model.orders.append((small.name, large.name))
            model.conditions.append(f"{small.name} <= {large.name}")
            model.notes.append(f"{model.conditions[-1]}: {outcome.message}")
