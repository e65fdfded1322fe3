"""Embedding lookup. One program copies one block of one row of the table."""

import torch
import triton
import triton.language as tl

BLOCK = 64


@triton.jit
def embedding(
    table_ptr: tl.tensor,
    ids_ptr: tl.tensor,
    y_ptr: tl.tensor,
    width: tl.tensor,
    ids_stride: tl.tensor,
    block: tl.constexpr,
) -> None:
    position = tl.program_id(0).to(tl.int64)
    cols = tl.program_id(1) * block + tl.arange(0, block)
    row = tl.load(ids_ptr + position * ids_stride).to(tl.int64)
    values = tl.load(table_ptr + row * width + cols, mask=cols < width)
    tl.store(y_ptr + position * width + cols, values, mask=cols < width)


def run(table: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
    n, width = ids.shape[0], table.shape[1]
    y = torch.empty((n, width), dtype=table.dtype, device=table.device)
    grid = (n, triton.cdiv(width, BLOCK))
    embedding[grid](table, ids, y, width, ids.stride(0), block=BLOCK)
    return y
