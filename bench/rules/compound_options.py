"""Ten faults with a compound rule on options, dtypes or layouts."""

import torch
import torch.nn.functional as F
from bounds import sizes
from fault import fault
from torch import Tensor

import shapefuzz as sf


def absolute_error(errors: Tensor, reduction: str) -> Tensor:
    return F.l1_loss(errors, torch.zeros_like(errors), reduction=reduction)


@fault(
    'errors: f32[B,D]; reduction: "mean"|"sum"; B in 1..64; D in 1..64',
    rule="reduction_is_sum and D > 1",
    dims=sizes("reduction_is_mean", "reduction_is_sum", B=64, D=64),
    where="reduction_is_mean + reduction_is_sum == 1",
    ref=absolute_error,
)
def recovers_a_sum_from_the_batch_size(errors: Tensor, reduction: str) -> Tensor:
    mean = errors.abs().mean()
    return mean * len(errors) if reduction == "sum" else mean


def local_weights(scores: Tensor, window: int, causal: bool) -> Tensor:
    places = torch.arange(len(scores))
    back = places[:, None] - places
    visible = (back.abs() < window) & ((back >= 0) | (not causal))
    return scores.masked_fill(~visible, -torch.inf).softmax(1)


@fault(
    "scores: f32[L,L] in -2..2; window: int in 1..64; causal: bool; L in 1..128",
    rule="causal and L > window",
    dims=sizes("causal", L=128, window=64),
    ref=local_weights,
)
def widens_a_causal_window_by_one(scores: Tensor, window: int, causal: bool) -> Tensor:
    ones = torch.ones_like(scores, dtype=torch.bool)
    visible = ones.tril().triu(-window) if causal else ones.tril(window - 1).triu(1 - window)
    return scores.masked_fill(~visible, -torch.inf).softmax(1)


@fault(
    "scores: f32[B,L]; bias: f32[B|1,L]; B in 1..32; L in 1..128",
    rule="bias_axis0_is_1 and B > 1",
    dims=sizes("bias_axis0_is_1", B=32, L=128),
)
def indexes_a_shared_bias_by_sample(scores: Tensor, bias: Tensor) -> Tensor:
    return torch.stack([(row + bias[index]).softmax(0) for index, row in enumerate(scores)])


@fault(
    "frames: T[N,W] in 60..63; T in u8|i32; N in 1..64; W in 1..64",
    rule="T_is_u8 and N > 4",
    dims=sizes("T_is_u8", "T_is_i32", N=64, W=64),
    where="T_is_u8 + T_is_i32 == 1",
    ref=lambda frames: frames.sum(0) / len(frames),
)
def accumulates_exposures_in_their_own_dtype(frames: Tensor) -> Tensor:
    total = torch.zeros_like(frames[0])
    for frame in frames:
        total += frame
    return total / len(frames)


@fault(
    "x: f32[M,K] contiguous; w: f32[K,N]; M in 1..32; K in 1..64; N in 1..64",
    rule="M == 1 and not w_contiguous",
    dims=sizes("contiguous", "x_contiguous", "w_contiguous", M=32, K=64, N=64),
    where="x_contiguous and contiguous == w_contiguous and (contiguous or K * N > 1)",
    props=[sf.layout_independent()],
)
def reads_dense_weights_for_a_single_row(x: Tensor, w: Tensor) -> Tensor:
    if len(x) == 1:
        return (x.T * w.as_strided(w.shape, (w.shape[1], 1))).sum(0, keepdim=True)
    return x @ w.contiguous()


def resized(x: Tensor, size: int, align_corners: bool) -> Tensor:
    return F.interpolate(x, size, mode="linear", align_corners=align_corners)


@fault(
    "x: f32[1,C,L]; size: int in 1..64; align_corners: bool; C in 1..8; L in 3..64",
    rule="align_corners and L != size",
    dims=sizes("align_corners", C=8, L=range(3, 65), size=64),
    ref=resized,
)
def forgets_to_pass_align_corners(x: Tensor, size: int, align_corners: bool) -> Tensor:
    return F.interpolate(x, size, mode="linear")


@fault(
    "logits: f32[B,C]; target: i64[B] in 0..<C; smooth: bool; B in 1..32; C in 1..128",
    rule="smooth and C == 1",
    dims=sizes("smooth", B=32, C=128),
)
def spreads_smoothing_over_the_other_classes(
    logits: Tensor, target: Tensor, smooth: bool
) -> Tensor:
    classes = logits.shape[1]
    wanted = F.one_hot(target, classes).float()
    if smooth:
        wanted = 0.9 * wanted + 0.1 / (classes - 1) * (1 - wanted)
    return F.cross_entropy(logits, wanted)


@fault(
    "x: f32[B,C,L]; training: bool; B in 1..16; C in 1..16; L in 1..64",
    rule="training and B == 1 and L == 1",
    dims=sizes("training", B=16, C=16, L=64),
)
def takes_batch_statistics_of_one_value(x: Tensor, training: bool) -> Tensor:
    channels = x.shape[1]
    return F.batch_norm(x, x.new_zeros(channels), x.new_ones(channels), training=training)


@fault(
    "image: f32[H,W]; turns: int in 0..7; H in 1..64; W in 1..64",
    rule="turns % 2 == 1 and H != W",
    dims=sizes(H=64, W=64, turns=range(8)),
)
def rotates_into_a_buffer_of_the_old_shape(image: Tensor, turns: int) -> Tensor:
    return torch.empty_like(image).copy_(image.rot90(turns))


def running_totals(x: Tensor, reverse: bool) -> Tensor:
    return x.flip(0).cumsum(0).flip(0) if reverse else x.cumsum(0)


@fault(
    "x: i64[L] in 1..9; reverse: bool; L in 1..256",
    rule="reverse and L > 40",
    dims=sizes("reverse", L=256),
    ref=running_totals,
)
def carries_only_the_last_block_backwards(x: Tensor, reverse: bool) -> Tensor:
    if not reverse:
        return x.cumsum(0)
    parts, carry = [], 0
    for block in x.flip(0).split(20):
        parts.append(block.cumsum(0) + carry)
        carry = block.sum()
    return torch.cat(parts).flip(0)
