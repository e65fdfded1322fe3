"""A module or function of an outside library, and one example call of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch


@dataclass
class Subject:
    name: str
    make: Callable[[], Any]
    #: Gives `sf.like(...)`. Its parameters are the sizes that are truly free, model-labelled from
    #: the library's source, and their defaults make the example.
    example: Callable[..., Any]

    def function(self) -> Any:
        torch.manual_seed(0)
        made = self.make()
        return made.eval() if isinstance(made, torch.nn.Module) else made


def labels(classes: int, *shape: int) -> torch.Tensor:
    return torch.randint(classes, shape)


def padding_mask(batch: int, length: int) -> torch.Tensor:
    """As a tokenizer gives it."""
    lengths = (length - 2 * torch.arange(batch)).clamp(min=1)
    return (torch.arange(length) < lengths[:, None]).long()


def boxes(count: int) -> torch.Tensor:
    corner = torch.rand(count, 2) * 20
    return torch.cat([corner, corner + 1 + torch.rand(count, 2) * 10], 1)
