"""Segmented reductions with shuffles and compare-and-swap atomics, in every width and in half."""

from collections.abc import Callable

import torch
import torch_scatter
from subject import Subject
from torch import Tensor

from extensions.wrappers import on_cpu, with_gradients


def pointers(index: Tensor, size: int) -> Tensor:
    bounds = torch.arange(size + 1, device=index.device)
    return (index < bounds[:, None]).sum(1)


def extremes(src: Tensor, found: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
    """The index of either of two equal values is right, so look the indices up."""
    values, indices = found
    return values, torch.cat([src, torch.zeros_like(src[:1])]).gather(0, indices)


def scatter_mul(src: Tensor, index: Tensor, size: int) -> Tensor:
    return torch_scatter.scatter_mul(src, index, 0, dim_size=size)


def scatter_extreme(src: Tensor, index: Tensor, size: int, largest: bool) -> object:
    reduce = torch_scatter.scatter_max if largest else torch_scatter.scatter_min
    return extremes(src, reduce(src, index, 0, dim_size=size))


def coo_sum(src: Tensor, index: Tensor, size: int, mean: bool = False) -> Tensor:
    reduce = torch_scatter.segment_mean_coo if mean else torch_scatter.segment_sum_coo
    return reduce(src, index.sort().values, dim_size=size)


def coo_extreme(src: Tensor, index: Tensor, size: int, largest: bool) -> object:
    reduce = torch_scatter.segment_max_coo if largest else torch_scatter.segment_min_coo
    return extremes(src, reduce(src, index.sort().values, dim_size=size))


def csr_sum(src: Tensor, index: Tensor, size: int, mean: bool = False) -> Tensor:
    reduce = torch_scatter.segment_mean_csr if mean else torch_scatter.segment_sum_csr
    return reduce(src, pointers(index, size))


def csr_extreme(src: Tensor, index: Tensor, size: int, largest: bool) -> object:
    reduce = torch_scatter.segment_max_csr if largest else torch_scatter.segment_min_csr
    return extremes(src, reduce(src, pointers(index, size)))


def in_half(total: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The kernels sum in half precision, in any order. Sums up to 256 are exact."""

    def wrapper(src: Tensor, index: Tensor, size: int, bfloat: bool) -> Tensor:
        return total(src.to(torch.bfloat16 if bfloat else torch.float16), index, size)

    wrapper.__name__ = wrapper.__qualname__ = f"{total.__name__}_in_half"
    return wrapper


def subject(file: str, function: Callable[..., object], src: str, options: str = "") -> Subject:
    inputs = f"src: {src}; index: i64[N] in 0..<size; size: int in 1..40; N in 1..256; K in 1..34"
    path = f"csrc/cuda/{file}_cuda.cu"
    return Subject("torch-scatter", path, function, inputs + options, on_cpu(function))


ANY_DTYPE = "f32|f64|f16|bf16|u8|i8|i16|i32|i64[N,K]"

SUBJECTS = [
    # The package leaves scatter_sum and scatter_mean to torch.
    subject("scatter", scatter_mul, "f32|f64[N,K] in 0.75..1.25"),
    subject("scatter", scatter_extreme, ANY_DTYPE, "; largest: bool"),
    *(
        one
        for file, total, extreme in [
            ("segment_coo", coo_sum, coo_extreme),
            ("segment_csr", csr_sum, csr_extreme),
        ]
        for one in (
            # Backward runs the file's gather kernels.
            subject(file, with_gradients(total), "f32|f64[N,K]", "; mean: bool"),
            subject(file, total, "i32|i64[N,K]"),
            subject(file, in_half(total), "i8[N,K] in -1..1", "; bfloat: bool"),
            subject(file, extreme, ANY_DTYPE, "; largest: bool"),
        )
    ),
]
