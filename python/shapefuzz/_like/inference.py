"""From an example or from annotations to a signature and its checks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import torch

from shapefuzz import _simt
from shapefuzz._contract import name_of
from shapefuzz._forks import has_started_cuda
from shapefuzz._like import beyond, start
from shapefuzz._like.annotations import read_annotations
from shapefuzz._like.arguments import Recipe
from shapefuzz._like.bounds import find_bounds
from shapefuzz._like.checks import Selection, select_checks
from shapefuzz._like.failures import Kind
from shapefuzz._like.first_sizes import find_first_sizes
from shapefuzz._like.indices import find_index_ranges
from shapefuzz._like.model import Model
from shapefuzz._like.padding import read_padding
from shapefuzz._like.probes import Outcome, Probes
from shapefuzz._like.process import Process
from shapefuzz._like.relations import find_multiples, find_orders, find_relations
from shapefuzz._like.samples import confirm_lists, find_ragged
from shapefuzz._like.subject import Function, Subject, is_plain_name
from shapefuzz._like.ties import find_ties, free_the_faulty, grouped
from shapefuzz._like.tree import Group, Kept, Path, Samples, Values, name_at, node_of, nodes_in
from shapefuzz._like.values import values_of
from shapefuzz._options import Checked
from shapefuzz._tensors import tensors_among

#: An example with more elements is run only if no smaller one works.
HUGE = 1 << 18
IDLE_BACKWARD = "it calls backward() on a tensor that has no graph, so nothing gets a gradient"


class CannotVaryError(ValueError):
    """The example gives a search nothing to vary."""


class ExampleFailsError(ValueError):
    """The example fails as it stands."""


@dataclass
class Inferred:
    subject: Subject
    model: Model
    checks: Selection = field(default_factory=Selection)
    #: What a usual call costs, in the seconds of `Watch.cost`.
    cost: float = 0
    #: A probe has met a fault that ended inference.
    has_fault: bool = False

    @property
    def kept(self) -> list[Kept]:
        return [node for node in nodes_in(self.model.root) if isinstance(node, Kept)]


@contextlib.contextmanager
def _process_for(subject: Subject, options: Checked) -> Iterator[Process]:
    device = options.get("device", "cuda" if subject.is_on_gpu else "cpu")
    subject.device = "cpu" if device == "cpu" else "cuda"
    # Once CUDA has started, a fork can use neither it nor autograd's threads.
    has_gradients = any(one.requires_grad for one in tensors_among([subject.arguments]))
    is_spawned = (
        options.get("isolate") == "spawn"
        or (device == "simt" and not _simt.is_active())
        or ((subject.is_on_gpu or device != "cpu" or has_gradients) and has_started_cuda())
    )
    process = Process(subject, device, options.get("timeout", 10), is_spawned)
    with contextlib.closing(process):
        yield process


def _model_of(subject: Subject, kept: dict[Path, str], fixed_lists: set[Path]) -> Model:
    parts = {}
    for name, value in subject.arguments.items():
        is_named = is_plain_name(name)
        why = "a signature cannot have this name"
        parts[name] = node_of((name,), value, kept, fixed_lists) if is_named else Kept((name,), why)
    model = Model(Group(dict, parts))
    for node in model.tensors:
        examples = [subject.at(node.path)]
        for length in (slot for slot in model.slots if slot.kind == "length"):
            if node.path[: len(length.path)] == length.path and node.is_integer:
                inside = node.path[len(length.path) + 1 :]
                each = [subject.at((*length.path, index, *inside)) for index in range(length.size)]
                examples = [torch.cat([one.flatten()[:4096] for one in each]).unsqueeze(0)]
        node.values = values_of(examples[0], name_at(node.path).lower())
    read_padding(model, subject)
    return model


def _run_example(probes: Probes, is_huge: bool) -> Outcome:
    outcome = probes.run(None, patience=12 if is_huge else 1)
    if outcome.has_idle_backward:
        raise ExampleFailsError(IDLE_BACKWARD)
    if not outcome:
        raise ExampleFailsError(outcome.message)
    return outcome


def _begin(probes: Probes, subject: Subject, may_judge: bool) -> Recipe:
    """Moves to small sizes. Gives the arguments on which to try the checks."""
    model = probes.model
    has_values = not any(one.is_meta for one in tensors_among([subject.arguments]))
    is_huge = start.elements(model, model.sizes()) > HUGE
    if (is_huge and start.shrink(probes)) or not has_values:
        if is_huge and any(slot.fixed != slot.size for slot in model.slots):
            model.notes.append("the example is large, so it was run only at smaller sizes")
        outcome = probes.with_sizes({})
        if outcome.has_idle_backward:
            raise ExampleFailsError(IDLE_BACKWARD)
        return Recipe(model.root, model.sizes())
    outcome = _run_example(probes, is_huge)
    model.asserts_are_checks = may_judge and outcome.is_silent
    start.confirm_values(probes, subject, outcome)
    lists = {node.slot.path for node in nodes_in(model.root) if isinstance(node, Samples)}
    example = Recipe(model.root, model.sizes(), given=lists | {one.path for one in model.tensors})
    if not is_huge:
        start.shrink(probes)
    return example


def _find_sizes(probes: Probes, subject: Subject) -> None:
    model = probes.model
    seen = {node: node.values for node in model.tensors}
    start.narrow_integers(model)
    if not probes.with_sizes({}):
        for node, values in seen.items():
            node.values = values
    find_ties(probes, bool(subject.weights))
    find_relations(probes)
    find_multiples(probes)
    free_the_faulty(probes, isinstance(subject.function, torch.nn.Module))
    model.number_in_order()
    find_orders(probes, may_merge=True)
    confirm_lists(probes, subject)
    find_index_ranges(probes, seen)


def _find_limits(probes: Probes) -> None:
    find_bounds(probes)
    start.find_layout_refusals(probes)


def _why_stuck(probes: Probes) -> list[str]:
    axes = [slot for slot in probes.model.stuck if slot.kind != "int"]
    notes = []
    for slots in grouped(axes, lambda one: (one.fixed, one.from_end)):
        outcome = probes.with_sizes(dict.fromkeys(slots, 2 * slots[0].fixed))
        why = (
            "it is the size of a weight" if outcome.kind is Kind.UNLIKE_WEIGHT else outcome.message
        )
        notes.append(f"{slots[0]} stays at {slots[0].fixed}: {why or 'only its multiples work'}")
    return notes


def _finish(probes: Probes, subject: Subject) -> Inferred:
    model = probes.model
    model.notes += _why_stuck(probes)
    costs = sorted(outcome.cost for _, outcome in probes.passed) or [0.0]
    inferred = Inferred(subject, model, cost=(3 * costs[len(costs) // 4] + costs[-1]) / 4)
    model.notes += [f"{name_at(one.path)} stays as it is: {one.why}" for one in inferred.kept]
    return inferred


def _checks_for(
    probes: Probes, subject: Subject, example: Recipe, returns: str | None, may_judge: bool
) -> Selection:
    if not may_judge or not probes.with_dims({}).is_verdict:
        return select_checks(probes, subject, example, returns)
    selection = Selection()
    selection.add("every check", "", "it returns a bool, and fails if that is False")
    return selection


def from_example(
    subject: Subject, options: Checked, wants_checks: bool, may_judge: bool
) -> Inferred:
    """With `may_judge`, a function that returns a bool gets no checks, and judges itself."""
    kept: dict[Path, str] = {}
    fixed_lists: set[Path] = set()
    with _process_for(subject, options) as process:
        while True:
            probes = Probes(_model_of(subject, kept, fixed_lists), process)
            try:
                example = _begin(probes, subject, may_judge)
                _find_sizes(probes, subject)
                break
            except start.FaultOfValuesError as error:
                probes.model.notes.append(
                    f"the sizes stay until other values stop failing: {error}"
                )
                return Inferred(subject, probes.model, cost=probes.varied().cost, has_fault=True)
            except start.NotUnderstoodError as error:
                if error.why:
                    kept[error.path] = error.why
                else:
                    fixed_lists.add(error.path)
        _find_limits(probes)
        find_ragged(probes, subject)
        beyond.try_negative_values(probes, subject)
        beyond.try_an_empty_sample(probes)
        inferred = _finish(probes, subject)
        if wants_checks and probes.model.dims:
            inferred.checks = _checks_for(probes, subject, example, None, may_judge)
    return inferred


def _with_unit_range(probes: Probes, function: Function) -> Outcome | None:
    """An annotation does not say that floats are probabilities, or positive."""
    model = probes.model
    reals = [node for node in model.tensors if not node.is_integer]
    bases = model.values({})
    for node in reals:
        node.values = Values(0, 1)
    if (outcome := find_first_sizes(probes, function)) and outcome.is_finite:
        return outcome
    for node in reals:
        node.values = Values()
    for name, base in bases.items():
        model.dims[name].base = base
    return None


def from_annotations(
    function: Function, reference: Function | None, options: Checked, wants_checks: bool
) -> Inferred:
    annotated = read_annotations(function, reference)
    model, subject = annotated.model, annotated.subject
    with _process_for(subject, options) as process:
        probes = Probes(model, process)
        seen = {node: node.values for node in model.tensors}
        start.narrow_integers(model)
        outcome = find_first_sizes(probes, function)
        if not outcome or not outcome.is_finite:
            outcome = _with_unit_range(probes, function) or outcome
        if not outcome and not outcome.is_fault:
            raise CannotVaryError(
                f"{name_of(function)} takes none of the arguments that were tried from its "
                f"annotations ({outcome.message}); pass an example with sf.like"
            )
        if not outcome:
            for dim in model.dims.values():
                dim.lo = dim.hi = dim.base
            model.notes.append(f"no call works: {outcome.message}")
            return Inferred(subject, model)
        find_orders(probes, may_merge=False)
        find_index_ranges(probes, seen)
        _find_limits(probes)
        inferred = _finish(probes, subject)
        if wants_checks:
            example = Recipe(model.root, model.sizes())
            inferred.checks = _checks_for(probes, subject, example, annotated.returns, True)
        elif annotated.returns:
            inferred.checks.add("returns", annotated.returns, "")
    return inferred
