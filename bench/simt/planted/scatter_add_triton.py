"""Adds each value to the element that its index names. Indices may repeat."""

import torch
import triton
import triton.language as tl

BLOCK = 128


@triton.jit
def scatter_add(
    y_ptr: tl.tensor, index_ptr: tl.tensor, values_ptr: tl.tensor, n: tl.tensor, block: tl.constexpr
) -> None:
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    mask = offsets < n
    targets = y_ptr + tl.load(index_ptr + offsets, mask=mask, other=0)
    values = tl.load(values_ptr + offsets, mask=mask, other=0.0)
    tl.atomic_add(targets, values, mask=mask)


def run(base: torch.Tensor, index: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    n = index.shape[0]
    y = torch.empty(base.shape, dtype=base.dtype, device=base.device).copy_(base)
    scatter_add[(triton.cdiv(n, BLOCK),)](y, index, values, n, block=BLOCK)
    return y
