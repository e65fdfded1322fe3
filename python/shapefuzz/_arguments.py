"""Puts a signature's arguments together from their leaves, and passes them to a function."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from shapefuzz import _core
from shapefuzz._contract import parameters_of, require_fit
from shapefuzz._core import Array

#: The kind, the leaf, the key and the children, as `Form` in detail/call.h.
Form = tuple[str, int, str, list["Form"]]


class Argument(NamedTuple):
    form: Form
    is_keyword: bool
    #: Lengths from which another argument follows.
    is_dispensable: bool

    @property
    def name(self) -> str:
        return self.form[2]


class Leaf(NamedTuple):
    path: str
    path_in_element: str
    dtypes: list[str]
    requires_grad: bool


def _value(form: Form, values: Sequence[Any], position: int | None = None) -> object:
    """`position` is that in the list around the form, if there is one."""
    kind, leaf, _, children = form
    if kind == "leaf":
        return values[leaf] if position is None else values[leaf][position]
    if kind == "optional":
        return _value(children[0], values, position) if values[leaf] else None
    if kind == "list":
        return [_value(children[0], values, index) for index in range(len(values[leaf]))]
    if kind == "dict":
        return {child[2]: _value(child, values, position) for child in children}
    elements = [_value(child, values, position) for child in children]
    return tuple(elements) if kind == "tuple" else elements


@dataclass(frozen=True)
class Arguments:
    passed: list[Argument]
    leaves: list[Leaf]

    @staticmethod
    def of(signature: str) -> Arguments:
        passed, leaves = _core.outline_of(signature)
        return Arguments([Argument(*one) for one in passed], [Leaf(*one) for one in leaves])

    @property
    def has_gradients(self) -> bool:
        return any(leaf.requires_grad for leaf in self.leaves)

    @property
    def has_float64(self) -> bool:
        return any({"f64", "c128"} & set(leaf.dtypes) for leaf in self.leaves)

    def without(self, names: Sequence[str]) -> Arguments:
        return Arguments([one for one in self.passed if one.name not in names], self.leaves)

    def as_parameters(self) -> inspect.Signature:
        kinds = inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.KEYWORD_ONLY
        return inspect.Signature(
            [inspect.Parameter(one.name, kinds[one.is_keyword]) for one in self.passed]
        )

    def fitted_to(self, function: Callable[..., object]) -> Arguments:
        """Without lengths that it has no parameter for. Raises TypeError if the rest do not fit."""
        parameters = parameters_of(function)
        if parameters is None:
            return self._required_of(function)
        unasked = [
            one
            for one in self.passed
            if one.is_dispensable and one.name not in parameters.parameters
        ]
        most = self.without([one.name for one in unasked if one.is_keyword])
        try:
            most._required_of(function)
        except TypeError as error:
            try:
                return self.without([one.name for one in unasked])._required_of(function)
            except TypeError:
                raise error from None
        for argument, taker in zip(most.passed, parameters.parameters, strict=False):
            if argument in unasked and "mask" in taker.lower():
                raise TypeError(
                    f"the lengths {argument.name} would go to the parameter {taker}; to draw them "
                    f'and not pass them, write "let {argument.name}: ..."'
                )
        return most

    def _required_of(self, function: Callable[..., object]) -> Arguments:
        keywords = [one.name for one in self.passed if one.is_keyword]
        require_fit(function, [one.name for one in self.passed if not one.is_keyword], keywords)
        return self

    def to_tensors(
        self,
        values: list[Any],
        require_grad: list[int],
        make: Callable[[str, Array, bool], torch.Tensor],
    ) -> list[torch.Tensor]:
        """Replaces each array by `make(name, array, is_complex)`, and returns those tensors."""
        tensors: list[torch.Tensor] = []

        def converted(name: str, value: object, index: int) -> object:
            if type(value) is Array:
                tensors.append(make(name, value, False))
            elif type(value) is tuple:
                tensors.append(make(name, value[0], True))
            else:
                return value
            return tensors[-1].requires_grad_() if index in require_grad else tensors[-1]

        for index, value in enumerate(values):
            path, rest, *_ = self.leaves[index]
            if type(value) is list:
                values[index] = [
                    converted(f"{path}[{n}]{rest}", one, index) for n, one in enumerate(value)
                ]
            else:
                values[index] = converted(path, value, index)
        return tensors

    def call(self, function: Callable[..., object], values: Sequence[Any]) -> object:
        positional, keywords = [], {}
        for form, is_keyword, _ in self.passed:
            if is_keyword:
                keywords[form[2]] = _value(form, values)
            else:
                positional.append(_value(form, values))
        return function(*positional, **keywords)
