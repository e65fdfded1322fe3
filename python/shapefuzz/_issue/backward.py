"""Writes the backward pass that a check may run from a call's result, whoever starts it."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import torch

from shapefuzz._issue.script import Script, parts_of
from shapefuzz._issue.values import listed


def tracked_in(value: object, path: str) -> dict[str, torch.Tensor]:
    parts = parts_of(value, path)
    return {at: one for at, one in parts if isinstance(one, torch.Tensor) and one.requires_grad}


def _aliased(value: Any) -> Any:
    """A hook on an alias runs before any of the user's, and gets only what comes from outside."""
    if type(value) in (tuple, list):
        return type(value)(map(_aliased, value))
    return value.view_as(value) if torch.is_tensor(value) and value.requires_grad else value


def watch_backward(
    script: Script, result: object, writing: Callable[[str], AbstractContextManager[None]]
) -> object:
    """Gives what to return in place of the result. `writing(event)` logs its errors as that."""
    if not script.leaves or not tracked_in(result, ""):
        return result
    name, leaves, has_begun = f"{script.role}_gradients", script.leaves, False

    def on_end() -> None:
        with writing("unprinted"):
            script.log("line", listed(f"{name} = [", (f"{one}.grad" for one in leaves), "]"))
            script.show(name, [one.grad for one in leaves.values()])
            script.log("returned", "")

    def on_gradient(key: int, gradient: torch.Tensor | None) -> None:
        nonlocal has_begun
        # A later call may have taken this result, and its variable.
        if gradient is None or (path := script.name_of(outputs[key])) is None:
            return
        with writing("problem"):
            script.log("root", json.dumps([path, script.values.code(gradient.detach())]))
        if not has_begun:
            has_begun = True
            torch.autograd.Variable._execution_engine.queue_callback(on_end)

    for leaf in leaves.values():
        leaf.retain_grad()
    result, outputs = _aliased(result), {}
    for path, output in tracked_in(result, script.role).items():
        outputs[id(output)] = output
        script.know(output, path)
        output.register_hook(functools.partial(on_gradient, id(output)))
    return result
