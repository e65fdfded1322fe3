"""Losses of reinforcement learning."""

import torch
from liger_kernel.ops.fused_linear_score_centering import LigerFusedLinearScoreCenteringFunction
from liger_kernel.ops.grpo_loss import GrpoLossFunction
from torch import Tensor

from triton_kernels.liger.subjects import subject

TEMPERATURE, BETA, CLIP = 0.75, 0.125, 0.25
HEAD = 3


def grpo(
    logits: Tensor, old: Tensor, base: Tensor, ids: Tensor, gains: Tensor, mask: Tensor, whole: bool
) -> Tensor:
    options = TEMPERATURE, BETA, CLIP, CLIP, True, "grpo", None, False
    level = "sequence" if whole else "token"
    return GrpoLossFunction.apply(logits, old, base, ids, gains, mask, *options, level)[0]


def plain_grpo(
    logits: Tensor, old: Tensor, base: Tensor, ids: Tensor, gains: Tensor, mask: Tensor, whole: bool
) -> Tensor:
    log_p = (logits[:, :-1] / TEMPERATURE).log_softmax(2).gather(2, ids[..., None])[..., 0]
    change = log_p - old
    if whole:
        change = (change * mask).sum(1, keepdim=True) / mask.sum(1, keepdim=True).clamp(min=1)
    ratio, gains = change.exp(), gains[:, None]
    gain = torch.minimum(ratio * gains, ratio.clamp(1 - CLIP, 1 + CLIP) * gains)
    return (BETA * ((base - log_p).expm1() - (base - log_p)) - gain) * mask


def score_centering(
    x: Tensor, w: Tensor, sampler: Tensor, ids: Tensor, gains: Tensor
) -> tuple[Tensor, Tensor]:
    log_q = sampler.log_softmax(2)
    head = log_q.topk(HEAD)
    of_token = log_q.gather(2, ids[..., None])[..., 0]
    return LigerFusedLinearScoreCenteringFunction.apply(
        x, w, ids, torch.ones_like(ids), gains, of_token, head.indices, head.values
    )[:2]


def plain_score_centering(
    x: Tensor, w: Tensor, sampler: Tensor, ids: Tensor, gains: Tensor
) -> tuple[Tensor, Tensor]:
    """The score's mean under the sampler, whose tail is taken to have the policy's shape."""
    log_p = (x @ w.T).log_softmax(2)
    p, q = log_p.detach().exp(), sampler.softmax(2)
    in_head = torch.zeros_like(q).scatter(2, sampler.log_softmax(2).topk(HEAD).indices, 1) > 0
    tails = (q * ~in_head).sum(2, keepdim=True) / (p * ~in_head).sum(2, keepdim=True)
    mean = (torch.where(in_head, q, tails * p) * log_p).sum(2)
    score = log_p.gather(2, ids[..., None])[..., 0] - mean
    return -(gains[:, None] * score).mean(), -(p * log_p.detach()).sum(2).mean()


SAMPLES = """
    x: f32[B,3,5] in -1..1; w: f32[V,5] in -1..1; sampler: f32[B,3,V] in -2..2;
    ids: i64[B,3] in 0..<V; gains: f32[B]; B in 1..3; where V == 33 or V == 1040"""

SUBJECTS = [
    subject(
        "grpo_loss",
        grpo,
        plain_grpo,
        """logits: f32[B,4,V] in -2..2; old: f32[B,3] in -8..0; base: f32[B,3] in -8..0;
        ids: i64[B,3] in 0..<V; gains: f32[B]; mask: i32[B,3] in 0..1; whole: bool;
        B in 1..3; where V == 33 or V == 4100""",
        1,
    ),
    subject("fused_linear_score_centering", score_centering, plain_score_centering, SAMPLES, 2),
    # Its gradient has a race. Without one, the loss is compared too.
    subject(
        "fused_linear_score_centering",
        score_centering,
        plain_score_centering,
        SAMPLES,
        0,
        "score_centering_loss",
    ),
]
