"""What a search is about."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

import torch

from shapefuzz import _core


@dataclass(frozen=True)
class Contract:
    """Properties of one target. Only `sf.collate` and its like make one."""

    domain: str
    name: str
    #: The engine's objects cannot be pickled, so another process builds them again.
    _build: Callable[[], _core.Contract]
    _is_a_selection: bool = False

    def __post_init__(self) -> None:
        # A mistake in the options shows where it was made.
        self._build()

    @property
    def properties(self) -> list[str]:
        return [name for name, _, _ in self._build().outline()]

    def only(self, *names: str) -> Contract:
        """Just the named properties."""
        build = self._build
        return replace(self, _build=lambda: build().only(names), _is_a_selection=True)


def name_of(function: object) -> str:
    """Raises TypeError unless it can be called."""
    if not callable(function):
        raise TypeError(f"expected a function, got a {type(function).__name__}")
    while isinstance(function, functools.partial):
        function = function.func
    return _core.as_id_part(getattr(function, "__name__", type(function).__name__).strip("<>"))


def parameters_of(function: Callable[..., object]) -> inspect.Signature | None:
    """None for torch's own functions, which do not say what they take."""
    try:
        return inspect.signature(
            function.forward if isinstance(function, torch.nn.Module) else function
        )
    except (TypeError, ValueError):
        return None


def parameters_by_name(function: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    signature = parameters_of(function)
    return {} if signature is None else signature.parameters


def require_fit(
    function: Callable[..., object], names: list[str], keywords: Collection[str] = ()
) -> None:
    """Raises TypeError unless it takes `names` by position, and the `keywords`."""
    if isinstance(function, type) and issubclass(function, torch.nn.Module):
        raise TypeError(f"{function.__name__} is a class; pass a module, {function.__name__}(...)")
    parameters = parameters_of(function)
    if parameters is None:
        return
    start = f"{name_of(function)}({', '.join(parameters.parameters)})"
    try:
        parameters.bind(*names, **dict.fromkeys(keywords))
    except TypeError as error:
        given = ", ".join([*names, *(f"{name}=" for name in keywords)])
        raise TypeError(f"{start} cannot take the arguments ({given}): {error}") from None
    positional = [
        one for one in parameters.parameters.values() if one.kind < inspect.Parameter.KEYWORD_ONLY
    ]
    for position, name in enumerate(names):
        taker = positional[min(position, len(positional) - 1)]
        own = parameters.parameters.get(name)
        if own is not None and own is not taker and own.kind != own.VAR_KEYWORD:
            raise TypeError(
                f"{start} is given ({', '.join(names)}) by position, in another order: {name} "
                f"would go to {taker.name}, and not to {name}. Reorder or rename the arguments, or "
                f'pass {name} by keyword: put the clause "*" before it'
            )
