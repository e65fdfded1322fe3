"""What a module remembers from call to call."""

from __future__ import annotations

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


class State:
    """Its attributes and buffers as they are now. Weights are left out: calls seldom change one."""

    def __init__(self, function: object) -> None:
        self._containers: list[tuple[Any, Any]] = []
        self._tensors: list[tuple[torch.Tensor, torch.Tensor]] = []
        self._seen: set[int] = set()
        self._save(function)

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
