"""Calls a function for a search in which nobody stated its bounds."""

from __future__ import annotations

import contextlib
import inspect
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._contract import name_of, parameters_of
from shapefuzz._executor import Wrap
from shapefuzz._like.failures import BOUNDS, FailedOperator, Kind, Watch, kind_of, summary_of
from shapefuzz._like.model import Model
from shapefuzz._like.subject import Function, call_with, copied
from shapefuzz._like.tree import Path
from shapefuzz._tensors import device_type
from shapefuzz._watching import watched


@dataclass
class KeptArguments:
    """Puts what a signature leaves out back among what it draws."""

    #: Of all the arguments, in order.
    names: list[str]
    positional: int
    values: dict[Path, object]

    def drawn(self) -> inspect.Signature:
        names = [name for name in self.names if (name,) not in self.values]
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def call(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        drawn = (name for name in self.names if (name,) not in self.values)
        arguments = dict(zip(drawn, args, strict=False), **kwargs)
        for path, value in self.values.items():
            arguments = _inserted(
                arguments, path, copied(value, None if device_type() == "cpu" else "cuda")
            )
        return call_with(function, {name: arguments[name] for name in self.names}, self.positional)


def _inserted(whole: Any, path: Path, value: object) -> Any:
    key, rest = path[0], path[1:]
    part = _inserted(whole[key], rest, value) if rest else value
    if isinstance(whole, dict):
        return {**whole, key: part}
    return type(whole)([*whole[:key], part, *whole[key + bool(rest) :]])


@dataclass
class _Guard:
    kept: KeptArguments | None
    #: A file that gets a line for each refusal.
    log: str | None
    parameters: inspect.Signature | None
    #: The kinds of failure that are a bound of this function.
    bounds: frozenset[Kind]
    #: What it takes is valid, whatever an operator of the function says.
    reference: Function | None
    asserts_are_checks: bool

    def around(self, function: Function) -> Function:
        def call(*args: Any, **kwargs: Any) -> object:
            return self._call(function, args, kwargs)

        call.__name__ = name_of(function)
        vars(call)["_shapefuzz_guarded"] = function, self
        if self.parameters is not None:
            vars(call)["__signature__"] = self.parameters
        return call

    def completing(self, function: Function) -> Function:
        return lambda *args, **kwargs: self._plain_call(function, args, kwargs)

    def _plain_call(
        self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> object:
        function = watched(function)
        return self.kept.call(function, args, kwargs) if self.kept else function(*args, **kwargs)

    def _kind_of(
        self, error: Exception, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Kind:
        if self.asserts_are_checks and isinstance(error, AssertionError):
            return Kind.FAULT
        if (kind := kind_of(error, FailedOperator())) is not Kind.FAULT:
            return kind
        # Only now is it worth watching the operators.
        watch = Watch().begin([args, kwargs])
        try:
            with watch:
                self._plain_call(function, args, kwargs)
        except Exception as again:
            return kind_of(again, watch.failed) if str(again) == str(error) else Kind.FAULT
        return Kind.FAULT

    def _is_fault(self, kind: Kind, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        if kind not in self.bounds:
            return kind is not Kind.REFUSED
        if self.reference is None:
            return False
        try:
            self._plain_call(self.reference, args, kwargs)
        except Exception:
            return False
        return True

    def _call(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        try:
            result = self._plain_call(function, args, kwargs)
        except Exception as error:
            if self._is_fault(self._kind_of(error, function, args, kwargs), args, kwargs):
                raise
            if self.log:
                with contextlib.suppress(OSError), open(self.log, "r+", errors="replace") as log:
                    if log.seek(0, 2) < 1 << 16:
                        log.write(summary_of(error) + "\n")
            _core.discard()
        return result


class _GuardedModule(torch.nn.Module):
    """A module still, so that checks can copy it to float64 or to another device."""

    def __init__(self, module: torch.nn.Module, guard: _Guard) -> None:
        super().__init__()
        self.module, self.__name__ = module, name_of(module)
        # A copy of the module shares a function, and so the kept arguments.
        self._around: Wrap = lambda own: guard.around(own)

    @property
    def forward(self) -> Function:  # type: ignore[override]
        return self._around(self.module)


def guarded(
    function: Function,
    kept: KeptArguments | None,
    log: str | None,
    model: Model | None = None,
    reference: Function | None = None,
) -> Function:
    bounds = BOUNDS - model.false_bounds if model else BOUNDS
    parameters = kept.drawn() if kept else parameters_of(function)
    guard = _Guard(
        kept, log, parameters, bounds, reference, bool(model and model.asserts_are_checks)
    )
    if isinstance(function, torch.nn.Module):
        return _GuardedModule(function, guard)
    return guard.around(function)


def unwrapped(function: Function) -> tuple[Function, Wrap, Wrap]:
    """The user's own function; what gives one its kept arguments; and what also guards it."""
    called = function.forward if isinstance(function, _GuardedModule) else function
    if (found := getattr(called, "_shapefuzz_guarded", None)) is None:
        return function, lambda one: one, lambda one: one
    inner, guard = found
    return inner, guard.completing, guard.around


def may_refuse(function: Function) -> Function:
    """Discards the cases that the function refuses, as `like` does, where a signature cannot.

    Those are the ones that meet an explicit `raise` or `assert`, are too small for an operator, or
    are longer than a table that the function holds.
    """
    return guarded(function, None, None)
