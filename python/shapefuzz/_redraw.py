"""Runs a user's generator again with other values in its tensors.

That is how a comparison measures rounding on inputs which keep the generator's own invariants.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from shapefuzz import _core

#: The method, the draw's name and its answer; for a nested draw, how often its body ran.
_Answer = list[Any]
_NESTED = ("group", "option", "list")


class Recording:
    """Passes draws on, and keeps their answers."""

    def __init__(self, draws: _core.Draws) -> None:
        self._draws = draws
        self.answers: list[_Answer] = []

    def __getattr__(self, method: str) -> Callable[..., object]:
        def draw(name: str, *arguments: Any) -> object:
            answer: _Answer = [method, name, 0]
            self.answers.append(answer)
            if method not in _NESTED:
                answer[2] = getattr(self._draws, method)(name, *arguments)
                return answer[2]

            def body() -> object:
                answer[2] += 1
                return arguments[-1]()

            return getattr(self._draws, method)(name, *arguments[:-1], body)

        return draw


class Replay:
    """Gives the recorded answers, with `values` in the place of the arrays and reals."""

    def __init__(self, answers: Sequence[_Answer], values: Sequence[object]) -> None:
        self._answers: Iterator[_Answer] = iter(answers)
        self._values = iter(values)

    def __getattr__(self, method: str) -> Callable[..., object]:
        def draw(name: str, *arguments: Any) -> object:
            recorded: _Answer = next(self._answers, ["", "", 0])
            *asked, answer = recorded
            # Other values may lead the generator to other draws.
            if asked != [method, name]:
                _core.discard()
            if method in ("array", "real"):
                return next(self._values)
            if method not in _NESTED:
                return answer
            results = [arguments[-1]() for _ in range(answer)]
            return results if method == "list" else next(iter(results), None)

        return draw
