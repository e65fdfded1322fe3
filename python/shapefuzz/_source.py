"""Generators of your own, where a signature is not enough."""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

from shapefuzz import _core
from shapefuzz._core import Array
from shapefuzz._tensors import Staging, name_for_reports

T = TypeVar("T")


def _top(hi: int | None, or_more: bool) -> tuple[int, bool]:
    return (_core.DEFAULT_MAX_SIZE, True) if hi is None else (hi, or_more)


class Source:
    """What a generator draws from. docs/generators.md is the guide.

    A generator must take all its variety from draws: then its cases replay and shrink. Names are
    unique within a group, and bounds are inclusive.
    """

    def __init__(self, draws: _core.Draws) -> None:
        self._draws = draws
        self._arrays: dict[int, tuple[torch.Tensor, Array]] = {}

    def dim(self, name: str, lo: int = 1, hi: int | None = None, *, or_more: bool = False) -> int:
        """The size of an axis: mostly small, and often on an edge.

        With `or_more`, a very large case may go beyond `hi`. Without `hi`, it is 4096 or more.
        """
        return self._draws.dim(name, lo, *_top(hi, or_more))

    def integer(self, name: str, lo: int, hi: int) -> int:
        return self._draws.integer(name, lo, hi)

    def real(self, name: str, lo: float, hi: float) -> float:
        return self._draws.real(name, lo, hi)

    def flag(self, name: str) -> bool:
        return self._draws.flag(name)

    def choice(self, name: str, options: Sequence[T]) -> T:
        """One of `options`, stored by its name. The first is the simplest."""
        labels = [getattr(option, "__name__", None) or text_of(option, str) for option in options]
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
        self,
        name: str,
        min_rank: int,
        max_rank: int,
        lo: int = 1,
        hi: int | None = None,
        *,
        or_more: bool = False,
    ) -> tuple[int, ...]:
        return tuple(self._draws.shape(name, min_rank, max_rank, lo, *_top(hi, or_more)))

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
        name_for_reports(name, tensor)
        self._arrays[id(tensor)] = tensor, array
        return tensor

    def note(self, name: str, value: int) -> None:
        """Adds a feature to the case's dims."""
        self._draws.note(name, int(value))


Generator = Callable[[Source], object]


def text_of(value: object, spell: Callable[[object], str] = repr) -> str:
    """Without addresses, which would differ from run to run."""
    return re.sub(r" at 0x[0-9a-f]+", "", spell(value))
