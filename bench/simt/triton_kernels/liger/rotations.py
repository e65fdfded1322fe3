"""Rotary embeddings of queries and keys, most of them in place."""

import torch
from liger_kernel.ops.llama4_rope import LigerLlama4RopeFunction
from liger_kernel.ops.qwen2vl_mrope import LigerQwen2VLMRopeFunction
from liger_kernel.ops.rope import LigerRopeFunction, LigerStridedRopeFunction
from torch import Tensor

from triton_kernels.liger.subjects import subject

Pair = tuple[Tensor, Tensor]


def tables(angles: Tensor) -> Pair:
    return angles.cos().tile(2), angles.sin().tile(2)


def rotated(q: Tensor, k: Tensor, angles: Tensor) -> Pair:
    def rotate(x: Tensor) -> Tensor:
        a, b = x.chunk(2, -1)
        cos, sin = angles.cos(), angles.sin()
        return torch.cat([a * cos - b * sin, b * cos + a * sin], -1)

    return rotate(q), rotate(k)


def sections(angles: Tensor) -> list[int]:
    half = angles.shape[-1]
    return [half - 2 * (half // 3), half // 3, half // 3]


def plain_mrope(q: Tensor, k: Tensor, angles: Tensor) -> Pair:
    parts = [part[axis] for axis, part in enumerate(angles.split(sections(angles), -1))]
    return rotated(q, k, torch.cat(parts, -1)[:, None])


def plain_llama4(q: Tensor, k: Tensor, angles: Tensor) -> Pair:
    def rotate(x: Tensor) -> Tensor:
        pairs = torch.view_as_complex(x.unflatten(-1, (-1, 2)))
        return torch.view_as_real(pairs * (1j * angles[:, None]).exp()).flatten(-2)

    return rotate(q), rotate(k)


SIZES = "T in f32|bf16; L in 1..4; where (B == 1 and D == 3) or (B == 2 and D == 40)"
HEADS_FIRST = "q: T[B,3,L,2*D]; k: T[B,1,L,2*D]"
HEADS_LAST = "q: T[B,L,3,2*D]; k: T[B,L,1,2*D]"

SUBJECTS = [
    subject(
        "rope",
        lambda q, k, angles: LigerRopeFunction.apply(q, k, *tables(angles)),
        lambda q, k, angles: rotated(q, k, angles[:, None]),
        f"{HEADS_FIRST}; angles: f32[B,L,D]; {SIZES}",
        2,
    ),
    subject(
        "rope",
        lambda q, k, angles: LigerStridedRopeFunction.apply(q, k, *tables(angles), None, 1),
        lambda q, k, angles: rotated(q, k, angles[:, None]),
        f"{HEADS_LAST}; angles: f32[L,D]; {SIZES}",
        2,
        "strided_rope",
    ),
    subject(
        "qwen2vl_mrope",
        lambda q, k, angles: LigerQwen2VLMRopeFunction.apply(
            q, k, *tables(angles), sections(angles)
        ),
        plain_mrope,
        f"{HEADS_FIRST}; angles: f32[3,B,L,D]; {SIZES}",
        2,
    ),
    subject(
        "llama4_rope",
        lambda q, k, angles: LigerLlama4RopeFunction.apply(q, k, (1j * angles).exp()),
        plain_llama4,
        f"{HEADS_LAST}; angles: f32[L,D]; {SIZES}",
        2,
    ),
]
