"""`find` and `check`."""

from __future__ import annotations

import contextlib
import functools
import json
import random
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any

import torch

from shapefuzz import _core, _frames, _raised, _simt, _spawn, _test_context
from shapefuzz._checks import Check, tolerance_of
from shapefuzz._contract import Contract
from shapefuzz._forks import ForkGuard, SpoiltByForkError, has_started_cuda
from shapefuzz._function import Function, checks_of, function_contract, with_defaults_for
from shapefuzz._like.annotations import is_annotated
from shapefuzz._like.example import Like
from shapefuzz._like.plan import planned
from shapefuzz._options import OUT, Checked, Options, checked
from shapefuzz._results import Failure, Finding, Result
from shapefuzz._source import Generator
from shapefuzz._worker import Worker

if TYPE_CHECKING:
    from typing_extensions import Unpack

__tracebackhide__ = True

LiveTracebacks = dict[str, TracebackType | None]


@contextlib.contextmanager
def _borrowing_this_process(live: LiveTracebacks) -> Iterator[None]:
    """Gives back the random generators and the gradient mode, which every case resets."""
    numpy_random = sys.modules.get("numpy.random")
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        if torch.cuda.is_initialized():
            undo.callback(torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all())
        undo.callback(torch._C._set_grad_enabled, torch.is_grad_enabled())
        if numpy_random is not None:
            undo.callback(numpy_random.set_state, numpy_random.get_state())
        undo.callback(setattr, _raised, "live_tracebacks", _raised.live_tracebacks)
        _raised.live_tracebacks = live
        yield


def search(
    property_id: str, contract: Contract, options: Checked, live: LiveTracebacks
) -> list[dict[str, Any]]:
    contracts = [(property_id, contract._build())]
    isolate = options.get("isolate", True)
    job = {"corpus": [], "out": "", **options}
    job.update(in_process=not isolate, is_a_selection=contract._is_a_selection)
    if not isolate:
        with _borrowing_this_process(live), contextlib.closing(Worker(in_process=True)) as worker:
            return _core.search(contracts, worker, job)
    if isolate != "spawn" and (options.get("device") != "simt" or _simt.is_active()):
        with contextlib.suppress(SpoiltByForkError):
            guard = ForkGuard() if has_started_cuda() else None
            return _core.search(contracts, Worker(guard=guard), job)
    return _spawn.search(property_id, contract, job)


def _skip_reason(properties: list[dict[str, Any]]) -> str | None:
    """That of a property whose every case called `pytest.skip`, unless another has a finding."""
    if any(one["status"] == "fail" for one in properties):
        return None
    return next((one["reason"] for one in properties if one["status"] == "skip"), None)


def _notes_of(properties: list[dict[str, Any]]) -> list[str]:
    return [note for one in properties for note in one["warnings"]]


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


def _issue_for(property_id: str, fields: dict[str, Any], contract: Contract, job: Checked) -> str:
    # Here, since few searches need it.
    from shapefuzz._issue import reproduce

    def run_again() -> None:
        name = property_id.rpartition("/")[2]
        names = contract.properties
        own = contract.only(name if name in names else "") if len(names) > 1 else contract
        kept = {"format": 1, "property": property_id, "case": fields["case"]}
        with tempfile.TemporaryDirectory() as corpus:
            Path(corpus, "case.json").write_text(json.dumps(kept))
            options = {name: job[name] for name in ("device", "timeout", "memory") if name in job}
            options.update(corpus=[corpus], cases=1, fail_fast=True, explain_time=0)
            options.update(isolate=job.get("isolate") or True)
            with contextlib.suppress(RuntimeError):
                search(property_id, own, options, {})

    return _core.issue_text(fields["issue"], reproduce(property_id, fields, run_again))


def _result_of(properties: list[dict[str, Any]], contract: Contract, options: Checked) -> Result:
    findings: dict[bool, list[Finding]] = {False: [], True: []}
    for one in properties:
        for fields in one["findings"]:
            write_issue = functools.partial(_issue_for, one["id"], dict(fields), contract, options)
            is_known, trace, _ = (fields.pop(name) for name in ("known", "trace", "issue"))
            findings[is_known].append(Finding(property=one["id"], _trace=trace, **fields))
            vars(findings[is_known][-1])["_write_issue"] = write_issue
    return Result(
        cases=sum(one["cases"] for one in properties),
        discarded=sum(one["discarded"] for one in properties),
        seconds=sum(one["seconds"] for one in properties),
        findings=findings[False],
        known=findings[True],
        very_large={one["id"]: one["very_large"] for one in properties if one["very_large"]},
    )


def _planned(
    target: Function | Contract,
    inputs: str | Like | Generator | None,
    ref: Function | None,
    rtol: float | None,
    atol: float | None,
    props: Iterable[Check],
    options: Options,
    settings: Checked,
) -> contextlib.AbstractContextManager[tuple[Contract, Options]]:
    """What to search, and with which options."""
    if isinstance(target, Contract):
        if props or any(given is not None for given in (inputs, ref, rtol, atol)):
            raise TypeError(
                "a contract brings its own inputs and checks; pass only options with it"
            )
        return contextlib.nullcontext((target, options))
    if inputs is None and not is_annotated(target):
        raise TypeError(
            'a function needs a signature, such as "x: f32[B,C]", or a generator, an example in '
            "sf.like(...), or jaxtyping's annotations"
        )
    tolerance, props = tolerance_of(rtol, atol), checks_of(props)
    options = with_defaults_for(props, options)
    if inputs is None or isinstance(inputs, Like):
        return planned(target, inputs, ref, tolerance, props, options, settings)
    return contextlib.nullcontext(
        (function_contract(target, inputs, ref, tolerance, props), options)
    )


def find(
    target: Function | Contract,
    inputs: str | Like | Generator | None = None,
    /,
    *,
    ref: Function | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    props: Iterable[Check] = (),
    **options: Unpack[Options],
) -> Result:
    """Searches a function or a contract. Returns what it finds.

    A function's inputs come from a signature, a generator, an example in `like`, or with none of
    them from its jaxtyping annotations.

    A function fails by raising, crashing or hanging, by differing from `ref`, or by failing a check
    in `props`; with neither, also by returning False. Raises RuntimeError if there is no verdict,
    as when every case was discarded.
    """
    settings = checked(options)
    with _planned(target, inputs, ref, rtol, atol, props, options, settings) as (contract, own):
        property_id = f"{contract.domain}/{contract.name}/holds"
        properties = search(property_id, contract, checked(own), {})
    if reason := _skip_reason(properties):
        raise RuntimeError(f"{property_id}: no case was accepted: each was skipped ({reason})")
    _warn(_notes_of(properties))
    return _result_of(properties, contract, checked(own))


def check(
    target: Function | Contract,
    inputs: str | Like | Generator | None = None,
    /,
    *,
    ref: Function | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    props: Iterable[Check] = (),
    **options: Unpack[Options],
) -> None:
    """As `find`, but raises `Failure`, and saves each finding to run it first the next time."""
    settings = _test_context.with_context(checked(options))
    with _planned(target, inputs, ref, rtol, atol, props, options, settings) as (contract, own):
        expect_nothing(contract, f"{contract.domain}/{contract.name}", own)


def expect_nothing(contract: Contract, prefix: str, options: Options) -> None:
    """The properties are filed under `prefix`, unless a test is running."""
    prefix = _test_context.next_prefix() or prefix
    if _test_context.on_search and _test_context.on_search(prefix, contract, checked(options)):
        return
    in_context = _test_context.with_context(checked(options))
    live: LiveTracebacks = {}
    try:
        properties = search(f"{prefix}/holds", contract, in_context, live)
    finally:
        _keep_out_of_git(Path(in_context["out"]))
    if reason := _skip_reason(properties):
        sys.modules["pytest"].skip(reason)
    result, notes = _result_of(properties, contract, in_context), _notes_of(properties)
    _test_context.note_known([finding.fingerprint for finding in result.known])
    for property_id, lines in result.very_large.items():
        print(f"very large cases of {property_id}", *lines, sep="\n  ", flush=True)
    findings = result.findings
    if not findings:
        _warn(notes)
        return
    first = findings[0]
    if all(finding.cause == "XFailed" for finding in findings) and "pytest" in sys.modules:
        sys.modules["pytest"].xfail(first.message)
    frames, _ = _frames.split(_frames.from_text(first._trace))
    traceback = live.get(first._trace) or _frames.as_traceback(frames)
    summary = first.message.partition("\n")[0] or first.cause
    # Under -W error, a warning would take the failure's place.
    message = "\n\n".join([summary, *map(str, findings), *notes])
    raise Failure(message, findings).with_traceback(traceback)


def _keep_out_of_git(out: Path) -> None:
    if out.name == OUT and out.is_dir() and not (out / ".gitignore").exists():
        with contextlib.suppress(OSError):
            (out / ".gitignore").write_text("*\n")
