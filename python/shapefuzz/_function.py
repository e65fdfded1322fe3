"""The property of a function whose arguments a signature or a generator describes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._checks import Check, Tolerance
from shapefuzz._contract import Contract, name_of
from shapefuzz._core import Array
from shapefuzz._outputs import tensors_in
from shapefuzz._source import Generator, Trial
from shapefuzz._tensors import Staging, plain, to_array

Function = Callable[..., object]
Weights = Callable[[int, Sequence[int]], Array]


@dataclass(frozen=True)
class _Executor:
    function: Function
    needs_outputs: bool

    def __call__(
        self,
        values: list[Any],
        require_grad: list[int],
        wants_outputs: bool,
        weights: Weights | None,
    ) -> tuple[list[Array | None], list[Array | None]]:
        staging = Staging()
        leaves: list[torch.Tensor] = []
        for position, value in enumerate(values):
            first = len(leaves)
            if type(value) is Array:
                values[position] = tensor = staging.tensor(value)
                leaves.append(tensor)
            elif type(value) is list:
                values[position] = [staging.tensor(element) for element in value]
                leaves += values[position]
            if position in require_grad:
                for leaf in leaves[first:]:
                    leaf.requires_grad_()
        result = self.function(*values)
        staging.write_back()
        if not wants_outputs:
            return [], []
        outputs = list(tensors_in(result))
        if self.needs_outputs and not outputs and not isinstance(result, list | tuple):
            _core.fail(
                "result", f"got a {type(result).__name__}; the checks need tensors or numbers"
            )
        arrays = [to_array(output) for output in outputs]
        if weights is None:
            return arrays, []
        _run_backward([plain(output) for output in outputs], weights, staging)
        return arrays, [to_array(leaf.grad) if leaf.is_leaf else None for leaf in leaves]


def _run_backward(outputs: list[torch.Tensor], weights: Weights, staging: Staging) -> None:
    terms = [
        (
            output * staging.tensor(weights(index, output.shape)).to(output.device, output.dtype)
        ).sum()
        for index, output in enumerate(outputs)
        if output.requires_grad
    ]
    if terms:
        torch.autograd.backward(terms)


def _require_fit(function: Function, names: list[str], who: str) -> None:
    try:
        parameters = inspect.signature(function)
    except (TypeError, ValueError):
        return  # Torch's own functions do not say what they take.
    try:
        parameters.bind(*names)
    except TypeError as error:
        given = ", ".join(names)
        raise TypeError(
            f"{who}{parameters} cannot take the signature's ({given}): {error}"
        ) from None


def _checks_of(props: Iterable[Check] | Check) -> list[Check]:
    checks = list(props) if isinstance(props, Iterable) else [props]
    for check in checks:
        if not isinstance(check, Check):
            raise TypeError(
                f"props takes checks such as sf.finite(), with the brackets; got {check!r}"
            )
    return checks


def function_contract(
    function: Function,
    inputs: str | Generator,
    reference: Function | None,
    tolerance: Tolerance,
    props: Iterable[Check] | Check,
) -> Contract:
    name = name_of(function)
    checks = _checks_of(props)
    if tolerance is not None and reference is None:
        raise TypeError("rtol and atol go with ref=; a check in props takes its own")
    if callable(inputs):
        if checks:
            raise TypeError("props need a signature, to know how the arguments may vary")
        return Contract(
            "python",
            name,
            lambda: _core.generated(
                lambda draws: Trial(draws, inputs, function, reference, tolerance)
            ),
        )
    if not isinstance(inputs, str):
        raise TypeError(
            f'expected a signature such as "x: f32[B,C]" or a generator; got {inputs!r}'
        )

    names = _core.parameter_names(inputs)
    _require_fit(function, names, name)
    if reference is not None:
        _require_fit(reference, names, name_of(reference))
    needs_outputs = reference is not None or any(one.name != "inputs_unchanged" for one in checks)

    def build() -> _core.Contract:
        built = [check._build() for check in checks]
        if reference is not None:
            built.insert(0, _core.matches(_Executor(reference, needs_outputs), tolerance))
        return _core.given(inputs, _Executor(function, needs_outputs), built)

    return Contract("python", name, build)
