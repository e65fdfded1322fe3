"""The properties that a check of compiled code adds to a search."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from shapefuzz import _core
from shapefuzz._arguments import Arguments
from shapefuzz._checks import COMPILED, EXPORTED, Check, tolerance_of
from shapefuzz._compiled.compiling import Compiling
from shapefuzz._compiled.exporting import Exporting
from shapefuzz._compiled.operators import checking
from shapefuzz._compiled.session import Subject
from shapefuzz._executor import Executor, Function, Target
from shapefuzz._guards import Tracer
from shapefuzz._like.guard import unwrapped

#: A name, a contract of one property, and what one of its cases costs in ordinary ones.
Added = tuple[str, _core.Contract, int]

#: For each backend: the property, the stage that it adds, how many calls of a history may compile,
#: and a case's cost. The earlier stages are far cheaper, and so get more cases. Properties run in
#: the order of their names.
_STAGES = {
    "eager": ("stage1_dynamo", "Dynamo", 8, 60),
    "aot_eager": ("stage2_aot_autograd", "AOTAutograd", 6, 125),
    "inductor": ("stage3_inductor", "Inductor", 4, 200),
}
_OF_THE_BACKEND = ("backend", "mode", "options")


def _of_compiling(signature: str, subject: Subject, check: Check) -> Iterator[Added]:
    backend = check.keywords.get("backend", "inductor")
    shared = {name: one for name, one in check.keywords.items() if name not in _OF_THE_BACKEND}
    stages = []
    for own, (name, stage, most_compiles, cost) in _STAGES.items():
        is_last = own in (backend, "inductor")
        if is_last and own != backend:
            name, stage = "stage3_backend", "the backend"
        keywords = check.keywords if is_last else {**shared, "backend": own}
        start = functools.partial(Compiling, subject, keywords, most_compiles)
        stages.append((f"{COMPILED}: {stage}", start))
        tolerance = tolerance_of(check.rtol, check.atol)
        yield name, _core.histories(signature, stages, tolerance, True, most_compiles), cost
        if is_last:
            break
    start = functools.partial(Compiling, subject, {**shared, "backend": "eager"}, 1 << 16)
    if shared.get("dynamic") is not False and (found := _core.recompiles(signature, start)):
        yield "stage1_recompiles", found, 125


def _of_check(signature: str, subject: Subject, check: Check) -> Iterator[Added]:
    if check.name == COMPILED:
        yield from _of_compiling(signature, subject, check)
    elif check.name == EXPORTED:
        stages = [(EXPORTED, functools.partial(Exporting, subject, check.keywords))]
        tolerance = tolerance_of(check.rtol, check.atol)
        # One program takes every path, or refuses it.
        yield EXPORTED, _core.histories(signature, stages, tolerance, False, 11), 40
    else:
        function = subject.guarded(checking(subject.target.on("cpu", False), check.keywords))
        target = Target(function, subject.arguments.has_gradients)
        tracer = Tracer(signature, prefers_fake_tensors=True)
        execute = Executor(target, subject.arguments, True, False, tracer=tracer)
        yield check.name, _core.given(signature, execute, []), 5


def with_compiled(
    contract: _core.Contract, signature: str, function: Function, checks: list[Check]
) -> _core.Contract:
    """Workers inherit this module's imports, which take seconds."""
    if any(check.name == COMPILED for check in checks):
        import torch._inductor.compile_fx  # noqa: F401
    arguments = Arguments.of(signature).fitted_to(function)
    inner, completed, guarded = unwrapped(function)
    target = Target(inner, arguments.has_gradients)
    subject = Subject(target, arguments, completed, guarded)
    for check in checks:
        for name, single, cost in _of_check(signature, subject, check):
            taken = [one for one, _, _ in contract.outline() if one.startswith(name)]
            contract = contract.with_property(
                f"{name}_{len(taken) + 1}" if taken else name, single, cost
            )
    return contract
