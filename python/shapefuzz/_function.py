"""The property of a function whose arguments a signature or a generator describes."""

from __future__ import annotations

import warnings
from collections.abc import Iterable

import torch

from shapefuzz import _core
from shapefuzz._arguments import Arguments
from shapefuzz._checks import (
    NO_INDEX_OVERFLOW,
    OF_COMPILED_CODE,
    WITH_OWN_CASES,
    Check,
    Tolerance,
    compiles,
)
from shapefuzz._contract import Contract, name_of
from shapefuzz._executor import Executor, Target
from shapefuzz._executor import Function as Function
from shapefuzz._generated import Trial
from shapefuzz._guards import Tracer
from shapefuzz._index_overflow import SparseExecutor
from shapefuzz._options import Options
from shapefuzz._source import Generator
from shapefuzz._watching import Role

_DEPEND_ON_TRAINING = (torch.nn.modules.batchnorm._BatchNorm, torch.nn.modules.dropout._DropoutNd)
_SPOILT_BY_TRAINING = {
    "batch_independent",
    "equivariant",
    "layout_independent",
    "padding_independent",
    "repeatable",
}


def _warn_if_training(module: torch.nn.Module, checks: list[str]) -> None:
    layers = [
        one for one in module.modules() if one.training and isinstance(one, _DEPEND_ON_TRAINING)
    ]
    if layers and _SPOILT_BY_TRAINING & set(checks):
        warnings.warn(
            f"its {type(layers[0]).__name__} is in training mode; is .eval() missing?", stacklevel=5
        )


def checks_of(props: Iterable[Check] | Check) -> list[Check]:
    checks = list(props) if isinstance(props, Iterable) else [props]
    for check in checks:
        if not isinstance(check, Check):
            raise TypeError(
                f"props takes checks such as sf.finite(), with the brackets; got {check!r}"
            )
    return checks


def with_defaults_for(checks: list[Check], options: Options) -> Options:
    """Each later stage of compiled code would find a fault again, and at a higher cost."""
    return {"fail_fast": True, "explain_time": 0, **options} if compiles(checks) else options


def _with_precision_of_weights(function: Function, signature: str, checks: list[Check]) -> str:
    """A model of tokens has no argument to widen, so a hidden one stands for its weights."""
    dtypes = {dtype for leaf in Arguments.of(signature).leaves for dtype in leaf.dtypes}
    if not isinstance(function, torch.nn.Module) or dtypes & {
        "f16",
        "bf16",
        "f32",
        "f64",
        "c64",
        "c128",
    }:
        return signature
    weights = [one.dtype for one in function.parameters() if one.is_floating_point()]
    if not weights or all(check.name != "close_to_float64" for check in checks):
        return signature
    coarsest = max(weights, key=lambda dtype: torch.finfo(dtype).eps)
    return f"let _weights: {coarsest}[] in 1..1 contiguous;\n{signature}"


def _generator_contract(
    function: Function,
    generate: Generator,
    reference: Function | None,
    tolerance: Tolerance,
    checks: list[Check],
) -> Contract:
    for check in checks:
        if check.name in (*WITH_OWN_CASES, "padding_independent"):
            raise TypeError(f"{check.name} needs a signature, to know how the arguments may vary")
    needs_gradients = any(check.name == "gradients_match" for check in checks)
    tested = Target(function, needs_gradients)
    expected = None if reference is None else Target(reference, needs_gradients, "want")

    def trial(draws: _core.Draws) -> Trial:
        return Trial(draws, generate, tested, expected, tolerance, checks)

    def build() -> _core.Contract:
        return _core.generated(trial, [] if expected else [check._build() for check in checks])

    return Contract("python", name_of(function), build)


def function_contract(
    function: Function,
    inputs: str | Generator,
    reference: Function | None,
    tolerance: Tolerance,
    props: Iterable[Check] | Check,
) -> Contract:
    name = name_of(function)
    checks = checks_of(props)
    if tolerance is not None and reference is None:
        raise TypeError("rtol and atol go with ref=; a check in props takes its own")
    if isinstance(function, torch.nn.Module):
        _warn_if_training(function, [check.name for check in checks])
    if callable(inputs):
        return _generator_contract(function, inputs, reference, tolerance, checks)
    if not isinstance(inputs, str):
        raise TypeError(
            f'expected a signature such as "x: f32[B,C]" or a generator; got {inputs!r}'
        )

    signature = _with_precision_of_weights(function, inputs, checks)
    arguments = Arguments.of(signature)
    finds_overflow = any(check.name == NO_INDEX_OVERFLOW for check in checks)
    of_compiled = [check for check in checks if check.name in OF_COMPILED_CODE]
    checks = [check for check in checks if check.name not in WITH_OWN_CASES]

    def executor(called: Function, role: Role) -> Executor:
        return Executor(
            Target(called, arguments.has_gradients, role),
            arguments.fitted_to(called),
            takes_float64=arguments.has_float64,
            needs_outputs=reference is not None
            or any(_core.needs_outputs(one.name) for one in checks),
            judges_itself=reference is None and not checks and not of_compiled,
            tracer=Tracer(signature),
        )

    tested = executor(function, "got")
    expected = None if reference is None else executor(reference, "want")

    def build() -> _core.Contract:
        built = [check._build() for check in checks]
        if expected is not None:
            built.insert(0, _core.Check("matches", "", tolerance, expected))
        usual = _core.given(signature, tested, built)
        if finds_overflow:
            others = usual if built or of_compiled else None
            usual = _core.with_index_overflow(others, signature, SparseExecutor(tested))
        if not of_compiled:
            return usual
        # Here, since it imports torch's compiler.
        from shapefuzz._compiled.properties import with_compiled

        return with_compiled(usual, signature, function, of_compiled)

    return Contract("python", name, build)
