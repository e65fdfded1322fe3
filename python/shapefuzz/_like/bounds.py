"""Finds each dim's divisor and bounds, and keeps the search's cases cheap."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable

from shapefuzz._like.failures import BOUNDS, Kind
from shapefuzz._like.model import Dim
from shapefuzz._like.probes import Outcome, Probes
from shapefuzz._like.ties import SHORT

#: The most that one call should cost, in the seconds of `Watch.cost`.
_CALL_BUDGET = 0.02
_MOST = {"axis": 300, "batch": 70, "length": 9, "sample": 70}
_LONGEST = 1 << 18


def _is_barred(outcome: Outcome) -> bool:
    return not outcome and not outcome.is_fault


class _Scan:
    def __init__(self, probes: Probes, dim: Dim, budget: float) -> None:
        self._probes, self._dim, self._budget = probes, dim, budget
        self._ends_at_weight = False
        self.has_divisor = False

    def _at(self, value: int) -> Outcome:
        return self._probes.at(self._dim, value)

    def _note(self, rule: str, outcome: Outcome) -> None:
        self._probes.model.notes.append(f"{self._dim.name} {rule}: {outcome.message}")

    def _edge(
        self, good: int, bad: int, is_barred: Callable[[Outcome], bool]
    ) -> tuple[int, Outcome]:
        """The last value from `good` towards `bad` that is not barred, and why the next is."""
        step = self._dim.step
        while abs(bad - good) > step:
            middle = good + (bad - good) // step // 2 * step
            good, bad = (good, middle) if is_barred(self._at(middle)) else (middle, bad)
        return good, self._at(bad)

    def _judge_gap(self, between: Outcome) -> None:
        """An overrun between two sizes that work, as of a last pair or tile, is a fault."""
        dim, model = self._dim, self._probes.model
        if between.kind in BOUNDS:
            model.false_bounds.add(between.kind)
        else:
            self.has_divisor = True
            self._note(f"% {dim.step} == {dim.base % dim.step}", self._at(dim.base + 1))

    def find_step(self) -> None:
        dim, base = self._dim, self._dim.base
        for step in sorted({1, 2, *(one for one in range(3, base + 1) if base % one == 0)}):
            for way in (step, -step):
                values = [base + way, base + 2 * way]
                if min(values) >= 1 and not any(_is_barred(self._at(one)) for one in values):
                    dim.step = step
                    if step > 1:
                        self._judge_gap(self._at(base + way // step))
                    return
        powers = [base * 2**power // 4 for power in range(6) if base * 2**power % 4 == 0]
        choices = [one for one in powers if not _is_barred(self._at(one))]
        if len(choices) > 1 and _is_barred(self._at(base + 1)) and base > 2:
            dim.choices = choices
            self._note("has few values", self._at(base + 1))

    def find_hi(self, most: int) -> None:
        dim = self._dim
        most = dim.base + max(0, most - dim.base) // dim.step * dim.step
        value, cost, rise = dim.base, self._at(dim.base).cost, 0.0
        while value < most and (value == dim.base or cost + 2 * rise <= self._budget):
            larger = min(most, value + max(1, value // dim.step) * dim.step)
            outcome = self._at(larger)
            if _is_barred(outcome):
                value, outcome = self._edge(value, larger, _is_barred)
                self._ends_at_weight = outcome.kind is Kind.UNLIKE_WEIGHT
                self._note(f"<= {value}", outcome)
                break
            new_cost = outcome.cost if outcome else cost + (2 * rise or cost)
            value, cost, rise = larger, new_cost, new_cost - cost
            if outcome.kind is Kind.DIED:
                break
        else:
            dim.is_open = True
        dim.hi = value

    def find_lo(self) -> None:
        dim = self._dim
        least = (dim.base - 1) % dim.step + 1
        # Too few coordinates or colours are no fault, however they fail.
        size = dim.slot.size
        is_short = 2 < size <= SHORT and dim.slot.from_end == 1 < dim.slot.rank
        is_short = is_short and dim.base >= size and not self._at(size - 1)

        def is_barred(outcome: Outcome) -> bool:
            # If no larger size differs from the weight's, then a smaller one has lost an axis.
            if outcome.kind is Kind.UNLIKE_WEIGHT and not self._ends_at_weight:
                return False
            return _is_barred(outcome) or outcome.kind is Kind.EMPTIED

        dim.lo = least
        if is_short:
            dim.lo = size + (dim.base - size) % dim.step
            self._note(f">= {dim.lo}", self._at(size - 1))
            return
        for value in range(least, min(dim.base, least + 3 * dim.step), dim.step):
            outcome = self._at(value)
            if is_barred(outcome):
                dim.lo, outcome = self._edge(dim.base, value, is_barred)
                self._note(f">= {dim.lo}", outcome)
            if outcome or dim.lo > least:
                return


def _most_for(dim: Dim) -> int:
    slot = dim.slot
    if slot.kind == "length" or slot.in_list:
        return max(_MOST["sample" if slot.in_list else "length"], min(2 * dim.base, 300))
    most = _MOST["batch" if slot.is_leading and slot.rank > 1 else "axis"]
    # A kernel's block may be smaller than a long axis of the example.
    return max(most, 2 * dim.base, min(2 * slot.size, 2048), min(slot.size + 1, _LONGEST))


def find_bounds(probes: Probes) -> None:
    model = probes.model
    usual = probes.with_dims({}).cost
    budget = max(_CALL_BUDGET, 4 * usual)
    for dim in model.dims.values():
        if dim.only_fails:
            continue
        scan = _Scan(probes, dim, budget)
        scan.find_step()
        if dim.choices:
            dim.lo, dim.hi = min(dim.choices), max(dim.choices)
            continue
        scan.find_hi(_most_for(dim))
        scan.find_lo()
        if scan.has_divisor:
            model.conditions.append(f"{dim.name} % {dim.step} == {dim.base % dim.step}")
    _limit_volume(probes, budget)


def _limit_volume(probes: Probes, budget: float) -> None:
    """Each dim may be large, but not all at once."""
    model = probes.model
    dims = [dim for dim in model.dims.values() if dim.hi > dim.lo and not dim.slot.in_list]
    dims = [
        dim for dim in dims if dim.slot.kind != "length" and model.spellings.get(dim.slot) != "..."
    ]
    if len(dims) < 2:
        return
    usual = probes.with_dims({}).cost
    volume = math.prod(dim.base for dim in dims)
    slopes = [
        (outcome.cost - usual) / (volume * (dim.hi / dim.base - 1))
        for dim in dims
        if dim.hi > dim.base and not dim.only_fails and (outcome := probes.at(dim, dim.hi))
    ]
    slope = statistics.median_high(slopes) if slopes else usual / volume
    affordable = volume + (budget - usual) / max(slope, 1e-12)
    # Enough for any one dim to reach its bound.
    least = math.prod(dim.lo for dim in dims)
    limit = max(affordable, 2 * volume, *(least // dim.lo * dim.hi for dim in dims))
    unit = 10 ** int(math.log10(limit))
    limit = math.ceil(limit / unit) * unit
    if limit < math.prod(dim.hi for dim in dims):
        model.cost_condition = f"{'*'.join(dim.name for dim in dims)} <= {limit}"
        model.conditions.append(model.cost_condition)
