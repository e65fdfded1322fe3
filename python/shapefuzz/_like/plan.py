"""Turns what was inferred into a search, and prints it."""

from __future__ import annotations

import collections
import contextlib
import inspect
import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace

from shapefuzz import _core
from shapefuzz._checks import Check, Tolerance, compiles
from shapefuzz._contract import Contract, name_of
from shapefuzz._function import checks_of, function_contract
from shapefuzz._like.checks import text_of
from shapefuzz._like.example import Like, signature_text
from shapefuzz._like.failures import Watch
from shapefuzz._like.guard import KeptArguments, guarded
from shapefuzz._like.inference import (
    HUGE,
    IDLE_BACKWARD,
    ExampleFailsError,
    Inferred,
    from_annotations,
)
from shapefuzz._like.subject import Function, Subject, copied, is_plain_name
from shapefuzz._like.text import with_usual_bounds
from shapefuzz._options import Checked, Options
from shapefuzz._tensors import device_type, tensors_among
from shapefuzz._unseen import completed

__tracebackhide__ = True

#: For the calls of one search, in the seconds of `Watch.cost`.
_SEARCH_BUDGET = 4.0
_CALLS = {
    "repeatable": 2,
    "batch_independent": 3,
    "close_to_float64": 2,
    "padding_independent": 2,
    "gradients_match": 30,
    "equivariant": 1,
    "layout_independent": 1,
}


def _cases_for(inferred: Inferred, checks: list[Check]) -> int:
    calls = 1 + sum(_CALLS.get(check.name, 0) for check in checks)
    cases = _SEARCH_BUDGET / (calls * (inferred.cost + 1e-4))
    return next((one for one in (1000, 500, 300, 200, 100, 50) if one <= cases), 30)


def _as_it_stands(subject: Subject, why: str) -> Contract:
    """The one case of an example that fails."""

    def call(*values: object) -> None:
        arguments = dict(zip(subject.arguments, copied(values, device_type()), strict=True))
        with Watch() as watch:
            completed(subject.call(arguments, subject.moved(subject.function, device_type())))
        if watch.has_idle_backward:
            _core.fail("backward", f"{IDLE_BACKWARD}; was that made under no_grad, or detached?")
        _core.refuse_property(f"the example failed once ({why}), and then passed")

    names = [
        name if is_plain_name(name) else f"input{at}" for at, name in enumerate(subject.arguments)
    ]
    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
    vars(call)["__signature__"] = inspect.Signature(parameters)
    example = tuple(subject.arguments.values())
    contract = function_contract(call, lambda _: example, None, None, ())
    return replace(contract, name=name_of(subject.function))


def _with_example(
    contract: Contract, subject: Subject, reference: Function, tolerance: Tolerance
) -> Contract:
    """The example may hold what no signature draws, such as a NaN."""
    tensors = list(tensors_among([subject.arguments]))
    is_small = sum(one.numel() for one in tensors) <= HUGE and not any(
        one.is_meta for one in tensors
    )
    if not is_small or not all(map(is_plain_name, subject.arguments)):
        return contract
    whole = KeptArguments(list(subject.arguments), subject.positional, {})
    tested, wanted = (guarded(one, whole, None) for one in (subject.function, reference))
    values = tuple(subject.arguments.values())
    single = function_contract(
        tested, lambda _: copied(values, device_type()), wanted, tolerance, ()
    )

    def build() -> _core.Contract:
        # A cost that leaves it one case.
        return contract._build().with_property("example", single._build(), 1 << 20)

    return replace(contract, _build=build)


def _device_of(subject: Subject) -> Options:
    return {"device": "cuda"} if subject.is_on_gpu else {}


def _leave_unfitting(inferred: Inferred, tested: Function, signature: str) -> None:
    """A check may need more of a signature than its trial did."""
    selection = inferred.checks
    for check in list(selection.kept):
        try:
            function_contract(tested, signature, None, None, [check])
        except ValueError as error:
            selection.kept.remove(check)
            selection.add(check.name, check.text, str(error).partition("\n")[0])


def _print(name: str, rows: list[tuple[str, str]]) -> None:
    print(f"like  {name}", *(f"  {label:<9}  {text}" for label, text in rows), sep="\n", flush=True)


def _rows(inferred: Inferred, signature: str, cases: int | None) -> list[tuple[str, str]]:
    checks = inferred.checks
    quote = "'" if '"' in signature else '"'
    rows = [("signature", quote + signature.replace(quote, "\\" + quote) + quote)]
    if checks.kept:
        rows.append(("props", f"[{', '.join(map(text_of, checks.kept))}]"))
    if cases:
        rows.append(("cases", str(cases)))
    rows += [("learnt", note) for note in inferred.model.notes]
    rows += [("fails on", limit) for limit in inferred.model.limits]
    return rows + [("left", f"{name}: {why}") for name, why in checks.left]


def _print_refusals(name: str, lines: list[str]) -> None:
    examples = {re.sub(r"\d+", "", line): line for line in reversed(lines)}
    counts = collections.Counter(re.sub(r"\d+", "", line) for line in lines)
    rows = [("refused", examples[kind]) for kind, _ in counts.most_common(5)]
    if rows:
        _print(name, [*rows, ("to keep", "the signature, pass sf.may_refuse(function) with it")])


@contextlib.contextmanager
def planned(
    function: Function,
    example: Like | None,
    reference: Function | None,
    tolerance: Tolerance,
    props: Iterable[Check] | Check,
    options: Options,
    settings: Checked,
) -> Iterator[tuple[Contract, Options]]:
    """With no example, from annotations. Once the search is over, it prints what that refused.

    `settings` are the `options` with what pytest puts above them.
    """
    name, why = name_of(function), ""
    props = checks_of(props)
    wants_checks = reference is None and not props
    try:
        if example is None:
            inferred = from_annotations(function, reference, settings, wants_checks)
        else:
            inferred = example._infer(function, reference, settings, wants_checks)
    except ExampleFailsError as error:
        why = str(error)
    if example is not None and why:
        _print(name, [("example", f"fails as it stands: {why}")])
        subject = example._subject(function, None)
        once: Options = {"cases": 1, "explain_time": 0}
        yield _as_it_stands(subject, why), {**_device_of(subject), **options, **once}
        return

    subject, signature = inferred.subject, signature_text(inferred)
    values = {node.path: subject.at(node.path) for node in inferred.kept}
    kept = KeptArguments(list(subject.arguments), subject.positional, values)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _leave_unfitting(inferred, guarded(function, kept, None), signature)
    checks = [*inferred.checks.kept, *props]
    # A number of cases would be that of each property, also of those that compile.
    has_own_budget = {"cases", "time"} & settings.keys() or compiles(checks)
    cases = None if has_own_budget else _cases_for(inferred, checks)
    usual: Options = {**_device_of(subject), "cases": cases}
    _print(name, _rows(inferred, signature, cases))
    with tempfile.NamedTemporaryFile("r", errors="replace", prefix="shapefuzz-refusals-") as log:
        tested = guarded(function, kept, log.name, inferred.model, reference)
        wanted = None if reference is None else guarded(reference, kept, log.name)
        try:
            searched = with_usual_bounds(signature, inferred.model)
            contract = function_contract(tested, searched, wanted, tolerance, checks)
            if example is not None and reference is not None:
                contract = _with_example(contract, subject, reference, tolerance)
            yield contract, {**usual, **options}
        finally:
            _print_refusals(name, log.read().splitlines())
