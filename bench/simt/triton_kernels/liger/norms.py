"""Norms, whose backward passes sum the weights' gradients across programs."""

from liger_kernel.ops import (
    attn_res,
    fused_add_rms_norm,
    group_norm,
    layer_norm,
    modulated_rms_norm,
    poly_norm,
    rms_norm,
)
from torch import Tensor

from triton_kernels.liger.subjects import ROWS, subject

EPS = 1e-5


def normed(x: Tensor) -> Tensor:
    return x * (x.square().mean(-1, keepdim=True) + EPS).rsqrt()


def standardised(x: Tensor) -> Tensor:
    return normed(x - x.mean(-1, keepdim=True))


def plain_group_norm(x: Tensor, w: Tensor, b: Tensor, G: int) -> Tensor:
    return standardised(x.view(len(x), G, -1)).view_as(x) * w[:, None] + b[:, None]


def plain_attn_res(blocks: Tensor, query: Tensor, w: Tensor) -> Tensor:
    scores = (normed(blocks) * w * query).sum(-1, keepdim=True)
    return (scores.softmax(0) * blocks).sum(0)


SUBJECTS = [
    subject(
        "rms_norm",
        lambda x, w: rms_norm.LigerRMSNormFunction.apply(x, w, EPS),
        lambda x, w: normed(x) * w,
        f"x: T[B,D]; w: T[D]; {ROWS}",
        2,
    ),
    subject(
        "fused_add_rms_norm",
        lambda x, r, w: fused_add_rms_norm.LigerFusedAddRMSNormFunction.apply(x, r, w, EPS),
        lambda x, r, w: (normed(x + r) * w, x + r),
        f"x: T[B,D]; r: T[B,D]; w: T[D]; {ROWS}; where B == 1 or B == 5",
        3,
    ),
    subject(
        "modulated_rms_norm",
        lambda *tensors: modulated_rms_norm.LigerModulatedRMSNormFunction.apply(*tensors, EPS),
        lambda x, w, scale, shift: normed(x) * w * (1 + scale[:, None]) + shift[:, None],
        f"x: T[B,L,D]; w: T[D]; scale: T[B,D]; shift: T[B,D]; {ROWS}; where L == 1 or L == 3",
        4,
    ),
    subject(
        "layer_norm",
        lambda x, w, b: layer_norm.LigerLayerNormFunction.apply(x, w, b, EPS),
        lambda x, w, b: standardised(x) * w + b,
        f"x: T[B,D]; w: T[D]; b: T[D]; {ROWS}; where B == 1 or B == 5",
        3,
    ),
    subject(
        "group_norm",
        lambda x, w, b, G: group_norm.LigerGroupNormFunction.apply(x, w, b, len(w), G, EPS),
        plain_group_norm,
        """x: T[B,G*C,L]; w: T[G*C]; b: T[G*C]; G: int in 1..3; T in f32|bf16; B in 1..3;
        where (C == 1 and L == 130) or (C == 3 and L == 11)""",
        3,
    ),
    subject(
        "poly_norm",
        lambda x, w, b: poly_norm.LigerPolyNormFunction.apply(x, w, b, EPS),
        lambda x, w, b: w[0] * normed(x**3) + w[1] * normed(x**2) + w[2] * normed(x) + b,
        f"x: T[B,D]; w: T[3]; b: T[]; {ROWS}; where B == 1 or B == 5",
        3,
    ),
    subject(
        "attn_res",
        lambda *tensors: attn_res.LigerAttnResFunction.apply(*tensors, EPS),
        plain_attn_res,
        """blocks: T[N,B,D]; query: T[D] in -1..1; w: T[D] in -1..1; T in f32|bf16; B in 2..5;
        where (N == 3 and D == 130) or (N == 5 and D == 33)""",
        3,
    ),
]
