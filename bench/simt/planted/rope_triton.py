"""Rotary position embedding. One program rotates the two halves of one head of one token."""

import torch
import triton
import triton.language as tl

BLOCK = 64  # The widest half of a head.


@triton.jit
def rope(
    x_ptr: tl.tensor,
    cos_ptr: tl.tensor,
    sin_ptr: tl.tensor,
    y_ptr: tl.tensor,
    heads: tl.tensor,
    half: tl.tensor,
    token_stride: tl.tensor,
    head_stride: tl.tensor,
    dim_stride: tl.tensor,
    block: tl.constexpr,
) -> None:
    slot = tl.program_id(0)
    token = (slot // heads).to(tl.int64)
    head = (slot % heads).to(tl.int64)
    dims = tl.arange(0, block).to(tl.int64)
    mask = dims < half
    x_ptr += token * token_stride + head * head_stride
    y_ptr += slot.to(tl.int64) * 2 * half

    angles = token * half + dims
    cos = tl.load(cos_ptr + angles, mask=mask, other=0.0)
    sin = tl.load(sin_ptr + angles, mask=mask, other=0.0)
    first = tl.load(x_ptr + dims * dim_stride, mask=mask, other=0.0)
    second = tl.load(x_ptr + (half + dims) * dim_stride, mask=mask, other=0.0)
    tl.store(y_ptr + dims, first * cos - second * sin, mask=mask)
    tl.store(y_ptr + half + dims, second * cos + first * sin, mask=mask)


def run(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    tokens, heads, width = x.shape
    y = torch.empty(x.shape, dtype=x.dtype, device=x.device)
    rope[(tokens * heads,)](x, cos, sin, y, heads, width // 2, *x.stride(), block=BLOCK)
    return y
