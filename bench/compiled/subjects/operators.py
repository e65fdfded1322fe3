"""Custom operators whose registration does not say what they do."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .fault import Fault, Subject, fault, operator

FAULTS: list[Fault] = []


# https://github.com/pytorch/pytorch/pull/139766
@fault(
    FAULTS,
    "The fake kernel counts whole blocks, and the real one also a last partial block.",
    "x: f32[B,L]; block: 4|8|16; B in 1..16; L in 1..256",
    "opcheck",
    {"B": 1, "L": 1, "block": 4},
)
def partial_block(planted: bool) -> Subject:
    @operator("block_scales", planted)
    def block_scales(x: Tensor, block: int) -> Tensor:
        padded = F.pad(x.abs(), (0, -x.shape[1] % block))
        return padded.unflatten(1, (-1, block)).amax(2).contiguous()

    @block_scales.register_fake
    def _(x: Tensor, block: int) -> Tensor:
        B, L = x.shape
        return x.new_empty(B, L // block if planted else (L + block - 1) // block)

    return block_scales._opoverload


# https://github.com/KellerJordan/modded-nanogpt/pull/83
# https://github.com/pytorch/pytorch/pull/177115
@fault(
    FAULTS,
    "A tall matrix is worked on transposed and returned so, but the fake kernel is contiguous.",
    "g: f32[M,N] in -1..1; M in 1..64; N in 1..64",
    "opcheck",
    {"M": 3, "N": 2},
)
def transposed_result(planted: bool) -> Subject:
    @operator("orthogonalize_step", planted)
    def orthogonalize_step(g: Tensor) -> Tensor:
        is_tall = g.shape[0] > g.shape[1]
        wide = (g.T if is_tall else g).contiguous()
        wide = 1.5 * wide - 0.5 * (wide @ wide.T) @ wide
        out = wide.T if is_tall else wide
        return out if planted else out.contiguous()

    @orthogonalize_step.register_fake
    def _(g: Tensor) -> Tensor:
        return g.new_empty(g.shape)

    return orthogonalize_step._opoverload


# https://github.com/pytorch/pytorch/issues/129372
@fault(
    FAULTS,
    "The path for wide rows works in its float32 copy, which for float32 is the argument itself.",
    "logits: f32|bf16[B,V]; B in 1..16; V in 1..512",
    "opcheck",
    {"B": 1, "V": 65, "logits_is_f32": 1},
)
def scratch_is_the_input(planted: bool) -> Subject:
    @operator("log_partition", planted)
    def log_partition(logits: Tensor) -> Tensor:
        if logits.shape[1] <= 64:
            return logits.float().logsumexp(1)
        scratch = logits.to(torch.float32, copy=not planted)
        peak = scratch.amax(1)
        return scratch.sub_(peak[:, None]).exp_().sum(1).log() + peak

    @log_partition.register_fake
    def _(logits: Tensor) -> Tensor:
        return logits.new_empty(logits.shape[0], dtype=torch.float32)

    return log_partition._opoverload


# https://github.com/NVIDIA/TransformerEngine/pull/3444
@fault(
    FAULTS,
    "The early return for no tokens has the scores' dtype, and the fake kernel int64.",
    "scores: f32[T,E]; T in 0..64; E in 1..16",
    "opcheck",
    {"T": 0, "E": 1},
)
def empty_shortcut(planted: bool) -> Subject:
    @operator("order_by_expert", planted)
    def order_by_expert(scores: Tensor) -> Tensor:
        if len(scores) == 0:
            return scores.new_empty(0) if planted else scores.new_empty(0, dtype=torch.long)
        return scores.argmax(1).argsort(stable=True)

    @order_by_expert.register_fake
    def _(scores: Tensor) -> Tensor:
        return scores.new_empty(scores.shape[0], dtype=torch.long)

    return order_by_expert._opoverload
