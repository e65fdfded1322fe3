"""Functions and modules that are right eagerly, and wrong when compiled or exported."""

import torch
from torch import Tensor, nn

from .fault import Fault, Subject, fault, operator

FAULTS: list[Fault] = []


# https://github.com/pytorch/pytorch/issues/133944
@fault(
    FAULTS,
    "The scale is declared constant, so a dynamic graph keeps that of its first width.",
    "q: f32[L,D] in -1..1; k: f32[S,D] in -1..1; L in 1..64; S in 1..64; D in 1..64",
    "compiled dynamic",
    {"L": 1, "S": 1, "D": 2},
    {"L": 1, "S": 1, "D": 3},
)
def constant_scale(planted: bool) -> Subject:
    def scale_of(q: Tensor) -> float:
        return q.shape[1] ** -0.5

    scale = torch.compiler.assume_constant_result(scale_of) if planted else scale_of

    def scores(q: Tensor, k: Tensor) -> Tensor:
        return (q[:, None] * k).sum(2) * scale(q)

    return scores


# https://github.com/pytorch/pytorch/issues/117685
@fault(
    FAULTS,
    "The choice of path is declared constant, so the graph that the second length made dynamic "
    "also serves lengths on the other side of the window.",
    "x: f32[B,L]; B in 1..16; L in 1..128",
    "compiled",
    {"B": 1, "L": 1},
    {"B": 1, "L": 2},
    {"B": 1, "L": 25},
)
def constant_branch(planted: bool) -> Subject:
    window = 24

    def exceeds_window(x: Tensor) -> bool:
        return x.shape[1] > window

    is_long = torch.compiler.assume_constant_result(exceeds_window) if planted else exceeds_window

    def recent_energy(x: Tensor) -> Tensor:
        recent = x[:, -window:] if is_long(x) else x
        return recent.square().mean(1)

    return recent_energy


# https://github.com/pytorch/pytorch/issues/183021
@fault(
    FAULTS,
    "The fake kernel keeps its plan by dtype alone, so a new graph gets the first one's length.",
    "x: f32[B,L]; B in 1..16; L in 1..256",
    "compiled",
    {"B": 1, "L": 1},
    {"B": 1, "L": 2},
)
def cached_plan(planted: bool) -> Subject:
    plans: dict[torch.dtype, int] = {}

    @operator("power_spectrum", planted)
    def power_spectrum(x: Tensor) -> Tensor:
        return torch.fft.rfft(x).abs().square().contiguous()

    @power_spectrum.register_fake
    def _(x: Tensor) -> Tensor:
        bins = x.shape[1] // 2 + 1
        return x.new_empty(x.shape[0], plans.setdefault(x.dtype, int(bins)) if planted else bins)

    def mean_power(x: Tensor) -> Tensor:
        power = power_spectrum(x)
        return power.sum(1) / power.shape[1]

    return mean_power


# https://github.com/pytorch/pytorch/issues/143579
@fault(
    FAULTS,
    "The fake kernel gives the queries' width, which is wrong for values of another width.",
    "q: f32[L,D] in -1..1; k: f32[S,D] in -1..1; v: f32[S,E]; "
    "L in 1..64; S in 1..64; D in 1..32; E in 1..32",
    "compiled dynamic",
    {"L": 1, "S": 1, "D": 1, "E": 2},
)
def value_width(planted: bool) -> Subject:
    @operator("attend", planted)
    def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        return ((q @ k.T).softmax(1) @ v).contiguous()

    @attend.register_fake
    def _(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        return q.new_empty(q.shape[0], (q if planted else v).shape[1])

    def pooled(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        out = attend(q, k, v)
        return out.sum(1) / out.shape[1]

    return pooled


# https://github.com/pytorch/pytorch/pull/137747
@fault(
    FAULTS,
    "The fake kernel always promises 5 scores, so the program divides fewer than 5 by 5.",
    "scores: f32[B,C]; B in 2..16; C in 2..64",
    "exported",
    {"B": 2, "C": 2},
)
def short_top_k(planted: bool) -> Subject:
    @operator("best_five", planted)
    def best_five(scores: Tensor) -> Tensor:
        return scores.topk(min(5, scores.shape[1])).values.contiguous()

    @best_five.register_fake
    def _(scores: Tensor) -> Tensor:
        kept = 5 if planted else torch.sym_min(5, scores.shape[1])
        return scores.new_empty(scores.shape[0], kept)

    class TopMean(nn.Module):
        def forward(self, scores: Tensor) -> Tensor:
            best = best_five(scores)
            return best.sum(1) / best.shape[1]

    return TopMean()


# https://github.com/NVIDIA/cuEquivariance/issues/223
@fault(
    FAULTS,
    "The fake kernel keeps the input's strides and the real one does not, so Inductor's code "
    "fails on a transposed input.",
    "x: f32[B,D]; B in 1..32; D in 1..64",
    "compiled",
    {"B": 2, "D": 2, "contiguous": 0},
)
def inherited_strides(planted: bool) -> Subject:
    @operator("squared_relu", planted)
    def squared_relu(x: Tensor) -> Tensor:
        return x.contiguous().relu().square()

    @squared_relu.register_fake
    def _(x: Tensor) -> Tensor:
        return torch.empty_like(x) if planted else x.new_empty(x.shape)

    def residual(x: Tensor) -> Tensor:
        return x + squared_relu(x)

    return residual


# https://github.com/pytorch/pytorch/issues/52569
@fault(
    FAULTS,
    "An operator that only writes declares no mutation, so the graph drops its call, which "
    "matters past 16 keys.",
    "scores: f32[H,L] in -2..2; H in 1..8; L in 1..128",
    "compiled",
    {"H": 1, "L": 17},
)
def dropped_write(planted: bool) -> Subject:
    @operator("hide_old_keys", planted, mutates=() if planted else ("scores",))
    def hide_old_keys(scores: Tensor, window: int) -> None:
        scores[:, :-window] = -torch.inf

    @hide_old_keys.register_fake
    def _(scores: Tensor, window: int) -> None:
        return None

    def windowed_weights(scores: Tensor) -> Tensor:
        scaled = scores * 0.5
        hide_old_keys(scaled, 16)
        return scaled.softmax(1)

    return windowed_weights


# https://github.com/pytorch/pytorch/issues/151582
@fault(
    FAULTS,
    "Export takes a dynamic size for 2 or more, so the branch for a batch of 1 is left out.",
    "rewards: f32[B]; B in 1..64",
    "exported",
    {"B": 2},
    {"B": 1},
)
def lost_single_sample_branch(planted: bool) -> Subject:
    class Advantages(nn.Module):
        """Each reward less the mean of the others, which is zero if there are none."""

        def forward(self, rewards: Tensor) -> Tensor:
            others = rewards.shape[0] - 1
            if planted and rewards.shape[0] == 1:
                return rewards.clone()
            count = others if planted else rewards.new_full((), others).clamp(min=1)
            return rewards - (rewards.sum() - rewards) / count

    return Advantages()
