"""The record of a mistake, and what the examples share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import torch
from torch import Tensor

Call = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]
Make = Callable[[bool], Call]


@dataclass(frozen=True)
class Mistake:
    """`make(planted)` gives the mistaken or the correct form, and the example's arguments."""

    name: str
    why: str
    make: Make


def mistake(into: list[Mistake], why: str) -> Callable[[Make], Make]:
    """Adds the decorated builder to `into`, under the builder's own name."""

    def add(build: Make) -> Make:
        @wraps(build)
        def make(planted: bool) -> Call:
            # Both forms get the same weights and inputs, and the caller's generator is left alone.
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(0)
                subject, args, kwargs = build(planted)
            if isinstance(subject, torch.nn.Module):
                subject.eval()
            return subject, args, kwargs

        into.append(Mistake(build.__name__, why, make))
        return make

    return add


def require(condition: bool | Tensor, message: str) -> None:
    if not condition:
        raise ValueError(message)


def check_images(x: Tensor, channels: int | None = None) -> None:
    require(x.ndim == 4 and x.numel() > 0, "expected non-empty (B, C, H, W) images")
    require(x.is_floating_point(), "expected floating-point images")
    require(channels in (None, x.shape[1]), f"expected {channels} channels")


def check_tokens(x: Tensor, width: int | None = None, mask: Tensor | None = None) -> None:
    require(x.ndim == 3 and x.numel() > 0, "expected non-empty (B, T, D) tokens")
    require(x.is_floating_point(), "expected floating-point tokens")
    require(width in (None, x.shape[2]), f"expected {width} features")
    if mask is not None:
        require(mask.shape == x.shape[:2], "expected a (B, T) mask")
        require(((mask == 0) | (mask == 1)).all(), "expected a mask of zeros and ones")


def check_labels(labels: Tensor, classes: int) -> None:
    require(labels.dtype == torch.long, "expected int64 labels")
    require(((labels >= 0) & (labels < classes)).all(), f"expected labels in [0, {classes})")


def length_mask(*lengths: int) -> Tensor:
    """The mask that a tokenizer gives for right-padded sentences of these lengths."""
    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()
