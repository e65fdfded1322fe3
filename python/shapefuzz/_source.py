"""Generators of your own, where a signature is not enough."""

from __future__ import annotations

import builtins
import copy
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

import torch

from shapefuzz import _core
from shapefuzz._checks import Tolerance
from shapefuzz._core import Array
from shapefuzz._outputs import checked_tensors_in, expect_same_words
from shapefuzz._tensors import Staging, to_array

T = TypeVar("T")
_Row = tuple[str, object, bool]


class Source:
    """What a generator draws from. docs/generators.md is the guide.

    A generator must take all its variety from draws: then its cases replay and shrink. Names are
    unique within a group, and bounds are inclusive.
    """

    def __init__(self, draws: _core.Draws) -> None:
        self._draws = draws
        self._arrays: dict[int, tuple[torch.Tensor, Array]] = {}

    def dim(self, name: str, lo: int = 1, hi: int = 4096) -> int:
        """The size of an axis: mostly small, and often on an edge."""
        return self._draws.dim(name, lo, hi)

    def integer(self, name: str, lo: int, hi: int) -> int:
        return self._draws.integer(name, lo, hi)

    def real(self, name: str, lo: float, hi: float) -> float:
        return self._draws.real(name, lo, hi)

    def flag(self, name: str) -> bool:
        return self._draws.flag(name)

    def choice(self, name: str, options: Sequence[T]) -> T:
        """One of `options`, stored by its name. The first is the simplest."""
        labels = [getattr(option, "__name__", None) or _text_of(option, str) for option in options]
        if len(set(labels)) < len(labels):
            labels = [f"{label}#{position}" for position, label in enumerate(labels)]
        return options[self._draws.choice(name, labels)]

    def earlier(self, name: str) -> int:
        """The index of an earlier element of the list being drawn; -1 in its first element."""
        return self._draws.earlier(name)

    def index(self, name: str, of: str, count: int) -> int:
        """The index of one of the first `count` elements of the list called `of`."""
        return self._draws.index(name, of, count)

    def permutation(self, name: str, count: int) -> builtins.list[int]:
        return list(self._draws.permutation(name, count))

    def shape(
        self, name: str, min_rank: int, max_rank: int, lo: int = 1, hi: int = 4096
    ) -> tuple[int, ...]:
        return tuple(self._draws.shape(name, min_rank, max_rank, lo, hi))

    def group(self, name: str, draw: Callable[[Source], T]) -> T:
        """`draw(source)`, whose draws are stored under `name`."""
        return self._draws.group(name, lambda: draw(self))

    def option(self, name: str, draw: Callable[[Source], T]) -> T | None:
        """None, which is the simplest, or `draw(source)`."""
        return self._draws.option(name, lambda: draw(self))

    def list(self, name: str, lo: int, hi: int, draw: Callable[[Source], T]) -> builtins.list[T]:
        """`lo` to `hi` results of `draw(source)`."""
        return list(self._draws.list(name, lo, hi, lambda: draw(self)))

    def tensor(
        self,
        name: str,
        dtype: torch.dtype | str,
        shape: Sequence[int],
        lo: float | None = None,
        hi: float | None = None,
        *,
        any_value: bool = False,
        contiguous: bool = False,
    ) -> torch.Tensor:
        """A few draws, however large it is. The options are those of a signature."""
        if not isinstance(dtype, torch.dtype | str):
            raise TypeError(
                f"tensor takes a name, a dtype and a shape; got {dtype!r} for the dtype"
            )
        array = self._draws.array(name, dtype, tuple(shape), lo, hi, any_value, contiguous)
        tensor = Staging().tensor(array)
        self._arrays[id(tensor)] = tensor, array
        return tensor

    def note(self, name: str, value: int) -> None:
        """Adds a feature to the case's dims."""
        self._draws.note(name, int(value))


Generator = Callable[[Source], object]


def _text_of(value: object, spell: Callable[[object], str] = repr) -> str:
    """Without addresses, which would differ from run to run."""
    return re.sub(r" at 0x[0-9a-f]+", "", spell(value))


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
        self._source = Source(draws)
        value = generate(self._source)
        self._arguments = value if type(value) is tuple else (value,)
        self._function = function
        self._reference = reference
        self._tolerance = tolerance

    def run(self) -> None:
        if self._reference is None:
            self._function(*self._arguments)
            return
        copies = copy.deepcopy(self._arguments)
        results = self._function(*self._arguments), self._reference(*copies)
        expect_same_words(*results)
        got, want = ([to_array(one) for one in checked_tensors_in(result)] for result in results)
        _core.expect_alike(got, want, self._tolerance)

    def rows(self) -> list[_Row]:
        names = _names_of(self._function, len(self._arguments))
        return [
            row for pair in zip(names, self._arguments, strict=True) for row in self._rows(*pair)
        ]

    def _rows(self, name: str, value: object) -> Iterator[_Row]:
        if isinstance(value, torch.Tensor):
            drawn = self._source._arrays.get(id(value))
            yield name, drawn[1] if drawn else to_array(value), value.requires_grad
        elif isinstance(value, Mapping) and _holds_tensor(value):
            for key, element in value.items():
                yield from self._rows(f"{name}[{key!r}]", element)
        elif isinstance(value, list | tuple) and _holds_tensor(value):
            for position, element in enumerate(value):
                yield from self._rows(f"{name}[{position}]", element)
        elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
            yield name, value, False
        else:
            yield name, _text_of(value), False
