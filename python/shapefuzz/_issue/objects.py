"""Instances, such as modules and metrics: by a call of their class, or else as pickle would."""

from __future__ import annotations

import contextlib
import copyreg
import inspect
import unittest
import warnings
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import torch

from shapefuzz._issue.names import UnwritableError

if TYPE_CHECKING:
    from shapefuzz._issue.values import Values

_MOST_WEIGHTS = 2000
_ABSENT = object()

_Call = tuple[list[Any], dict[str, Any]]


def _contents(value: Any, seen: tuple[int, ...] = ()) -> object:
    """Equal for two objects that behave alike."""
    if isinstance(value, torch.Tensor):
        return value.dtype, value.shape, value.requires_grad, hash(str(value.tolist()))
    if isinstance(value, type) or inspect.ismodule(value):
        return value
    if inspect.isroutine(value):
        return getattr(value, "__code__", value.__name__)
    if id(value) in seen:
        return seen.index(id(value))
    seen = (*seen, id(value))
    if isinstance(value, dict):
        return {key: _contents(one, seen) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_contents(one, seen) for one in value]
    if hasattr(value, "__dict__"):
        return type(value), _contents(vars(value), seen)
    return repr(value.tolist() if hasattr(value, "tolist") else value).partition(" at 0x")[0]


def _keywords_from_attributes(value: object) -> dict[str, Any]:
    keywords = {}
    for kind in type(value).__mro__[:-1]:
        parameters = inspect.signature(vars(kind).get("__init__", lambda _, **__: None)).parameters
        for name, parameter in list(parameters.items())[1:]:
            own = getattr(value, name, getattr(value, f"_{name}", _ABSENT))
            if isinstance(parameter.default, bool) and isinstance(own, torch.Tensor | None):
                own = own is not None
            is_named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            is_given = own is not _ABSENT and _contents(own) != _contents(parameter.default)
            if is_named and is_given and name not in ("device", "dtype"):
                keywords[name] = own
        if all(one.kind != one.VAR_KEYWORD for one in parameters.values()):
            break
    return keywords


def _guesses(value: Any) -> Iterator[_Call]:
    if isinstance(value, torch.nn.Sequential):
        yield list(value), {}
    if isinstance(value, torch.nn.ModuleList):
        yield [list(value)], {}
    if isinstance(value, Mapping):
        yield [dict(value)], {}
    if hasattr(value, "to_dict"):
        yield [], value.to_dict()
    yield [], _keywords_from_attributes(value)


def _finishing(values: Values, made: Any, value: Any) -> list[str] | None:
    """The methods that make `made` equal to the value, if some do."""
    is_module, wanted = isinstance(value, torch.nn.Module), _contents(value)
    steps = []
    if is_module and not value.training:
        # `made` may share its layers with the value.
        if any(one.training for one in value.modules()):
            return None
        steps.append("eval()")
        made.eval()
    if is_module and _contents(made) != wanted and (state := dict(value.state_dict())):
        made.load_state_dict(state, assign=True)
        steps.append(values.call("load_state_dict", [state], {"assign": True}))
    return steps if _contents(made) == wanted else None


def _define_by_call(values: Values, name: str, value: object) -> bool:
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for args, kwargs in _guesses(value):
            with contextlib.suppress(Exception), torch.random.fork_rng(devices=[]):
                # Or weights that are random might come out equal here, and not in the program.
                torch.default_generator.seed()
                steps = _finishing(values, type(value)(*args, **kwargs), value)
                if steps is not None:
                    made = values.call(values.code(type(value)), args, kwargs)
                    lines = [f"{name} = {made}", *(f"{name}.{step}" for step in steps)]
                    values.define(name, "\n".join(lines))
                    return True
    return False


def _define_by_state(values: Values, name: str, value: Any) -> None:
    try:
        make, args, state, items, pairs = (*value.__reduce_ex__(2), None, None, None)[:5]
    except Exception:
        make = None
    if not callable(make):
        raise UnwritableError(f"an object of the class {type(value).__name__} cannot be written")
    is_new = make is vars(copyreg)["__newobj__"]
    maker = f"{values.code(args[0])}.__new__" if is_new else values.code(make)
    # Before its parts, which may refer to it.
    values.define(name, f"{name} = {values.call(maker, args, {})}")
    if isinstance(value, torch.nn.Module) and isinstance(state, dict):
        usual = _contents(vars(torch.nn.Module()))
        assert isinstance(usual, dict)
        state = {
            key: one for key, one in state.items() if usual.get(key, _ABSENT) != _contents(one)
        }
        values.define(name, f"torch.nn.Module.__init__({name})")
    restore = f"{name}.__setstate__" if hasattr(value, "__setstate__") else f"vars({name}).update"
    parts = (
        (restore, state),
        (f"{name}.extend", list(items or ())),
        (f"{name}.update", dict(pairs or ())),
    )
    for method, part in parts:
        if part:
            values.define(name, values.call(method, [part], {}))


def _define_test_case(values: Values, name: str, value: unittest.TestCase) -> None:
    """With what `setUp` gave it, but nothing of its runner's."""
    values.define(name, f"{name} = {values.code(type(value))}()")
    usual = {*vars(unittest.TestCase()), value._testMethodName}
    if state := {key: one for key, one in vars(value).items() if key not in usual}:
        values.define(name, values.call(f"vars({name}).update", [state], {}))


def define(values: Values, name: str, value: object) -> None:
    was_abridged = values.is_abridged
    if isinstance(value, torch.nn.Module):
        values.is_abridged |= sum(one.numel() for one in value.parameters()) > _MOST_WEIGHTS
    try:
        if isinstance(value, unittest.TestCase):
            _define_test_case(values, name, value)
        elif not _define_by_call(values, name, value):
            _define_by_state(values, name, value)
    finally:
        values.is_abridged = was_abridged
