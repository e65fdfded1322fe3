"""Confirms a finding with plain torch, on the inputs that its reproducer builds."""

import contextlib
import copy
import io
import re
from collections.abc import Mapping

import torch


def _tensors(value) -> list[torch.Tensor]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [tensor for one in value for tensor in _tensors(one)]
    return [value] if isinstance(value, torch.Tensor) else []


def _mapped(value, change):
    if isinstance(value, dict):
        return {key: _mapped(one, change) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_mapped(one, change) for one in value)
    return change(value) if isinstance(value, torch.Tensor) else value


def _differ(got, want) -> bool:
    """By more than `torch.testing.assert_close` allows."""
    try:
        torch.testing.assert_close(
            got, [b.to(a.dtype) for a, b in zip(got, want, strict=True)], equal_nan=True
        )
    except AssertionError:
        return True
    return False


class _Case:
    def __init__(self, function, inferred, finding) -> None:
        made: dict = {}
        with contextlib.redirect_stdout(io.StringIO()):
            exec(finding.repro, made)
        self._subject, self.model, self.function = inferred.subject, inferred.model, function
        self.checks = {check.name: check.text for check in inferred.checks.kept}
        given = inferred.subject.arguments
        self.arguments = {name: made.get(name, made.get(f"{name}_", given[name])) for name in given}

    def results(self, arguments=None, function=None) -> list[torch.Tensor]:
        return _tensors(self._subject.call(arguments or self.arguments, function or self.function))

    def selected(self, dim: str, index) -> dict:
        arguments = dict(self.arguments)
        for slot in self.model.slots_of(self.model.dims[dim]):
            (name,) = slot.path
            arguments[name] = arguments[name][(slice(None),) * slot.axis + (index,)]
        return arguments


def _in_float64(case: _Case) -> bool:
    is_module = isinstance(case.function, torch.nn.Module)
    function = copy.deepcopy(case.function).double() if is_module else case.function
    wide = _mapped(case.arguments, lambda one: one.double() if one.is_floating_point() else one)
    return _differ(case.results(), case.results(wide, function))


def _alone(case: _Case, size: int) -> bool:
    dim, whole = case.checks["batch_independent"], case.results()
    for index in range(size):
        alone = case.results(case.selected(dim, slice(index, index + 1)))
        pairs = [
            (a[index : index + 1], b)
            for a, b in zip(whole, alone, strict=True)
            if a.shape != b.shape
        ]
        if _differ(*map(list, zip(*pairs, strict=True))):
            return True
    return False


def _reordered(case: _Case, size: int) -> bool:
    whole = case.results()
    for order in ([1, 0, *range(2, size)], [*range(1, size), 0]):
        got = case.results(case.selected(case.checks["equivariant"], order))
        readings = [
            [one]
            + [
                one.index_select(axis, torch.tensor(order))
                for axis in range(one.ndim)
                if one.shape[axis] == size
            ]
            for one in whole
        ]
        if any(all(_differ([a], [b]) for b in some) for a, some in zip(got, readings, strict=True)):
            return True
    return False


def is_confirmed(function, inferred, finding) -> bool:
    if inferred is None:
        return False
    case, label = _Case(function, inferred, finding), re.split("[: ]", finding.cause)[0]
    try:
        results = case.results()
    except Exception as error:
        return type(error).__name__ == finding.cause
    if label == "finite":
        return not all(one.isfinite().all() for one in results)
    if label == "close_to_float64":
        return _in_float64(case)
    if label == "layout_independent":
        return _differ(results, case.results(_mapped(case.arguments, torch.Tensor.contiguous)))
    if label in ("batch_independent", "equivariant"):
        size = finding.dims[case.checks[label]]
        return _alone(case, size) if label == "batch_independent" else _reordered(case, size)
    if label == "returns":
        shapes = [f"[{axes}]" for axes in re.findall(r"\[(.*?)\]", case.checks[label])]
        return [list(one.shape) for one in results] != [
            eval(one, dict(finding.dims)) for one in shapes
        ]
    return False
