"""Reads a function's jaxtyping annotations, without importing jaxtyping."""

from __future__ import annotations

import contextlib
import inspect
import re
import types
import typing
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz._contract import name_of, parameters_by_name
from shapefuzz._like.model import Dim, Model, names_in
from shapefuzz._like.subject import Function, Subject
from shapefuzz._like.tree import (
    DTYPE_NAMES,
    Group,
    Integer,
    Node,
    Path,
    Samples,
    Scalar,
    Slot,
    Tensor,
    Values,
    literal,
)

_PREFERRED_DTYPES = ("float32", "int64", "float64", "int32", "bool", "complex64")
_RESERVED = ("and", "or", "not", "in", "where", "let", "None", "Any", "inf", "sum", "max", "min")


class _UnreadableError(Exception):
    """No signature describes this annotation."""


def _is_array(hint: object) -> bool:
    return isinstance(getattr(hint, "dim_str", None), str) and hasattr(hint, "dtypes")


def _has_array(hint: object) -> bool:
    return _is_array(hint) or any(map(_has_array, typing.get_args(hint)))


def _hints_of(function: Function) -> dict[str, object]:
    """Each for itself, since one may name a class that only a type checker imports."""
    called: Any = function.forward if isinstance(function, torch.nn.Module) else function
    called = getattr(called, "func", called)
    called = inspect.unwrap(called if hasattr(called, "__annotations__") else type(called).__call__)
    hints = dict(getattr(called, "__annotations__", {}))
    for name, hint in hints.items():
        if isinstance(hint, str):
            with contextlib.suppress(NameError, AttributeError):
                hints[name] = eval(hint, getattr(called, "__globals__", {}))
    return hints


def is_annotated(function: Function) -> bool:
    return any(_has_array(hint) for name, hint in _hints_of(function).items() if name != "return")


def _dtypes_of(hint: Any) -> list[torch.dtype]:
    """Those that it allows, the most usual first."""
    names = hint.dtypes if isinstance(hint.dtypes, tuple | list) else _PREFERRED_DTYPES
    names = sorted(map(str, names), key=lambda one: (*_PREFERRED_DTYPES, one).index(one))
    return [dtype for name in names if (dtype := getattr(torch, name, None)) in DTYPE_NAMES]


@dataclass
class Annotated:
    model: Model
    subject: Subject
    #: The text for `returns`, or empty.
    returns: str


class _Reader:
    def __init__(self, function: Function) -> None:
        self._function = function
        self.model = Model(Group(dict, {}))
        self._parameters = {one.name: one for one in parameters_by_name(function).values()}
        self._variadic: str | None = None
        self._names: dict[str, str] = {}

    def _dim(self, name: str, slot: Slot, is_argument: bool = False) -> str:
        """An argument of the same name is no size, unless it says so with braces."""
        key = f"{{{name}}}" if is_argument else name
        if key not in self._names:
            own = name
            while not is_argument and own in (*self._parameters, *_RESERVED, *self.model.dims):
                own += "_"
            self._names[key] = own
            self.model.dims[own] = Dim(own, 0, slot)
        return self._names[key]

    def _inserted(self, code: str, slot: Slot) -> str:
        """What `{code}` stands for."""
        if code in self._parameters:
            default = self._parameters[code].default
            return str(default) if type(default) is int else self._dim(code, slot, is_argument=True)
        owner = getattr(self._function, "__self__", self._function)
        try:
            return str(int(eval(code, {"self": owner})))
        except (NameError, AttributeError, TypeError, ValueError):
            raise _UnreadableError(f"{{{code}}} is no number here") from None

    def _formula(self, word: str, slot: Slot) -> str:
        if not re.fullmatch(r"[\w+\-*/%(){}.]+", word, re.ASCII) or re.search(
            r"\w\(|\*\*|(?<!/)/(?!/)", word
        ):
            raise _UnreadableError(f'a signature has no size like "{word}"')
        return re.sub(
            r"\{(.*?)\}|[A-Za-z_]\w*",
            lambda found: self._inserted(found[1], slot) if found[1] else self._dim(found[0], slot),
            word,
        )

    def _slot(self, word: str, slot: Slot) -> Slot:
        marks, _, name = re.match(r"([*#?]*)(\w+=)?(.*)", word).groups()  # type: ignore[union-attr]
        is_variadic = "*" in marks or name == "..."
        if name in ("...", "") or name.startswith("_"):
            name = "leading" if is_variadic else f"any{len(self.model.dims)}"
        slot.formula = self._formula(name, slot)
        if is_variadic and self._variadic in (None, name):
            self._variadic, self.model.spellings[slot] = name, "..."
        elif "#" in marks:
            self.model.spellings[slot] = f"{slot.formula}|1"
        return slot

    def _tensor(self, path: Path, hint: Any, in_list: bool) -> Tensor:
        dtypes = _dtypes_of(hint)
        array_type = getattr(hint, "array_type", torch.Tensor)
        if not dtypes or not (
            array_type is Any
            or (isinstance(array_type, type) and issubclass(array_type, torch.Tensor))
        ):
            raise _UnreadableError("it is no torch tensor of a dtype that a signature has")
        weights = self._function.parameters() if isinstance(self._function, torch.nn.Module) else []
        dtype = next((one.dtype for one in weights if one.dtype in dtypes), dtypes[0])
        words = hint.dim_str.split()
        slots = [
            self._slot(word, Slot(path, 1, "axis", axis, len(words), in_list))
            for axis, word in enumerate(words)
        ]
        node = Tensor(path, dtype, slots)
        node.values = Values(0, 1 if dtype == torch.bool else 7) if node.is_integer else Values()
        return node

    def node(self, path: Path, hint: Any, in_list: bool = False) -> Node:
        origin, parts = typing.get_origin(hint), typing.get_args(hint)
        if _is_array(hint):
            return self._tensor(path, hint, in_list)
        if origin in (typing.Union, types.UnionType):
            others = [one for one in parts if one is not type(None)]
            node = self.node(path, next(filter(_has_array, others), others[0]), in_list)
            if len(others) < len(parts):
                self.model.spellings[node] = "optional[{}]"
            return node
        if origin is typing.Literal and all(map(literal, parts)):
            return Scalar(parts[0], "|".join(str(literal(one)) for one in parts))
        if origin is tuple and parts and ... not in parts:
            return Group(
                tuple, {at: self.node((*path, at), one, in_list) for at, one in enumerate(parts)}
            )
        if origin in (list, typing.get_origin(typing.Sequence[int])) and not in_list:
            slot = Slot(path, 1, "length")
            slot.formula = self._dim(f"n_{path[0]}", slot)
            return Samples(self.node((*path, 0), parts[0], in_list=True), slot)
        if hint is int and len(path) == 1:
            slot = Slot(path, 1, "int")
            slot.formula = self._dim(path[0], slot, is_argument=True)
            return Integer(slot)
        scalars = {
            bool: Scalar(False, "bool"),
            int: Scalar(1, "int in 1..8"),
            float: Scalar(0.5, "float in 0.125..1"),
        }
        if isinstance(hint, type) and hint in scalars:
            return scalars[hint]
        raise _UnreadableError("it has no annotation that gives its values")

    def _result_type(self, hint: Any) -> str:
        dims = dict(self.model.dims)
        try:
            slots = self._tensor((), hint, in_list=False).slots
        finally:
            self.model.dims = dims
        axes = []
        for slot in slots:
            spelt = self.model.spellings.get(slot, slot.formula)
            is_known = set(names_in(slot.formula)) <= dims.keys()
            if spelt == "..." and not is_known:
                raise _UnreadableError("no argument has these axes")
            axes.append(spelt if is_known and not spelt.endswith("|1") else "_")
        dtypes = _dtypes_of(hint) if isinstance(hint.dtypes, tuple | list) else []
        return f"{'|'.join(DTYPE_NAMES[dtype] for dtype in dtypes)}[{','.join(axes)}]"

    def returns(self, hint: Any) -> str:
        origin, parts = typing.get_origin(hint), typing.get_args(hint)
        if origin in (typing.Union, types.UnionType) and parts[1:] == (type(None),):
            return self.returns(parts[0])
        hints = parts if origin is tuple else (hint,)
        with contextlib.suppress(_UnreadableError):
            return "; ".join(map(self._result_type, hints)) if all(map(_is_array, hints)) else ""
        return ""


def read_annotations(function: Function, reference: Function | None) -> Annotated:
    """Of the arguments with a default, only tensors, bools and literals are varied."""
    reader, hints = _Reader(function), _hints_of(function)
    parts, positional = reader.model.root.parts, 0
    for position, parameter in enumerate(parameters_by_name(function).values()):
        name, hint = parameter.name, hints.get(parameter.name)
        is_varied = _has_array(hint) or hint is bool or typing.get_origin(hint) is typing.Literal
        is_needed = parameter.default is parameter.empty
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD) or not (
            is_needed or is_varied
        ):
            continue
        try:
            parts[name] = reader.node((name,), hint)
        except _UnreadableError as error:
            raise TypeError(
                f"{name_of(function)} cannot be given its argument {name}: {error}. Pass an "
                "example with sf.like, or a signature"
            ) from None
        positional += position == positional and parameter.kind != parameter.KEYWORD_ONLY
    subject = Subject(function, reference, dict.fromkeys(parts), positional)
    return Annotated(reader.model, subject, reader.returns(hints.get("return")))
