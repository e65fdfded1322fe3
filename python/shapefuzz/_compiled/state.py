"""What a module remembers from call to call."""

from __future__ import annotations

import functools
import inspect
import sys
from collections import deque
from typing import Any

import torch

from shapefuzz._outputs import is_code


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


class State:
    """Attributes and buffers as they are now. Weights are left out: calls seldom change one."""

    def __init__(self, modules: torch.nn.Module) -> None:
        self._containers: list[tuple[Any, Any]] = []
        self._tensors: list[tuple[torch.Tensor, torch.Tensor]] = []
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
                self._tensors.append((value, value.clone()))
        elif isinstance(value, dict | list | tuple | set | deque):
            if not isinstance(value, tuple):
                self._containers.append((value, value.copy()))
            for part in value.values() if isinstance(value, dict) else value:
                self._save(part)
        elif _is_users_object(value):
            self._save(vars(value))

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
        for tensor, values in self._tensors:
            if not tensor.equal(values):
                tensor.resize_(values.shape).copy_(values)
