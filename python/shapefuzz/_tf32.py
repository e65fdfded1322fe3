"""Torch's switches for computing float32 with fewer digits."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import torch

from shapefuzz import _core


def _switches_of_operators() -> list[Any]:
    """Torch 2.9 added these. Once a program sets one, torch refuses to read the older switches."""
    backends: Any = torch.backends
    products = [backends.cuda.matmul, backends.mkldnn.matmul]
    on_gpu = _core.device_name() == "cuda"
    return [*products, backends.cudnn.conv, backends.cudnn.rnn] if on_gpu else products


def allows_tf32() -> bool:
    """Convolutions on a GPU do by default, and matrix products once they are asked to."""
    try:
        products, convolutions = (
            torch.get_float32_matmul_precision(),
            torch.backends.cudnn.allow_tf32,
        )
    except RuntimeError:
        return any(one.fp32_precision in ("tf32", "bf16") for one in _switches_of_operators())
    return products != "highest" or (convolutions and _core.device_name() == "cuda")


def without_tf32(work: Callable[[], None]) -> None:
    cudnn = torch.backends.cudnn
    with contextlib.ExitStack() as undo:
        try:
            products, convolutions = torch.get_float32_matmul_precision(), cudnn.allow_tf32
        except RuntimeError:
            for switch in _switches_of_operators():
                undo.callback(setattr, switch, "fp32_precision", switch.fp32_precision)
                switch.fp32_precision = "ieee"
        else:
            undo.callback(torch.set_float32_matmul_precision, products)
            undo.callback(setattr, cudnn, "allow_tf32", convolutions)
            torch.set_float32_matmul_precision("highest")
            cudnn.allow_tf32 = False
        work()
