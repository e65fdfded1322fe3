"""What a module remembers from call to call."""

from __future__ import annotations

import functools
import inspect
import sys
from collections import deque
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz._core import Array
from shapefuzz._outputs import is_code
from shapefuzz._tensors import to_array


def _is_users_object(value: object) -> bool:
    """Such as a cache, and unlike a logger or a lock."""
    package = type(value).__module__.partition(".")[0]
    is_foreign = package in sys.stdlib_module_names or package == "torch"
    return hasattr(value, "__dict__") and not is_foreign and not is_code(value)


def modules_of(function: object) -> list[torch.nn.Module]:
    """Itself, the owner of a method, or those that a function names, as a loss does its model."""
    if isinstance(function, torch.nn.Module):
        return [function]
    if isinstance(function, functools.partial):
        parts = [function.func, *function.args, *function.keywords.values()]
        return [module for part in parts for module in modules_of(part)]
    if inspect.ismethod(function):
        return modules_of(function.__self__)
    if not inspect.isfunction(function):
        return []
    named = inspect.getclosurevars(function)
    values = [*named.nonlocals.values(), *named.globals.values()]
    return [one for one in values if isinstance(one, torch.nn.Module)]


@dataclass
class _Saved:
    tensor: torch.Tensor
    values: torch.Tensor

    def is_current(self) -> bool:
        """By its values: batch norm, `.data` and a custom operator write without a new version."""
        return self.tensor.dtype == self.values.dtype and self.tensor.equal(self.values)

    @functools.cached_property
    def array(self) -> Array | None:
        return to_array(self.values)


class State:
    """Attributes and buffers as they are now. Weights are left out: calls seldom change one."""

    def __init__(self, modules: torch.nn.Module, earlier: State | None = None) -> None:
        """It shares the `earlier` copy of each tensor that has not changed, such as a mask."""
        self._earlier: dict[int, _Saved] = earlier._tensors if earlier else {}
        self._containers: list[tuple[Any, Any]] = []
        self._tensors: dict[int, _Saved] = {}
        self._seen: set[int] = set()
        self._save(modules)

    def _save(self, value: object) -> None:
        if id(value) in self._seen or isinstance(value, torch.nn.Parameter):
            return
        self._seen.add(id(value))
        if isinstance(value, torch.nn.Module):
            self._save(vars(value))
        elif isinstance(value, torch.Tensor):
            if value.layout == torch.strided and not value.requires_grad:
                saved = self._earlier.get(id(value))
                if saved is None or not saved.is_current():
                    saved = _Saved(value, value.clone())
                self._tensors[id(value)] = saved
        elif isinstance(value, dict | list | tuple | set | deque):
            if not isinstance(value, tuple):
                self._containers.append((value, value.copy()))
            for part in value.values() if isinstance(value, dict) else value:
                self._save(part)
        elif _is_users_object(value):
            self._save(vars(value))

    def array_of(self, tensor: torch.Tensor) -> Array | None:
        saved = self._tensors.get(id(tensor))
        return saved.array if saved else to_array(tensor)

    def restore(self) -> None:
        """In place, since a graph is guarded on these very objects."""
        for container, contents in self._containers:
            if isinstance(container, list | deque):
                container.clear()
                container.extend(contents)
                continue
            for key in set(container) - set(contents):
                container.pop(key) if isinstance(container, dict) else container.remove(key)
            container.update(contents)
        for saved in self._tensors.values():
            if not saved.is_current():
                saved.tensor.resize_(saved.values.shape).copy_(saved.values)
