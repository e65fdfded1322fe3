"""The property of a function whose arguments a signature or a generator describes."""

from __future__ import annotations

import copy
import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._checks import NO_INDEX_OVERFLOW, Check, Tolerance
from shapefuzz._contract import Contract, name_of, require_fit
from shapefuzz._core import Array
from shapefuzz._generated import Trial
from shapefuzz._index_overflow import SparseExecutor
from shapefuzz._outputs import Outputs, Returned, checked_outputs, tensors_in
from shapefuzz._source import Generator
from shapefuzz._tensors import Staging, name_for_reports, plain, to_array
from shapefuzz._unseen import completed
from shapefuzz._verdicts import expect_not_false

Function = Callable[..., object]
#: Gives the gradient that comes into an output, from its position and its values.
Incoming = Callable[[int, Array], Array]
_DEPEND_ON_TRAINING = (torch.nn.modules.batchnorm._BatchNorm, torch.nn.modules.dropout._DropoutNd)


@dataclass(frozen=True)
class _Executor:
    function: Function
    names: list[str]
    needs_outputs: bool
    judges_itself: bool = False

    def __call__(
        self,
        values: list[Any],
        require_grad: list[int],
        wants_outputs: bool,
        incoming: Incoming | None,
    ) -> Returned:
        staging = Staging()
        leaves: list[torch.Tensor] = []
        for position, value in enumerate(values):
            first = len(leaves)
            if type(value) is Array:
                values[position] = tensor = staging.tensor(value)
                leaves.append(tensor)
                name_for_reports(self.names[position], tensor)
            elif type(value) is list:
                values[position] = [staging.tensor(element) for element in value]
                leaves += values[position]
                for index, tensor in enumerate(values[position]):
                    name_for_reports(f"{self.names[position]}[{index}]", tensor)
            if position in require_grad:
                for leaf in leaves[first:]:
                    leaf.requires_grad_()
        result = self.function(*values)
        if result is not None and not isinstance(result, torch.Tensor):
            result = completed(result)
        staging.write_back()
        if self.judges_itself:
            expect_not_false(result)
        if not wants_outputs:
            return [], "", [], []
        if isinstance(result, torch.Tensor) and incoming is None:
            return [to_array(result)], "", [], []
        outputs = checked_outputs(result) if self.needs_outputs else Outputs(result)
        arrays, structure, numbers, _ = outputs.returned()
        if incoming is None:
            return arrays, structure, numbers, []
        _run_backward([plain(output) for output in outputs.tensors], arrays, incoming, staging)
        gradients = [to_array(leaf.grad) if leaf.is_leaf else None for leaf in leaves]
        return arrays, structure, numbers, gradients


def _run_backward(
    outputs: list[torch.Tensor], arrays: list[Array | None], incoming: Incoming, staging: Staging
) -> None:
    roots = []
    for index, (output, array) in enumerate(zip(outputs, arrays, strict=True)):
        if output.requires_grad and array is not None:
            gradient = staging.tensor(incoming(index, array)).to(output.device)
            # By a hook: given a gradient, `backward` imports for seconds in each new worker.
            copy = output.clone()
            copy.register_hook(lambda _, gradient=gradient: gradient)
            roots.append(copy.sum())
    if roots:
        torch.autograd.backward(roots)


def _warn_if_training(module: torch.nn.Module, checks: list[str]) -> None:
    layers = [
        one for one in module.modules() if one.training and isinstance(one, _DEPEND_ON_TRAINING)
    ]
    if layers and {"batch_independent", "repeatable", "layout_independent"} & set(checks):
        warnings.warn(
            f"its {type(layers[0]).__name__} is in training mode; is .eval() missing?", stacklevel=5
        )


def _following_its_inputs(module: torch.nn.Module, signature: str) -> Callable[..., object]:
    """Where a check passes float64 or changes the device, a copy of the module goes along."""
    asks_for_float64 = re.search(r"\b(f64|float64|double)\b", signature, re.IGNORECASE) is not None
    copies: dict[tuple[str, bool], torch.nn.Module] = {}

    def call(*arguments: object) -> object:
        tensors = tensors_in([one for one in arguments if isinstance(one, torch.Tensor | list)])
        device = tensors[0].device.type if tensors else "cpu"
        is_double = not asks_for_float64 and any(one.dtype == torch.float64 for one in tensors)
        if not is_double and all(one.device.type == device for one in module.parameters()):
            return module(*arguments)
        if (device, is_double) not in copies:
            moved = copy.deepcopy(module).to(device)
            copies[device, is_double] = moved.double() if is_double else moved
        return copies[device, is_double](*arguments)

    return call


def _in_callers_mode(function: Function) -> Function:
    """Each case starts with gradients on, whatever the last one left."""
    return function if torch.is_grad_enabled() else torch.no_grad()(function)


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
        called, wanted = (
            _in_callers_mode(function),
            None if reference is None else _in_callers_mode(reference),
        )
        return Contract(
            "python",
            name,
            lambda: _core.generated(lambda draws: Trial(draws, inputs, called, wanted, tolerance)),
        )
    if not isinstance(inputs, str):
        raise TypeError(
            f'expected a signature such as "x: f32[B,C]" or a generator; got {inputs!r}'
        )

    names = _core.parameter_names(inputs)
    require_fit(function, names)
    if reference is not None:
        require_fit(reference, names)
    finds_overflow = any(check.name == NO_INDEX_OVERFLOW for check in checks)
    checks = [check for check in checks if check.name != NO_INDEX_OVERFLOW]
    needs_outputs = reference is not None or any(_core.needs_outputs(one.name) for one in checks)

    tested = function
    if isinstance(function, torch.nn.Module):
        _warn_if_training(function, [check.name for check in checks])
        tested = _following_its_inputs(function, inputs)
    expected = reference
    if isinstance(reference, torch.nn.Module):
        expected = _following_its_inputs(reference, inputs)
    # A signature that asks for gradients gets them.
    if not re.search(r"\bgrad\b(?!\s*:)", inputs):
        tested = _in_callers_mode(tested)
        expected = None if expected is None else _in_callers_mode(expected)

    def build() -> _core.Contract:
        built = [check._build() for check in checks]
        if expected is not None:
            built.insert(
                0, _core.Check("matches", "", tolerance, _Executor(expected, names, needs_outputs))
            )
        usual = _core.given(inputs, _Executor(tested, names, needs_outputs, judges_itself=not built), built)
        if not finds_overflow:
            return usual
        sparse = SparseExecutor(tested, names)
        return _core.with_index_overflow(usual if built else None, inputs, sparse)

    return Contract("python", name, build)
