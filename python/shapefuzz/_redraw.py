"""Runs a user's generator again, with other values in its tensors or with some of its samples.

That is how checks vary an input and yet keep the generator's own invariants.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._tensors import DTYPES, to_array

_NESTED = ("group", "option", "list")


@dataclass(eq=False)
class Draw:
    method: str
    name: str
    arguments: tuple[Any, ...]
    answer: Any = None
    #: For an array or a real, its position among the drawn values.
    value: int = 0
    #: For a nested draw, the draws of each run of its body.
    bodies: list[list[Draw]] = field(default_factory=list)


class Recording:
    """Passes draws on, and keeps their answers."""

    def __init__(self, draws: _core.Draws) -> None:
        self._draws = draws
        self.root: list[Draw] = []
        self._open = self.root
        self._values = 0

    def __getattr__(self, method: str) -> Callable[..., object]:
        def draw(name: str, *arguments: Any) -> object:
            recorded = Draw(method, name, arguments, value=self._values)
            self._open.append(recorded)
            self._values += method in ("array", "real")
            if method not in _NESTED:
                recorded.answer = getattr(self._draws, method)(name, *arguments)
                return recorded.answer

            def body() -> object:
                outer, self._open = self._open, []
                recorded.bodies.append(self._open)
                result = arguments[-1]()
                self._open = outer
                return result

            return getattr(self._draws, method)(name, *arguments[:-1], body)

        return draw

    def sizes(self) -> dict[str, tuple[int, int, int]]:
        """Each dim, integer and list outside any group: its size and its bounds."""
        return {
            one.name: (len(one.bodies) if one.method == "list" else one.answer, *one.arguments[:2])
            for one in self.root
            if one.method in ("dim", "integer", "list")
        }


@dataclass
class Samples:
    """Some of the samples along a dim or a list, in any order."""

    name: str
    count: int
    kept: Sequence[int]
    #: For an array or a list, the axes that have the dim, and whether it holds indices of it.
    #: They show only where the number of samples changes, so such a run fills this in for the rest.
    uses: dict[Draw, tuple[list[int], bool]]

    def select(
        self, recorded: Draw, array: _core.Array, asked: tuple[Any, ...]
    ) -> _core.Array | None:
        (_, shape, _, hi, *_), (_, new_shape, _, new_hi, *_) = recorded.arguments, asked
        if len(self.kept) != self.count:
            sizes = list(zip(shape, new_shape, strict=False))
            axes = [axis for axis, pair in enumerate(sizes) if pair == (self.count, len(self.kept))]
            self.uses[recorded] = axes, (hi, new_hi) == (self.count - 1, len(self.kept) - 1)
        axes, holds_indices = self.uses.get(recorded, ([], False))
        if not axes and not holds_indices:
            return array if shape == new_shape else None
        code, own_shape, strides, offset, elements = array.view()
        memory = (
            torch.frombuffer(array, dtype=DTYPES[code])
            if elements
            else torch.empty(0, dtype=DTYPES[code], device="cpu")
        )
        tensor, kept = (
            memory.as_strided(own_shape, strides, offset),
            torch.tensor(self.kept, device="cpu"),
        )
        for axis in axes:
            tensor = tensor.index_select(axis, kept)
        if holds_indices and not tensor.is_floating_point():
            places = [self.kept.index(one) if one in self.kept else 0 for one in range(self.count)]
            tensor = torch.tensor(places, dtype=tensor.dtype, device="cpu")[tensor.long()]
        return to_array(tensor) if tensor.shape == new_shape else None


class Replay:
    """Gives the recorded answers, with `values` in the place of the arrays and reals."""

    def __init__(
        self, root: list[Draw], values: Sequence[Any], samples: Samples | None = None
    ) -> None:
        self._root = root
        self._next: Iterator[Draw] = iter(root)
        self._values = values
        self._samples = samples

    def __getattr__(self, method: str) -> Callable[..., object]:
        def draw(name: str, *arguments: Any) -> object:
            recorded = next(self._next, None)
            # Other values may lead the generator to other draws.
            if recorded is None or (recorded.method, recorded.name) != (method, name):
                _core.discard()
            if method in _NESTED:
                results = [
                    self._run(body, arguments[-1]) for body in self._bodies_of(recorded, arguments)
                ]
                return results if method == "list" else next(iter(results), None)
            if method == "array" and self._samples:
                return (
                    self._samples.select(recorded, self._values[recorded.value], arguments)
                    or _core.discard()
                )
            if method in ("array", "real"):
                return self._values[recorded.value]
            if self._samples and self._is_the_dim(recorded):
                return len(self._samples.kept)
            # The recorded answer may not lie within other bounds.
            if self._samples and method != "note" and arguments != recorded.arguments:
                _core.discard()
            return recorded.answer

        return draw

    def finish(self) -> None:
        """Discards a run in which the generator drew less, or in which nothing has the samples."""
        samples = self._samples
        if samples is None or list(samples.kept) == list(range(samples.count)):
            return
        if next(self._next, None) or not any(axes for axes, _ in samples.uses.values()):
            _core.discard()

    def _is_the_dim(self, recorded: Draw) -> bool:
        return (
            self._samples is not None
            and recorded.name == self._samples.name
            and recorded in self._root
        )

    def _bodies_of(self, recorded: Draw, arguments: tuple[Any, ...]) -> list[list[Draw]]:
        samples = self._samples
        if samples is None or recorded.method != "list":
            return recorded.bodies
        bounds = recorded.arguments[:2], arguments[:2]
        has_its_size = bounds == ((samples.count,) * 2, (len(samples.kept),) * 2)
        if self._is_the_dim(recorded) or (has_its_size and len(samples.kept) != samples.count):
            samples.uses[recorded] = [0], False
        if recorded not in samples.uses:
            return recorded.bodies
        if any(one.method == "earlier" for body in recorded.bodies for one in body):
            _core.discard()
        return [recorded.bodies[sample] for sample in samples.kept]

    def _run(self, draws: list[Draw], body: Callable[[], object]) -> object:
        outer, self._next = self._next, iter(draws)
        result = body()
        self._next = outer
        return result
