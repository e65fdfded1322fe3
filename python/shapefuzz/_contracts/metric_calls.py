"""Calls a segmentation metric or loss in the way that its library wants."""

from __future__ import annotations

import copy
import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol

import torch

from shapefuzz._contract import name_of, parameters_by_name, require_fit
from shapefuzz._tensors import device_type
from shapefuzz._watching import watched

Update = tuple[torch.Tensor, ...]

#: The names that libraries give to each option of a case.
_SPELLINGS = {
    "num_classes": ("num_classes", "num_labels", "n_classes"),
    "task": ("task", "mode"),
}


class Metric(Protocol):
    """It has `update` and `compute`, as in torchmetrics, or is called and has `aggregate`."""

    def reset(self) -> object: ...


def _unbound(function: object) -> object:
    return _unbound(function.func) if isinstance(function, functools.partial) else function


def _is_plain(function: Any) -> bool:
    if has_state(function) or isinstance(_unbound(function), type):
        return False
    return any(
        one.kind <= one.POSITIONAL_OR_KEYWORD
        and _is_required(one)
        and (index == 2 or one.name in _SPELLINGS["num_classes"])
        for index, one in enumerate(parameters_by_name(function).values())
    )


def setting_of(function: object, option: str) -> object:
    """What a `partial` or an instance has been given for it; None if nothing.

    A function of the masks and the number of classes has only what its contract declares.
    """
    if _is_plain(function):
        return None
    for name in _SPELLINGS.get(option, (option,)):
        if isinstance(function, functools.partial) and name in function.keywords:
            return function.keywords[name]
        made = _unbound(function)
        if not isinstance(made, type) and getattr(made, name, None) is not None:
            return getattr(made, name)
    return None


def has_state(function: object) -> bool:
    made = _unbound(function)
    return hasattr(made, "reset") and (hasattr(made, "compute") or hasattr(made, "aggregate"))


def metric_name(function: object) -> str:
    """One with state need not be callable."""
    return name_of(function if callable(function) or not has_state(function) else type(function))


def _is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty


def _takes_classes_next(
    function: Callable[..., Any], masks: int, named: Collection[str], is_loss: bool
) -> bool:
    """Whether the parameter after the masks is for the number of classes, whatever it is called."""
    parameters = [
        one
        for one in parameters_by_name(function).values()
        if one.kind < inspect.Parameter.KEYWORD_ONLY
    ]
    is_open = not parameters or parameters[-1].kind == inspect.Parameter.VAR_POSITIONAL
    if is_open and len(parameters) <= masks + 1:
        return not is_loss
    if len(parameters) <= masks:
        return False
    after = parameters[masks]
    if after.name in _SPELLINGS["num_classes"]:
        return True
    if after.name in ("ignore_index", "threshold", "palette", *named):
        return False
    # Not MONAI's `include_background=True`, or a loss's `weight=None`.
    return _is_required(after) or (not is_loss and type(after.default) in (int, type(None)))


class Caller:
    """Of a function, an object with state, or a class to make one of for each case."""

    def __init__(
        self,
        function: Any,
        *,
        running: bool,
        is_loss: bool,
        drawn: Collection[str],
        constant: Collection[str],
    ) -> None:
        """It must take the `drawn` options by name, and is told the `constant` ones if it does."""
        self._function = function
        self._is_class = isinstance(_unbound(function), type)
        self._takes_updates = running and not self._is_class and not has_state(function)
        is_made = has_state(function) and not self._is_class
        self._parameters = {} if is_made else parameters_by_name(function)
        masks = ["updates"] if self._takes_updates else ["pred", "target"]
        #: For each parameter that is passed by name, its option.
        self._named = {
            name: option
            for option in ("num_classes", "task", *drawn, *constant)
            for name in _SPELLINGS.get(option, (option,))
            if name in self._parameters
            and self._parameters[name].kind != inspect.Parameter.POSITIONAL_ONLY
            and (option != "task" or option in drawn or _is_required(self._parameters[name]))
        }
        following = list(self._parameters.values())[len(masks) : len(masks) + 1]
        for one in [] if self._is_class else following:
            # A decorator may pass on only what comes by position.
            if self._named.get(one.name) == "num_classes" and one.kind == one.POSITIONAL_OR_KEYWORD:
                del self._named[one.name]
        for option in drawn:
            if option not in self._named.values():
                raise TypeError(
                    f"{metric_name(function)} has no parameter {option}, so it cannot be told "
                    f"which a case draws; declare the one {option} that it always uses"
                )
        self._appends_classes = not (
            self._is_class or is_made or "num_classes" in self._named.values()
        ) and _takes_classes_next(function, len(masks), self._named, is_loss)
        self.knows_classes = (
            self._appends_classes
            or "num_classes" in self._named.values()
            or setting_of(function, "num_classes") is not None
        )
        #: A function of the masks and the number of classes.
        self.is_plain = self.knows_classes and not self._is_class and not is_made
        if not self._is_class and not is_made:
            positional = [*masks, "num_classes"] if self._appends_classes else masks
            require_fit(function, positional, self._named)

    def __call__(self, updates: list[Update], case: Mapping[str, Any]) -> object:
        keywords = {name: self._value(name, option, case) for name, option in self._named.items()}
        metric: Any = self._function
        if self._is_class:
            metric, keywords = watched(metric)(**keywords), {}
        elif has_state(metric) or (isinstance(metric, torch.nn.Module) and device_type() != "cpu"):
            metric = copy.deepcopy(metric)
        if isinstance(metric, torch.nn.Module) and device_type() != "cpu":
            metric = metric.to(device_type())
        if has_state(metric):
            watched(metric.reset)()
            for update in updates:
                watched(getattr(metric, "update", metric))(*update)
            return watched(metric.compute if hasattr(metric, "compute") else metric.aggregate)()
        masks = [updates] if self._takes_updates else list(updates[0])
        classes = [case["num_classes"]] if self._appends_classes else []
        return watched(metric)(*masks, *classes, **keywords)

    def _value(self, name: str, option: str, case: Mapping[str, Any]) -> object:
        default = self._parameters[name].default
        if option == "ignore_index" and case[option] is None and isinstance(default, int):
            # It may not take None, and its default may be a class.
            return -100 if 0 <= default < max(case["num_classes"], 2) else default
        return case[option]
