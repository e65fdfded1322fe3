"""Ten faults with a compound rule on sizes. A reference stands above its fault."""

import torch
import torch.nn.functional as F
from bounds import sizes
from fault import fault
from torch import Tensor


@fault(
    "x: f32[B,L]; shift: int in 0..128; B in 1..8; L in 1..128",
    rule="shift > L and shift % L != 0",
    dims=sizes(B=8, L=128, shift=range(129)),
    ref=lambda x, shift: x.roll(-shift, 1),
)
def rolls_by_slices_without_a_modulus(x: Tensor, shift: int) -> Tensor:
    return torch.cat([x[:, shift:], x[:, :shift]], 1)


@fault(
    "x: f32[C,H,W]; C in 1..8; H in 1..64; W in 1..64",
    rule="H % 2 == 1 or W % 2 == 1",
    dims=sizes(C=8, H=64, W=64),
)
def stacks_the_four_phases_of_an_image(x: Tensor) -> Tensor:
    return torch.stack([x[:, row::2, column::2] for row in (0, 1) for column in (0, 1)])


@fault(
    "losses: f32[B] in 0..8; micro: int in 1..32; B in 1..128",
    rule="B > micro and B % micro != 0",
    dims=sizes(B=128, micro=32),
    ref=lambda losses, micro: losses.mean(),
)
def averages_the_means_of_microbatches(losses: Tensor, micro: int) -> Tensor:
    return torch.stack([part.mean() for part in losses.split(micro)]).mean()


@fault(
    "x: f32[B,C,H,W]; B in 1..4; C in 1..32; H in 1..16; W in 1..16",
    rule="C > 1 and H * W > 1",
    dims=sizes(B=4, C=32, H=16, W=16),
    ref=lambda x: x.flatten(2).mT,
)
def makes_tokens_by_reshape_alone(x: Tensor) -> Tensor:
    return x.reshape(len(x), -1, x.shape[1])


@fault(
    "scores: list[f32[~L], N]; N in 1..16; L in 0..64",
    rule="min_L == 0 and max_L > 0",
    dims=sizes(N=16, min_L=range(65), max_L=range(65)),
    where="min_L <= max_L and (N > 1 or min_L == max_L)",
)
def guards_only_a_batch_with_no_detections(scores: list[Tensor]) -> Tensor:
    if not any(len(image) for image in scores):
        return torch.zeros(len(scores))
    return torch.stack([image.max() for image in scores])


def same_convolution(x: Tensor, w: Tensor, stride: int) -> Tensor:
    total = 2 - (x.shape[1] - 1) % stride
    return F.conv1d(F.pad(x, (total // 2, total - total // 2)), w, stride=stride)


@fault(
    "x: f32[C,L]; w: f32[2,C,3]; stride: int in 1..2; C in 1..8; L in 1..256",
    rule="stride == 2 and L % 2 == 0",
    dims=sizes(C=8, L=256, stride=2),
    ref=same_convolution,
)
def ports_same_padding_as_symmetric(x: Tensor, w: Tensor, stride: int) -> Tensor:
    return F.conv1d(x, w, stride=stride, padding=1)


def reordered_beams(state: Tensor, parents: Tensor) -> Tensor:
    return state.take_along_dim(parents[..., None], 1)


@fault(
    "state: f32[B,K,D]; parents: i64[B,K] in 0..<K; B in 1..16; K in 1..16; D in 1..16",
    rule="B > 1 and B != K",
    raises="B > K",
    dims=sizes(B=16, K=16, D=16),
    ref=reordered_beams,
)
def offsets_beams_by_the_batch_size(state: Tensor, parents: Tensor) -> Tensor:
    batch = len(state)
    return state.flatten(0, 1)[parents + batch * torch.arange(batch)[:, None]]


@fault(
    "q: f32[L,D]; L in 1..32; D in 1..128",
    rule="D > 64 and D <= 80",
    dims=sizes(L=32, D=128),
    ref=lambda q: q.square().sum(1),
)
def dispatches_a_head_size_to_a_narrow_kernel(q: Tensor) -> Tensor:
    widths = {32: 32, 64: 64, 80: 64, 96: 96, 128: 128}
    width = next(widths[most] for most in widths if q.shape[1] <= most)
    return F.pad(q, (0, width - q.shape[1])).square().sum(1)


def shard(x: Tensor, world: int, rank: int) -> Tensor:
    each = len(x) // world
    return x[rank * each : len(x) if rank == world - 1 else (rank + 1) * each]


@fault(
    "x: f32[N]; world: int in 1..16; rank: int in 0..15; N in 1..512; where rank < world",
    rule="rank == world - 1 and N % world != 0",
    dims=sizes(N=512, world=16, rank=range(16)),
    where="rank < world",
    ref=shard,
)
def gives_the_last_rank_no_remainder(x: Tensor, world: int, rank: int) -> Tensor:
    each = len(x) // world
    return x[rank * each : (rank + 1) * each]


@fault(
    "x: f32[M,N]; M in 1..96; N in 1..96",
    rule="M == N and M > 16",
    dims=sizes(M=96, N=96),
    ref=lambda x: x.T,
)
def transposes_square_tiles_where_they_lie(x: Tensor) -> Tensor:
    if x.shape[0] != x.shape[1]:
        return x.T.contiguous()
    out = x.clone()
    for top in range(0, len(x), 16):
        tile = slice(top, top + 16)
        out[tile, tile] = x[tile, tile].T
    return out
