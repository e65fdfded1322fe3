"""Layer norm of each row of a strided matrix, in three passes over the row."""

import torch
import triton
import triton.language as tl

BLOCK = 128


@triton.jit
def layer_norm(
    x_ptr: tl.tensor,
    weight_ptr: tl.tensor,
    bias_ptr: tl.tensor,
    y_ptr: tl.tensor,
    n: tl.tensor,
    row_stride: tl.tensor,
    col_stride: tl.tensor,
    block: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    x_ptr += row * row_stride
    y_ptr += row * n
    lanes = tl.arange(0, block).to(tl.int64)

    sums = tl.zeros([block], tl.float32)
    for start in range(0, n, block):
        cols = start + lanes
        sums += tl.load(x_ptr + cols * col_stride, mask=cols < n, other=0.0)
    mean = tl.sum(sums, 0) / n

    squares = tl.zeros([block], tl.float32)
    for start in range(0, n, block):
        cols = start + lanes
        x = tl.load(x_ptr + cols * col_stride, mask=cols < n, other=0.0)
        centred = tl.where(cols < n, x - mean, 0.0)
        squares += centred * centred
    scale = 1.0 / tl.sqrt(tl.sum(squares, 0) / n + 1e-5)

    for start in range(0, n, block):
        cols = start + lanes
        x = tl.load(x_ptr + cols * col_stride, mask=cols < n, other=0.0)
        weight = tl.load(weight_ptr + cols, mask=cols < n, other=0.0)
        bias = tl.load(bias_ptr + cols, mask=cols < n, other=0.0)
        tl.store(y_ptr + cols, (x - mean) * scale * weight + bias, mask=cols < n)


def run(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    rows, n = x.shape
    y = torch.empty((rows, n), dtype=x.dtype, device=x.device)
    layer_norm[(rows,)](x, weight, bias, y, n, *x.stride(), block=BLOCK)
    return y
