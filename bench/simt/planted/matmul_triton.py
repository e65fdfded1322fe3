"""Tiled product of two strided matrices."""

import torch
import triton
import triton.language as tl

BLOCK = 32


@triton.jit
def matmul(
    a_ptr: tl.tensor,
    b_ptr: tl.tensor,
    c_ptr: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    a_row: tl.tensor,
    a_col: tl.tensor,
    b_row: tl.tensor,
    b_col: tl.tensor,
    block: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * block + tl.arange(0, block)[:, None]
    cols = tl.program_id(1) * block + tl.arange(0, block)[None, :]
    ks = tl.arange(0, block)
    a_ptrs = a_ptr + rows * a_row + ks[None, :] * a_col
    b_ptrs = b_ptr + ks[:, None] * b_row + cols * b_col

    total = tl.zeros([block, block], tl.float32)
    for step in range(tl.cdiv(k, block)):
        remaining = k - step * block
        a = tl.load(a_ptrs, mask=(rows < m) & (ks[None, :] < remaining), other=0.0)
        b = tl.load(b_ptrs, mask=(ks[:, None] < remaining) & (cols < n), other=0.0)
        # The default, TF32, would round the inputs to ten bits.
        total += tl.dot(a, b, input_precision="ieee")
        a_ptrs += block * a_col
        b_ptrs += block * b_row
    tl.store(c_ptr + rows * n + cols, total, mask=(rows < m) & (cols < n))


def run(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    m, k = a.shape
    n = b.shape[1]
    c = torch.empty((m, n), dtype=a.dtype, device=a.device)
    grid = (triton.cdiv(m, BLOCK), triton.cdiv(n, BLOCK))
    matmul[grid](a, b, c, m, n, k, *a.stride(), *b.stride(), block=BLOCK)
    return c
