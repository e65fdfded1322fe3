"""Sum of each column of a strided matrix, as in the gradient of a bias."""

import torch
import triton
import triton.language as tl

BLOCK_ROWS = 32
BLOCK_COLS = 64


@triton.jit
def column_sum(
    x_ptr: tl.tensor,
    y_ptr: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    row_stride: tl.tensor,
    col_stride: tl.tensor,
    block_rows: tl.constexpr,
    block_cols: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * block_rows + tl.arange(0, block_rows)
    cols = tl.program_id(1) * block_cols + tl.arange(0, block_cols)
    mask = (rows[:, None] < m) & (cols[None, :] < n)
    offsets = rows[:, None] * row_stride + cols[None, :] * col_stride
    tile = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    tl.atomic_add(y_ptr + cols, tl.sum(tile, 0), mask=cols < n)


def run(x: torch.Tensor) -> torch.Tensor:
    m, n = x.shape
    y = torch.empty(n, dtype=x.dtype, device=x.device).zero_()
    grid = (triton.cdiv(m, BLOCK_ROWS), triton.cdiv(n, BLOCK_COLS))
    column_sum[grid](x, y, m, n, *x.stride(), block_rows=BLOCK_ROWS, block_cols=BLOCK_COLS)
    return y
