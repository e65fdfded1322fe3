"""Turns a function into its CPU reference, or into one that also runs backward."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def on_cpu(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrapper(*arguments: object) -> Any:
        return function(*(one.cpu() if isinstance(one, Tensor) else one for one in arguments))

    return wrapper


def with_gradients(function: Callable[..., Tensor], count: int = 1) -> Callable[..., Any]:
    """Returns the result, and the gradients of the first `count` arguments."""

    @functools.wraps(function)
    def wrapper(*arguments: Any) -> tuple[Tensor, ...]:
        leaves = [one.detach().requires_grad_() for one in arguments[:count]]
        result = function(*leaves, *arguments[count:])
        # Uneven, so that a gradient sent to the wrong element shows.
        incoming = (torch.arange(result.numel()) % 7 + 1).view(result.shape).to(result) / 4
        return result.detach(), *torch.autograd.grad(result, leaves, incoming)

    return wrapper
