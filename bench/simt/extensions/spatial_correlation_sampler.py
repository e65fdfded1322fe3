"""FlowNet's correlation: packed accessors, and sums in shared memory."""

from spatial_correlation_sampler import spatial_correlation_sample
from subject import Subject
from torch import Tensor

from extensions.wrappers import on_cpu, with_gradients


def correlate(
    a: Tensor, b: Tensor, kernel: int, radius: int, stride: int, pad: int, gap: int, patch_gap: int
) -> Tensor:
    return spatial_correlation_sample(a, b, kernel, 2 * radius + 1, stride, pad, gap, patch_gap)


def images(most_radius: int) -> str:
    return f"""
        a: T[B,C,H,W] contiguous; b: T[B,C,H,W] contiguous;
        kernel: int in 1..3; radius: int in 0..{most_radius};
        stride: int in 1..2; pad: int in 0..2; gap: int in 1..2; patch_gap: int in 1..2;
        T in f32|f64; B in 1..2; C in 1..34; H in 1..5; W in 1..5;
        where (kernel - 1) * gap < H + 2 * pad and (kernel - 1) * gap < W + 2 * pad"""


SUBJECTS = [
    Subject(
        "spatial-correlation-sampler",
        "Correlation_Module/correlation_cuda_kernel.cu",
        with_gradients(correlate, 2),
        images(most_radius),
        on_cpu(with_gradients(correlate, 2)),
    )
    # From one shift to the next, the forward kernel reuses its shared memory with no barrier.
    for most_radius in (3, 0)
]
