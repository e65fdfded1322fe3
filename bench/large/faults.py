"""Counters that stick and offsets that wrap, each beside its correct form."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

import shapefuzz as sf


@dataclass(frozen=True)
class Fault:
    name: str
    #: Given the dtype that counts or indexes, the arguments of `sf.find`.
    search: Callable[[Any], tuple[Any, ...]]
    narrow: Any
    wide: Any
    keywords: dict[str, Any] = field(default_factory=dict)


def count(dtype: Any, mask: Tensor) -> Tensor:
    """One by one, as a kernel's loop counts."""
    running = np.add.accumulate(mask.flatten().numpy(), dtype=dtype)
    return torch.tensor(float(running[-1]), dtype=torch.float32)


def mean(dtype: Any, x: Tensor) -> Tensor:
    running = np.add.accumulate(x.numpy(), dtype=dtype)
    return torch.tensor(running[-1] / len(x), dtype=torch.float32)


def copy(dtype: torch.dtype, x: Tensor) -> Tensor:
    return x[torch.arange(len(x)).to(dtype).long().clamp(max=len(x) - 1)]


def last_column(dtype: torch.dtype, x: Tensor) -> Tensor:
    rows, columns = x.shape
    offsets = torch.arange(rows) * columns + columns - 1
    return x.flatten()[offsets.to(dtype).long()]


def confusion(dtype: torch.dtype, pred: Tensor, target: Tensor, num_classes: int) -> Tensor:
    cells = (target * num_classes + pred).flatten()
    counts = torch.zeros(num_classes**2, dtype=dtype)
    counts.index_add_(0, cells, torch.ones(len(cells), dtype=dtype))
    return counts.view(num_classes, num_classes).float()


def iou(dtype: torch.dtype, pred: Tensor, target: Tensor, num_classes: int) -> Tensor:
    counts = confusion(dtype, pred, target, num_classes)
    return counts.diag() / (counts.sum(0) + counts.sum(1) - counts.diag())


def function(body: Callable[..., Tensor], inputs: Any) -> Callable[[Any], tuple[Any, ...]]:
    return lambda dtype: (partial(body, dtype), inputs)


def metric(body: Callable[..., Tensor], score: Any) -> Callable[[Any], tuple[Any, ...]]:
    return lambda dtype: (sf.segmentation(partial(body, dtype), score=score, checks_shapes=False),)


COUNTED = {"ref": lambda mask: mask.count_nonzero().float()}
LAST = {"ref": lambda x: x[:, -1].clone()}
FAULTS = [
    Fault("f16_count", function(count, "mask: bool[N]"), np.float16, np.int64, COUNTED),
    Fault("f32_count", function(count, "mask: bool[H,W]"), np.float32, np.int64, COUNTED),
    Fault(
        "f32_mean",
        function(mean, "x: f32[N]"),
        np.float32,
        np.float64,
        {"ref": lambda x: x.mean()},
    ),
    Fault("f32_confusion", metric(confusion, "confusion"), torch.float32, torch.int64),
    Fault("f32_iou", metric(iou, "iou"), torch.float32, torch.int64),
    Fault(
        "i16_offset", function(copy, "x: f32[N]"), torch.int16, torch.int64, {"ref": torch.clone}
    ),
    Fault(
        "f32_offset", function(copy, "x: f32[N]"), torch.float32, torch.int64, {"ref": torch.clone}
    ),
    Fault(
        "i16_offset_like",
        function(copy, sf.like(torch.randn(10))),
        torch.int16,
        torch.int64,
        {"ref": torch.clone},
    ),
    Fault(
        "i32_offset",
        function(last_column, "x: u8[B,L] contiguous; B in 1..65536"),
        torch.int32,
        torch.int64,
        {**LAST, "memory": "7G"},
    ),
]
