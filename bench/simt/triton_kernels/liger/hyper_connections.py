"""The three operators of mhc.py, which mix several residual streams."""

import torch
from liger_kernel.ops import mhc
from torch import Tensor

from triton_kernels.liger.subjects import subject

EPS, ITERATIONS, POST_SCALE = 1e-6, 3, 2.0


def coefficients(x: Tensor, phi: Tensor, b: Tensor, alpha: Tensor) -> tuple[Tensor, ...]:
    options = True, ITERATIONS, EPS, EPS, EPS, POST_SCALE
    return mhc.LigerMHCCoeffsFunction.apply(x, phi, b, *alpha, *options)


def plain_coefficients(x: Tensor, phi: Tensor, b: Tensor, alpha: Tensor) -> tuple[Tensor, ...]:
    streams, flat = x.shape[1], x.flatten(1)
    mix = flat @ phi * (flat.square().mean(1, keepdim=True) + EPS).rsqrt()
    sizes = [streams, streams, streams**2]
    pre, post, mixing = (mix * alpha.repeat_interleave(torch.tensor(sizes)) + b).split(sizes, 1)
    matrix = mixing.view(-1, streams, streams).softmax(2) + EPS
    for axis in [1, *[2, 1] * (ITERATIONS - 1)]:
        matrix = matrix / (matrix.sum(axis, keepdim=True) + EPS)
    return pre.sigmoid() + EPS, post.sigmoid() * POST_SCALE, matrix


SIZES = "where (N == 1 and C == 5) or (N == 33 and C == 130)"

SUBJECTS = [
    subject(
        "mhc",
        coefficients,
        plain_coefficients,
        f"""x: bf16[N,2,C]; phi: bf16[2*C,8] in -0.25..0.25; b: f32[8] in -1..1;
        alpha: f32[3] in -1..1; {SIZES}""",
        4,
        "mhc_coefficients",
    ),
    subject(
        "mhc",
        lambda x, pre: mhc.LigerMHCPreFunction.apply(x, pre),
        lambda x, pre: (x * pre[..., None]).sum(1),
        f"x: f32[N,2,C]; pre: f32[N,2]; {SIZES}",
        2,
        "mhc_pre",
    ),
    subject(
        "mhc",
        lambda *tensors: mhc.LigerMHCPostResFunction.apply(*tensors),
        lambda x, f, post, mixing: mixing @ x + post[..., None] * f[:, None],
        f"x: f32[N,2,C]; f: f32[N,C]; post: f32[N,2]; mixing: f32[N,2,2]; {SIZES}",
        4,
        "mhc_post_res",
    ),
]
