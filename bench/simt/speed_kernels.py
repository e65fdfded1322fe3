"""Prints the launches a second of three Triton kernels, on simt or in Triton's own interpreter."""

import json
import os
import time
from collections.abc import Callable

import torch
import triton
import triton.language as tl

DEVICE = "cpu" if os.environ["TRITON_INTERPRET"] == "1" else "cuda"
Launch = Callable[[], object]


@triton.jit
def softmax(x, y, columns, BLOCK: tl.constexpr):
    at = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < columns
    row = tl.load(x + at, mask=inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(y + at, powers / tl.sum(powers, 0), mask=inside)


@triton.jit
def layer_norm(x, weight, bias, y, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * columns + column, column < columns
    row = tl.load(x + at, mask=inside, other=0.0)
    centred = tl.where(inside, row - tl.sum(row, 0) / columns, 0.0)
    scaled = centred * tl.rsqrt(tl.sum(centred * centred, 0) / columns + 1e-5)
    scaled = scaled * tl.load(weight + column, mask=inside) + tl.load(bias + column, mask=inside)
    tl.store(y + at, scaled, mask=inside)


@triton.jit
def matmul(a, b, c, inner: tl.constexpr, columns, TILE: tl.constexpr):
    row = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    column = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, inner, TILE):
        k = start + tl.arange(0, TILE)
        total += tl.dot(
            tl.load(a + row * inner + k[None, :]), tl.load(b + k[:, None] * columns + column)
        )
    tl.store(c + row * columns + column, total)


def _rate(launch: Launch, output: torch.Tensor, want: torch.Tensor) -> float:
    launch()
    torch.testing.assert_close(output.cpu(), want.cpu(), rtol=1e-3, atol=1e-3)
    start, count = time.process_time(), 0
    while time.process_time() - start < 1:
        for _ in range(10):
            launch()
        # It waits for the launches.
        output.cpu()
        count += 10
    return count / (time.process_time() - start)


def _of_rows(rows: int, columns: int) -> dict[str, float]:
    x = torch.randn(rows, columns, device=DEVICE)
    y, (weight, bias) = torch.empty_like(x), torch.randn(2, columns, device=DEVICE)
    normed = torch.nn.functional.layer_norm(x, [columns], weight, bias)
    return {
        f"softmax [{rows},{columns}]": _rate(
            lambda: softmax[rows,](x, y, columns, columns), y, x.softmax(-1)
        ),
        f"layer norm [{rows},{columns}]": _rate(
            lambda: layer_norm[rows,](x, weight, bias, y, columns, columns), y, normed
        ),
    }


def _of_product(rows: int, columns: int, inner: int) -> dict[str, float]:
    a, b = (torch.randn(shape, device=DEVICE).half() for shape in [(rows, inner), (inner, columns)])
    c = torch.empty(rows, columns, device=DEVICE)
    grid = rows // 32, columns // 32
    rate = _rate(lambda: matmul[grid](a, b, c, inner, columns, 32), c, a.float() @ b.float())
    return {f"matmul {rows} x {columns} x {inner}": rate}


if __name__ == "__main__":
    torch.set_num_threads(1)
    small = _of_rows(4, 128) | _of_product(32, 32, 32)
    print(json.dumps(small | _of_rows(16, 512) | _of_product(64, 64, 128)))
