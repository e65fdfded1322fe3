"""Two kinds of attention, with masks that kernels write."""

import torch
import torch.nn.functional as F
from liger_kernel.ops.fused_neighborhood_attention import LigerFusedNeighborhoodAttentionFunction
from liger_kernel.ops.multi_token_attention import LigerMultiTokenAttentionFunction
from torch import Tensor

from triton_kernels.liger.subjects import subject

WINDOW = 7


def plain_neighborhood(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    positions = torch.arange(q.shape[2])
    is_far = (positions[:, None] - positions).abs() > WINDOW // 2
    scores = q @ k.mT / q.shape[3] ** 0.5
    return scores.masked_fill(is_far, -torch.inf).softmax(3) @ v


def plain_multi_token(scores: Tensor, w: Tensor, bias: Tensor) -> Tensor:
    """The convolution looks back over queries, and both ways over keys."""
    is_later = torch.ones_like(scores, dtype=torch.bool).triu(1)
    weights = scores.masked_fill(is_later, -torch.inf).softmax(3)
    return F.conv2d(F.pad(weights, (1, 1, 2, 0)), w, bias).tril()


SUBJECTS = [
    subject(
        "fused_neighborhood_attention",
        lambda q, k, v: LigerFusedNeighborhoodAttentionFunction.apply(q, k, v, WINDOW),
        plain_neighborhood,
        """q: f32[1,2,L,D] in -1..1; k: f32[1,2,L,D] in -1..1; v: f32[1,2,L,D];
        where (L == 17 and D == 24) or (L == 65 and D == 16)""",
        3,
    ),
    subject(
        "multi_token_attention",
        lambda scores, w, bias: LigerMultiTokenAttentionFunction.apply(scores, w, bias, 1, 1),
        plain_multi_token,
        """scores: T[B,2,L,L]; w: T[2,2,3,3]; bias: T[2]; T in f32|bf16; B in 1..2;
        where L == 1 or L == 5 or L == 65""",
        3,
    ),
]
