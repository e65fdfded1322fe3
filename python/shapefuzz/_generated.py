"""Runs and shows what a user's generator made."""

from __future__ import annotations

import copy
import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, cast

import torch

from shapefuzz import _core
from shapefuzz._checks import Tolerance
from shapefuzz._outputs import Returned, checked_outputs, tensors_in
from shapefuzz._redraw import Recording, Replay
from shapefuzz._source import Generator, Source, text_of
from shapefuzz._tensors import DTYPES, to_array
from shapefuzz._unseen import completed
from shapefuzz._verdicts import expect_not_false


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
        function: Callable[..., object],
        reference: Callable[..., object] | None,
        tolerance: Tolerance,
    ) -> None:
        self._draws = draws
        self._recording = Recording(draws)
        if reference is not None:
            draws.keep_values()
        self._source = Source(draws if reference is None else cast(_core.Draws, self._recording))
        self._generate = generate
        self._arguments = _as_arguments(generate(self._source))
        self._function = function
        self._reference = reference
        self._tolerance = tolerance

    def run(self) -> None:
        # Under simt it may run again, with another configuration of an autotuner.
        is_repeated = _core.device_name() == "simt" and "triton" in sys.modules
        own = copy.deepcopy(self._arguments) if is_repeated else self._arguments
        if self._reference is None:
            expect_not_false(completed(self._function(*own)))
            return
        copies = copy.deepcopy(self._arguments)
        given = [one for one in self._arguments if _holds_tensor(one)]
        dtypes = {DTYPES.index(one.dtype) for one in tensors_in(given) if one.dtype in DTYPES}
        sides = [
            (functools.partial(self._redrawn, function), _returned(function, arguments))
            for function, arguments in (
                (self._function, own),
                (self._reference, copies),
            )
        ]
        _core.expect_match(self._draws, sides[0], sides[1], list(dtypes), self._tolerance)

    def _redrawn(self, function: Callable[..., object], values: list[object], *_: Any) -> Returned:
        draws = cast(_core.Draws, Replay(self._recording.answers, values))
        return _returned(function, _as_arguments(self._generate(Source(draws))))

    def rows(self) -> list[_Row]:
        names = _names_of(self._function, len(self._arguments))
        return [
            row for pair in zip(names, self._arguments, strict=True) for row in self._rows(*pair)
        ]

    def _rows(self, name: str, value: object) -> Iterator[_Row]:
        if isinstance(value, torch.Tensor):
            drawn = self._source._arrays.get(id(value))
            yield _Row(name, drawn[1] if drawn else to_array(value), value.requires_grad)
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
