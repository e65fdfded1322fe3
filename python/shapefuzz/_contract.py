"""What a search is about."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

from shapefuzz import _core


@dataclass(frozen=True)
class Contract:
    """Properties of one target. `sf.collate` and its like make one."""

    domain: str
    name: str
    #: The engine's objects cannot be pickled, so another process builds them again.
    _build: Callable[[], _core.Contract]

    def __post_init__(self) -> None:
        # A mistake in the options shows where it was made.
        self._build()

    @property
    def properties(self) -> list[str]:
        return [name for name, _, _ in self._build().outline()]

    def only(self, *names: str) -> Contract:
        """Just the named properties."""
        build = self._build
        return replace(self, _build=lambda: build().only(names))


def name_of(function: object) -> str:
    """Raises TypeError unless it can be called."""
    if not callable(function):
        raise TypeError(f"expected a function, got a {type(function).__name__}")
    while isinstance(function, functools.partial):
        function = function.func
    return _core.as_id_part(getattr(function, "__name__", type(function).__name__).strip("<>"))
