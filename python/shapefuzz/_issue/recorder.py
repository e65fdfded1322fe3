"""Writes the calls of one case as code, in a worker, each before it is made: it may not return."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import json
import random
import sys
from collections.abc import Iterator, Mapping
from types import FunctionType, MethodType
from typing import Any

import torch

from shapefuzz._contract import parameters_by_name
from shapefuzz._issue.backward import tracked_in, watch_backward
from shapefuzz._issue.names import UnwritableError, home_of, is_ours
from shapefuzz._issue.script import Script, parts_of, printed
from shapefuzz._issue.values import Values, listed
from shapefuzz._watching import Function, Role
from shapefuzz._worker import untimed


def _has_state(value: object) -> bool:
    """Whether later calls may be of it, or of its methods."""
    return isinstance(value, FunctionType | MethodType | torch.nn.Module) or any(
        hasattr(type(value), method) for method in ("step", "reset")
    )


def _owner_of(function: Function) -> object:
    """None unless it is a method. A metric of torchmetrics wraps its own."""
    method = inspect.unwrap(function) if isinstance(function, FunctionType) else function
    return method.__self__ if isinstance(method, MethodType) else None


def _variable_for(made: object) -> str:
    if isinstance(made, torch.optim.Optimizer):
        return "optimizer"
    if hasattr(made, "step"):
        return "scheduler"
    return "metric" if hasattr(made, "reset") else "compiled"


def _subject_of(function: Any) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    function = function.__self__ if isinstance(function, MethodType) else function
    named = function if hasattr(function, "__name__") else type(function)
    return ".".join(home_of(named) or [named.__name__]).replace("<lambda>", "")


def _random_states() -> dict[str, object]:
    """By the call that seeds each."""
    states = {"torch.manual_seed": torch.get_rng_state().tolist(), "random.seed": random.getstate()}
    if numpy := sys.modules.get("numpy.random"):
        states["numpy.random.seed"] = numpy.get_state()[1].tolist(), numpy.get_state()[2]
    return dict(states)


class Recorder:
    """Each line of the log is a list of a script's number, an event and a text."""

    def __init__(self, log: str) -> None:
        self._file = open(log, "w", buffering=1)  # noqa: SIM115
        self._values = Values(lambda name, code: self._log(name, "define", code))
        self._scripts: list[Script] = []
        #: By id: a tensor's name in the signature, and the tensor.
        self.drawn: dict[int, tuple[str, object]] = {}
        #: By the id of a history, or of an object with state.
        self._continued: dict[int, tuple[Script, object]] = {}
        self._role: Role = "got"
        self._history: object = None
        self._is_inside = False

    def _log(self, owner: int | str, event: str, text: str) -> None:
        self._file.write(json.dumps([owner, event, text]) + "\n")

    def in_role(self, function: Function, role: Role, history: object) -> Function:
        @functools.wraps(function, assigned=(), updated=())
        def call(*args: Any, **kwargs: Any) -> object:
            before = self._role, self._history
            self._role, self._history = role, history
            try:
                return function(*args, **kwargs)
            finally:
                self._role, self._history = before

        return call

    def watched(self, function: Function, takes_last_result: bool) -> Function:
        code = getattr(function, "__code__", None)
        home = getattr(function, "__globals__", {}).get("__name__") if code else None
        if is_ours(home or type(getattr(function, "__self__", function)).__module__):
            return function

        @functools.wraps(function, assigned=(), updated=())
        def call(*args: Any, **kwargs: Any) -> object:
            if self._is_inside or not self._role:
                return function(*args, **kwargs)
            return self._call(function, args, kwargs, takes_last_result)

        return call

    def _script_for(self, function: Function, args: tuple[Any, ...]) -> Script:
        for one in (self._history, _owner_of(function), function, *args):
            if id(one) in self._continued:
                return self._continued[id(one)][0]
        script = Script(self._values, functools.partial(self._log, len(self._scripts)), self._role)
        self._scripts.append(script)
        script.log("role", self._role)
        script.log("subject", _subject_of(function))
        if self._history is not None:
            self._continued[id(self._history)] = script, self._history
        return script

    @contextlib.contextmanager
    def _writing(self, script: Script, event: str = "problem") -> Iterator[None]:
        """Whatever goes wrong here must not change the case."""
        was_inside, self._is_inside = self._is_inside, True
        try:
            with untimed():
                yield
        except Exception as error:
            is_foreseen = isinstance(error, UnwritableError)
            script.log(event, str(error) if is_foreseen else f"{type(error).__name__}: {error}")
        finally:
            self._is_inside = was_inside

    def _callee(self, script: Script, function: Function) -> str:
        owner = _owner_of(function)
        if getattr(function, "__name__", "") == "reset" and script.name_of(owner) is None:
            script.know(owner, self._values.name(owner, "metric"))
            self._continued[id(owner)] = script, owner
        if name := script.name_of(owner):
            return f"{name}.{function.__name__}"
        is_shared = self._history is not None and isinstance(function, torch.nn.Module)
        if is_shared and script.name_of(function) is None:
            # Each history starts from the same weights and buffers.
            name = script.variable("eager")
            made = self._values.call(self._values.code(copy.deepcopy), [function], {})
            script.log("line", f"{name} = {made}")
            script.know(function, name)
        hint = "reference" if self._role == "want" else "function"
        if isinstance(function, functools.partial):
            return self._values.name(function, hint)
        return self._values.code(function, hint, script.name_of)

    def _call(
        self,
        function: Function,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        takes_last_result: bool,
    ) -> object:
        script = self._scripts[-1] if takes_last_result else self._script_for(function, args)
        script.log("call", "")
        callee, holders = "", []
        with self._writing(script):
            callee = self._callee(script, function)
            script.catch_up()
            names = [one.name for one in parameters_by_name(function).values() if one.kind < 2]
            names += [self.drawn.get(id(one), ("argument",))[0] for one in args[len(names) :]]
            codes = [script.argument(name, one) for name, one in zip(names, args, strict=False)]
            self.drawn.clear()
            holders = [
                (code, one, printed(one))
                for code, one in zip(codes, args, strict=True)
                if isinstance(one, list | dict) and code.isidentifier()
            ]
            codes += [f"{name}={script.argument(name, one)}" for name, one in kwargs.items()]
            if self._history is not None and isinstance(function, torch.nn.Module):
                script.log("line", f"{callee}.zero_grad()")
            script.log("statement", listed(f"{callee}(", codes, ")"))
            script.log("mode", "" if torch.is_grad_enabled() else "torch.no_grad()")
        before, self._is_inside = _random_states(), True
        try:
            result = function(*args, **kwargs)
        except BaseException as error:
            script.log("raised", type(error).__name__)
            raise
        finally:
            self._is_inside = False
            self._note_seed(script, before)
        with self._writing(script, "unprinted"):
            self._note_result(script, result)
            script.show_changes(getattr(function, "__name__", "") == "step")
            for name, holder, text in [] if _has_state(result) or result is None else holders:
                if printed(holder) != text:
                    script.show(name, holder, f"{name} afterwards")
            script.log("returned", "")
            if not takes_last_result:
                script.leaves = self._leaves_of(script, callee, function, [args, kwargs])
            return watch_backward(script, result, functools.partial(self._writing, script))
        return result

    def _note_seed(self, script: Script, before: dict[str, object]) -> None:
        seed = torch.initial_seed()
        used = [name for name, state in _random_states().items() if state != before.get(name)]
        for name in used if script.seed != seed else []:
            top, _, rest = name.partition(".")
            script.log("seed", f"{self._values.name(sys.modules[top])}.{rest}({seed})")
            script.seed = seed

    def _note_result(self, script: Script, result: Any) -> None:
        if result is None or (script.name_of(result) and _has_state(result)):
            return
        name = script.variable(_variable_for(result)) if _has_state(result) else script.role
        script.forget(name)
        script.log("target", name)
        parts = list(parts_of(result, name))
        for path, part in parts:
            if _has_state(part):
                self._continued[id(part)] = script, part
            if (_has_state(part) or isinstance(part, torch.Tensor)) and not script.name_of(part):
                script.know(part, path)
        if hasattr(result, "to_dict") and not isinstance(result, Mapping):
            # A batch of graphs prints only its shapes.
            script.show(f"{name}.to_dict()", result.to_dict(), name)
        elif not any(_has_state(part) for _, part in parts):
            script.show(name, result)

    def _leaves_of(
        self, script: Script, callee: str, function: Function, given: object
    ) -> dict[str, torch.Tensor]:
        leaves = {str(script.name_of(one)): one for one in tracked_in(given, "").values()}
        if self._history is not None and isinstance(function, torch.nn.Module):
            weights = (one for one in function.named_parameters() if one[1].requires_grad)
            leaves.update({f"{callee}.get_parameter({name!r})": one for name, one in weights})
        return leaves
