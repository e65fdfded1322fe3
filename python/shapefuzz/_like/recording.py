"""Records the calls that a test suite makes to a module's functions, for `--shapefuzz-like`.

It listens as a profiler does. Nothing is patched, so it does not matter how a test imports them.
"""

from __future__ import annotations

import contextlib
import copy
import dis
import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import torch

from shapefuzz._like.example import Like
from shapefuzz._like.subject import Function, copied
from shapefuzz._tensors import tensors_among

_RETURNS = {code for name, code in dis.opmap.items() if name in ("RETURN_VALUE", "RETURN_CONST")}
#: Of one function. Calls that differ only in sizes and values are one form.
_MOST_FORMS = 3
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


@dataclass
class Call:
    module: str
    name: str
    file: Path
    function: Function
    example: Like
    has_gradients: bool
    #: The test that made it.
    test: str


def _form_of(value: object) -> object:
    if isinstance(value, torch.Tensor):
        return value.dtype, value.ndim
    if isinstance(value, Mapping):
        return tuple((str(key), _form_of(one)) for key, one in value.items())
    if isinstance(value, list | tuple):
        return frozenset(map(_form_of, value[:8]))
    return value if isinstance(value, bool | str) else type(value)


def _code_of(value: object) -> CodeType | None:
    value = value.__func__ if isinstance(value, staticmethod | classmethod) else value
    return getattr(inspect.unwrap(value), "__code__", None) if callable(value) else None


def _owner_of(frame: FrameType) -> tuple[type | None, Any] | None:
    """The class that defines the running function, if any, and what it or the module holds."""
    code, names = frame.f_code, frame.f_globals
    if code.co_flags & _SUSPENDS or (code.co_name.startswith("_") and code.co_name != "__call__"):
        return None
    if _code_of(names.get(code.co_name)) is code:
        return None, names[code.co_name]
    for owner in list(names.values()):
        if isinstance(owner, type) and _code_of(vars(owner).get(code.co_name)) is code:
            is_public = not owner.__name__.startswith("_")
            is_autograds = issubclass(owner, torch.autograd.Function)
            return (owner, vars(owner)[code.co_name]) if is_public and not is_autograds else None
    return None


def _arguments_of(frame: FrameType, held: Any) -> tuple[list[Any], dict[str, Any]]:
    """Without those that have their default."""
    function = held.__func__ if isinstance(held, staticmethod | classmethod) else held
    args: list[Any] = []
    kwargs: dict[str, Any] = {}
    values = frame.f_locals
    parameters = inspect.signature(inspect.unwrap(function)).parameters.values()
    has_more = any(one.kind == one.VAR_POSITIONAL and values[one.name] for one in parameters)
    for one in parameters:
        value = values[one.name]
        if one.kind == one.VAR_POSITIONAL:
            args += value
        elif one.kind == one.VAR_KEYWORD:
            kwargs.update(value)
        elif one.kind != one.KEYWORD_ONLY and (
            has_more or one.kind == one.POSITIONAL_ONLY or one.default is one.empty
        ):
            args.append(value)
        elif value is not one.default:
            kwargs[one.name] = value
    return args, kwargs


class Recorder:
    def __init__(self, modules: list[str]) -> None:
        self._prefixes = tuple(f"{name}." for name in modules)
        self._owners: dict[CodeType, tuple[type | None, Any] | None] = {}
        self._running: dict[FrameType, tuple[object, Call]] = {}
        self._test, self._process = "", os.getpid()
        #: By the module and name of their function, and then by form.
        self.calls: dict[tuple[str, str], dict[object, Call]] = {}

    @contextlib.contextmanager
    def listening(self, test: str) -> Iterator[None]:
        self._test, outer = test, sys.getprofile()
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(outer)

    def _on_event(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            if os.getpid() != self._process:
                sys.setprofile(None)
            elif f"{frame.f_globals.get('__name__')}.".startswith(self._prefixes):
                # What cannot be recorded must not fail the test that is running.
                with contextlib.suppress(Exception):
                    self._begin(frame)
        elif event == "return" and frame in self._running:
            form, call = self._running.pop(frame)
            # A call that raises may be meant to.
            if frame.f_code.co_code[frame.f_lasti] in _RETURNS:
                self.calls.setdefault((call.module, call.name), {}).setdefault(form, call)

    def _begin(self, frame: FrameType) -> None:
        code = frame.f_code
        if code not in self._owners:
            self._owners[code] = _owner_of(frame)
        if (found := self._owners[code]) is None:
            return
        owner, function = found
        args, kwargs = _arguments_of(frame, function)
        module, name = frame.f_globals["__name__"], code.co_name
        is_method = owner is not None and not isinstance(function, staticmethod)
        instance = args.pop(0) if is_method else owner
        if owner is not None:
            kind = instance if isinstance(instance, type) else type(instance)
            name = f"{kind.__name__}.{name}"
        form = _form_of(dict(enumerate(args)) | kwargs)
        known = self.calls.get((module, name), {})
        if (
            form in known
            or len(known) >= _MOST_FORMS
            or not any(one.numel() for one in tensors_among([args, kwargs]))
        ):
            return
        # The test may go on to change them.
        args, kwargs = copied(args), copied(kwargs)
        with contextlib.suppress(Exception):
            own = {id(one): one for one in tensors_among([args, kwargs])}
            instance, args, kwargs = copy.deepcopy((instance, args, kwargs), own)
        if owner is not None:
            is_called = code.co_name == "__call__" or (
                code.co_name == "forward" and isinstance(instance, torch.nn.Module)
            )
            function = (
                function.__get__(None, instance)
                if isinstance(instance, type)
                else function.__get__(instance)
            )
            # A subclass's own method may have made this call, with other arguments.
            if is_called and _code_of(inspect.getattr_static(instance, code.co_name)) is code:
                function = instance
        example = Like(tuple(args), kwargs, _is_recorded=True)
        file = Path(code.co_filename)
        call = Call(module, name, file, function, example, torch.is_grad_enabled(), self._test)
        self._running[frame] = form, call
