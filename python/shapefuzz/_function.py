"""The property of a function whose arguments a signature or a generator describes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._checks import Check, Tolerance
from shapefuzz._contract import Contract, name_of, require_fit
from shapefuzz._core import Array
from shapefuzz._generated import Trial
from shapefuzz._modules import following_its_inputs, warn_if_training
from shapefuzz._outputs import checked_tensors_in, expect_same_words, tensors_in
from shapefuzz._source import Generator
from shapefuzz._tensors import Staging, plain, to_array
from shapefuzz._verdicts import expect_not_false

Function = Callable[..., object]
Weights = Callable[[int, Sequence[int]], Array]


@dataclass(frozen=True)
class _Executor:
    function: Function
    needs_outputs: bool
    judges_itself: bool = False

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
        if self.judges_itself:
            expect_not_false(result)
        if not wants_outputs:
            return [], []
        outputs = checked_tensors_in(result) if self.needs_outputs else tensors_in(result)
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


def _with_words_compared(function: Function, reference: Function) -> tuple[Function, Function]:
    """The engine compares tensors alone. It calls the reference straight after the function."""
    unanswered: list[object] = []

    def own(*arguments: object) -> object:
        result = function(*arguments)
        unanswered[:] = [None if isinstance(result, torch.Tensor) else result]
        return result

    def other(*arguments: object) -> object:
        result = reference(*arguments)
        if unanswered:
            expect_same_words(unanswered.pop(), result)
        return result

    return own, other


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
    require_fit(function, names)
    if reference is not None:
        require_fit(reference, names)
    needs_outputs = reference is not None or any(one._name != "inputs_unchanged" for one in checks)

    tested = function
    if isinstance(function, torch.nn.Module):
        warn_if_training(function, [check._name for check in checks])
        tested = following_its_inputs(function, inputs)

    def build() -> _core.Contract:
        built = [check._build() for check in checks]
        own = tested
        if reference is not None:
            own, other = _with_words_compared(tested, reference)
            built.insert(0, _core.matches(_Executor(other, needs_outputs), tolerance))
        return _core.given(inputs, _Executor(own, needs_outputs, judges_itself=not built), built)

    return Contract("python", name, build)
