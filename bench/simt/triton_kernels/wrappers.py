"""Runs a function backward too, and makes sure that it launches Triton kernels."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch
import triton
from torch import Tensor

Function = Callable[..., Any]


@contextlib.contextmanager
def launching(what: str) -> Iterator[None]:
    """A silent fallback to torch's own operators would agree with any reference."""
    launches: list[object] = []
    hooks = triton.knobs.runtime.launch_enter_hook
    hooks.add(launches.append)
    try:
        yield
    finally:
        hooks.remove(launches.append)
    if not launches:
        raise RuntimeError(f"{what} launched no Triton kernel")


def with_gradients(function: Function, count: int, watched: tuple[str, ...] = ()) -> Function:
    """Returns the results, and the gradients of the first `count` arguments.

    `watched` names the passes, "forward" and "backward", that must launch a Triton kernel.
    """

    def during(name: str) -> contextlib.AbstractContextManager[None]:
        return launching(f"the {name} pass") if name in watched else contextlib.nullcontext()

    @functools.wraps(function)
    def wrapper(*arguments: Any) -> tuple[Tensor, ...]:
        leaves = [one.detach().requires_grad_() for one in arguments[:count]]
        with during("forward"):
            returned = function(*leaves, *arguments[count:])
        results = returned if isinstance(returned, tuple) else (returned,)
        # Some backward passes reuse the memory of the forward pass.
        copies = tuple(one.detach().clone() for one in results)
        if not leaves:
            return copies
        roots = [one for one in results if one.requires_grad]
        # Uneven, so that a gradient sent to the wrong element shows.
        incoming = [
            (torch.arange(one.numel()) % 7 + 1).view(one.shape).to(one) / 4 for one in roots
        ]
        with during("backward"):
            return *copies, *torch.autograd.grad(roots, leaves, incoming)

    return wrapper


def on_cpu_in_float64(function: Function) -> Function:
    def moved(value: object) -> object:
        if not isinstance(value, Tensor):
            return value
        return value.cpu().double() if value.is_floating_point() else value.cpu()

    return functools.wraps(function)(lambda *arguments: function(*map(moved, arguments)))
