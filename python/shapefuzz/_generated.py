"""Runs and shows what a user's generator made."""

from __future__ import annotations

import copy
import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, cast

import torch

from shapefuzz import _core
from shapefuzz._checks import Check, Tolerance
from shapefuzz._executor import Executor, Target
from shapefuzz._leaves import Leaves
from shapefuzz._outputs import Returned, checked_outputs, tensors_in
from shapefuzz._redraw import Recording, Replay, Samples
from shapefuzz._source import Generator, Source, text_of
from shapefuzz._tensors import DTYPES, is_converted, to_array
from shapefuzz._unseen import completed
from shapefuzz._verdicts import expect_not_false

#: These run the generator again. The others replace the tensors in its value.
_PICK_SAMPLES = ("batch_independent", "equivariant")


class _Row(NamedTuple):
    name: str
    value: object
    requires_grad: bool = False
    in_digest: bool = True


def _names_of(function: Callable[..., object], count: int) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
        names = [one.name for one in parameters if one.kind != one.VAR_POSITIONAL]
    except (TypeError, ValueError):
        names = []
    return [*names, *(f"input{index}" for index in range(len(names), count))][:count]


def _holds_tensor(value: object) -> bool:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(map(_holds_tensor, value))
    return isinstance(value, torch.Tensor)


def _has_lasting_text(value: object) -> bool:
    """A set's order differs from run to run, and a class's `repr` from release to release."""
    if type(value) is dict:
        value = list(value.items())
    if type(value) is list or type(value) is tuple:
        return all(map(_has_lasting_text, value))
    return value is None or type(value) in (bool, int, float, str, bytes)


def _as_arguments(value: object) -> tuple[object, ...]:
    return value if type(value) is tuple else (value,)


def _returned(function: Callable[..., object], arguments: tuple[object, ...]) -> Returned:
    return checked_outputs(completed(function(*arguments))).returned()


class Trial:
    """A generated input, bound to its function. A tuple is that many arguments."""

    def __init__(
        self,
        draws: _core.Draws,
        generate: Generator,
        target: Target,
        reference: Target | None,
        tolerance: Tolerance,
        checks: list[Check],
    ) -> None:
        self._draws = draws
        self._recording = Recording(draws)
        is_recorded = reference is not None or bool(checks)
        if is_recorded:
            draws.keep_values()
        self._source = Source(cast(_core.Draws, self._recording) if is_recorded else draws)
        self._generate = generate
        self._arguments = _as_arguments(generate(self._source))
        self._target = target
        self._reference = reference
        self._tolerance = tolerance
        self._checks = checks

    def run(self) -> None:
        # Under simt it may run again, with another configuration of an autotuner.
        is_repeated = _core.device_name() == "simt" and "triton" in sys.modules
        own = (
            self._copied() if is_repeated or (self._checks and self._reference) else self._arguments
        )
        if self._reference is not None and not self._recording.root:
            # With no draws to vary, only its tensors can show what rounding does.
            self._check_leaves([], self._reference)
        elif self._reference is not None:
            self._compare(own, self._reference)
        elif not self._checks:
            expect_not_false(completed(self._target.as_given()(*own)))
        if others := [check for check in self._checks if check.name not in _PICK_SAMPLES]:
            self._check_leaves(others)
        for check in self._checks:
            if check.name in _PICK_SAMPLES:
                self._check_samples(check)

    def _copied(self) -> tuple[object, ...]:
        return copy.deepcopy(self._arguments)

    def _compare(self, own: tuple[object, ...], reference: Target) -> None:
        copies = self._copied()
        given = [one for one in self._arguments if _holds_tensor(one)]
        dtypes = {DTYPES.index(one.dtype) for one in tensors_in(given) if not is_converted(one)}
        sides = [
            (functools.partial(self._redrawn, function), _returned(function, arguments))
            for function, arguments in (
                (self._target.as_given(), own),
                (reference.as_given(), copies),
            )
        ]
        _core.expect_match(self._draws, sides[0], sides[1], list(dtypes), self._tolerance)

    def _regenerated(
        self, values: list[object], samples: Samples | None = None
    ) -> tuple[object, ...]:
        replay = Replay(self._recording.root, values, samples)
        value = self._generate(Source(cast(_core.Draws, replay)))
        replay.finish()
        return _as_arguments(value)

    def _redrawn(self, function: Callable[..., object], values: list[object], *_: Any) -> Returned:
        return _returned(function, self._regenerated(values))

    def _check_leaves(self, checks: list[Check], reference: Target | None = None) -> None:
        leaves = Leaves(self._names(), self._arguments)
        needs_outputs = bool(reference) or any(_core.needs_outputs(check.name) for check in checks)
        dims = [(name, size) for name, (size, _, _) in self._recording.sizes().items()]
        execute = Executor(self._target, leaves, leaves.has_float64, needs_outputs)
        built = [check._build() for check in checks]
        if reference is not None:
            wanted = dataclasses.replace(execute, target=reference)
            built.append(_core.Check("matches", "", self._tolerance, wanted))
        _core.check_leaves(leaves.arrays(), dims, execute, built)

    def _check_samples(self, check: Check) -> None:
        sizes = self._recording.sizes()
        if check.text not in sizes or not check.text.isidentifier() or sizes[check.text][1] < 0:
            known = ", ".join(sizes) or "none"
            _core.note_unchecked(
                check.name,
                f'the generator draws no dim or list "{check.text}" outside a group, but: {known}',
            )
            return
        samples = Samples(check.text, sizes[check.text][0], [], {})

        def execute(values: list[Any], *_: Any) -> Returned:
            arguments = self._regenerated(values[1:], dataclasses.replace(samples, kept=values[0]))
            return _returned(self._target.as_given(), arguments)

        _core.check_samples(self._draws, check.text, sizes[check.text], execute, check._build())

    def _names(self) -> list[str]:
        return _names_of(self._target.as_given(), len(self._arguments))

    def rows(self) -> list[_Row]:
        return [
            row
            for pair in zip(self._names(), self._arguments, strict=True)
            for row in self._rows(*pair)
        ]

    def _rows(self, name: str, value: object) -> Iterator[_Row]:
        if isinstance(value, torch.Tensor):
            drawn = self._source._arrays.get(id(value))
            array = drawn[1] if drawn else to_array(value)
            yield _Row(name, (array,) if value.is_complex() else array, value.requires_grad)
        elif isinstance(value, Mapping) and _holds_tensor(value):
            for key, element in value.items():
                yield from self._rows(f"{name}[{key!r}]", element)
        elif isinstance(value, list | tuple) and _holds_tensor(value):
            for position, element in enumerate(value):
                yield from self._rows(f"{name}[{position}]", element)
        elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
            yield _Row(name, value)
        else:
            yield _Row(name, text_of(value), in_digest=_has_lasting_text(value))
