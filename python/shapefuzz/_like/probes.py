"""Calls the function at sizes near its example's, and says how each call ended."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from shapefuzz._like.arguments import Recipe, arguments_of
from shapefuzz._like.failures import FailedOperator, Kind, Watch, kind_of, summary_of
from shapefuzz._like.model import Dim, Model, Sizes
from shapefuzz._like.process import DiedError, Process
from shapefuzz._like.subject import Function, Subject
from shapefuzz._outputs import Outputs
from shapefuzz._tensors import plain, tensors_among
from shapefuzz._unseen import completed
from shapefuzz._worker import seed_everything

#: What the engine spends on an element that it fills and compares, in seconds.
_ELEMENT_COST = 6e-8


@dataclass
class Outcome:
    kind: Kind
    message: str = ""
    operator: FailedOperator = field(default_factory=FailedOperator)
    #: How many operators ran.
    progress: int = 0
    cost: float = 0
    outputs: list[tuple[torch.dtype, tuple[int, ...]]] = field(default_factory=list)
    is_finite: bool = True
    #: It returned a bool, as a function that judges itself does.
    is_verdict: bool = False
    has_idle_backward: bool = False
    #: It returned None, and wrote to no argument.
    is_silent: bool = False
    is_assertion: bool = False

    def __bool__(self) -> bool:
        return self.kind is Kind.PASSED

    @property
    def is_fault(self) -> bool:
        return self.kind in (Kind.FAULT, Kind.EMPTIED, Kind.DIED)


@functools.cache
def _watch() -> Watch:
    """One for the life of the probes' process, to which it shows what earlier calls left."""
    return Watch()


def _outcome(subject: Subject, function: Function, recipe: Recipe | None) -> Outcome:
    arguments = arguments_of(subject, recipe)
    watch = _watch().begin(arguments.values())
    versions = [one._version for one in tensors_among([arguments])]
    seed_everything(0)
    try:
        with torch.set_grad_enabled(torch.is_grad_enabled()), watch:
            result = completed(subject.call(arguments, function))
    except BaseException as error:
        kind = kind_of(error, watch.failed)
        return Outcome(
            kind,
            summary_of(error),
            watch.failed,
            watch.operators,
            is_assertion=isinstance(error, AssertionError),
        )
    outputs = [plain(one) for one in Outputs(result).tensors if not one.is_nested]
    elements = sum(one.numel() for one in tensors_among([arguments, outputs]))
    return Outcome(
        Kind.PASSED,
        progress=watch.operators,
        cost=watch.cost + _ELEMENT_COST * elements,
        outputs=[(one.dtype, tuple(one.shape)) for one in outputs],
        is_finite=all(bool(one.isfinite().all()) for one in outputs),
        is_verdict={(one.dtype, one.ndim) for one in outputs} == {(torch.bool, 0)},
        has_idle_backward=watch.has_idle_backward,
        is_silent=result is None
        and versions == [one._version for one in tensors_among([arguments])],
    )


def _probe(subject: Subject, recipe: Recipe | None) -> Outcome:
    own = _outcome(subject, subject.function, recipe)
    if subject.reference is None or recipe is None or own.kind is Kind.REFUSED:
        return own
    # The reference says which arguments are valid. On those, a fault is for the search to report.
    wanted = _outcome(subject, subject.reference, recipe)
    if wanted:
        return replace(wanted, cost=wanted.cost + own.cost)
    return replace(wanted, kind=Kind.REFUSED) if wanted.is_fault else wanted


class Probes:
    def __init__(self, model: Model, process: Process) -> None:
        self.model, self.process = model, process
        self._known: dict[object, Outcome] = {}
        #: Each probe of the dims that passed, with the dims' values.
        self.passed: list[tuple[dict[str, int], Outcome]] = []

    def run(self, recipe: Recipe | None, patience: float = 1) -> Outcome:
        """With no recipe, the example as it stands."""
        try:
            outcome = self.process.run(_probe, recipe, patience=patience)
            if outcome.operator.is_stale:
                self.process.close()
                stale, outcome = outcome, self.process.run(_probe, recipe, patience=patience)
                if outcome:
                    self.model.false_bounds.add(stale.kind)
        except DiedError as error:
            return Outcome(Kind.DIED, str(error))
        is_failed_test = outcome.is_assertion and self.model.asserts_are_checks
        return replace(outcome, kind=Kind.FAULT) if is_failed_test else outcome

    def varied(self, **changes: Any) -> Outcome:
        """At the dims' base values, with these fields of the recipe."""
        return self.run(replace(Recipe(self.model.root, self.model.sizes()), **changes))

    def with_sizes(self, changed: Sizes) -> Outcome:
        sizes = self.model.sizes() | changed
        if not self.model.can_describe(sizes):
            return Outcome(Kind.REFUSED, "its values need this size")
        key = tuple(sizes.values()), tuple(one.values for one in self.model.tensors)
        if key not in self._known:
            self._known[key] = self.run(Recipe(self.model.root, sizes))
        return self._known[key]

    def with_dims(self, changed: dict[str, int]) -> Outcome:
        sizes = self.model.sizes(changed)
        if any(size < 1 for slot, size in sizes.items() if slot.formula):
            return Outcome(Kind.TOO_SMALL, "an axis would be empty")
        if outcome := self.with_sizes(sizes):
            self.passed.append((self.model.values(changed), outcome))
        return outcome

    def at(self, dim: Dim, value: int) -> Outcome:
        return self.with_dims({dim.name: value})
