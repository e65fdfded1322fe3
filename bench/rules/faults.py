"""Twenty planted shape faults, each with the exact rule for when it fails.

The first ten have a rule of one condition, and the last ten a compound rule. The faults and their
rules are model-written. A reference stands just above the fault that is compared with it.
"""

import math

import torch
import torch.nn.functional as F
from fault import fault
from torch import Tensor

import shapefuzz as sf


def upto(last: int) -> range:
    return range(1, last + 1)


def matmul(a: Tensor, b: Tensor) -> Tensor:
    return a @ b


@fault(
    "a: f32[M,K]; b: f32[K,N]; M in 1..128; K in 1..512; N in 1..128",
    rule="K % 16 != 0",
    dims={"M": upto(128), "K": upto(512), "N": upto(128)},
    ref=matmul,
)
def skips_the_partial_tile(a: Tensor, b: Tensor) -> Tensor:
    out = a.new_zeros(a.shape[0], b.shape[1])
    for tile in range(a.shape[1] // 16):
        inner = slice(16 * tile, 16 * (tile + 1))
        out += a[:, inner] @ b[inner]
    return out


def labels(logits: Tensor) -> Tensor:
    return logits.argmax(1)


@fault(
    "logits: f32[B,C]; B in 1..256; C in 1..1024",
    rule="C > 256",
    dims={"B": upto(256), "C": upto(1024)},
    ref=labels,
)
def stores_labels_in_a_byte(logits: Tensor) -> Tensor:
    label_map = torch.empty(logits.shape[0], dtype=torch.uint8)
    label_map.copy_(logits.argmax(1))
    return label_map.long()


@fault(
    "x: f32[B,C,L]; w: f32[C,1,K]; B in 1..16; C in 1..32; L in 1..512; K in 1..15",
    rule="K % 2 == 0",
    dims={"B": upto(16), "C": upto(32), "L": upto(512), "K": upto(15)},
    props=[sf.returns("f32[B,C,L]")],
)
def pads_both_ends_by_half_the_kernel(x: Tensor, w: Tensor) -> Tensor:
    return F.conv1d(x, w, padding=w.shape[2] // 2, groups=x.shape[1])


def causal_weights(scores: Tensor) -> Tensor:
    queries, keys = scores.shape[1:]
    visible = torch.ones(queries, keys, dtype=torch.bool).tril(keys - queries)
    return scores.masked_fill(~visible, -torch.inf).softmax(2)


@fault(
    "scores: f32[H,Q,K] in -2..2; H in 1..8; Q in 1..256; K in 1..256; where Q <= K",
    rule="Q < K",
    dims={"H": upto(8), "Q": upto(256), "K": upto(256)},
    where="Q <= K",
    ref=causal_weights,
)
def masks_as_if_no_keys_were_cached(scores: Tensor) -> Tensor:
    visible = torch.ones(scores.shape[1:], dtype=torch.bool).tril()
    return scores.masked_fill(~visible, -torch.inf).softmax(2)


def mirrored(image: Tensor) -> Tensor:
    return image.flip(1)


@fault(
    "image: f32[H,W]; H in 1..250; W in 1..250",
    rule="H * W > 32768",
    dims={"H": upto(250), "W": upto(250)},
    ref=mirrored,
)
def overflows_a_16_bit_offset(image: Tensor) -> Tensor:
    height, width = image.shape
    rows = torch.arange(height, dtype=torch.int16)
    columns = torch.arange(width - 1, -1, -1, dtype=torch.int16)
    return image.flatten()[(rows[:, None] * width + columns).long()]


@fault(
    "x: f32[B,L]; block: int in 2..64; B in 1..64; L in 1..2048",
    rule="L % block == 0",
    dims={"B": upto(64), "L": upto(2048), "block": range(2, 65)},
    props=[sf.finite()],
)
def averages_an_empty_last_block(x: Tensor, block: int) -> Tensor:
    length = x.shape[1]
    blocks = length // block + 1
    sums = F.pad(x, (0, blocks * block - length)).reshape(-1, blocks, block).sum(2)
    counts = (length - block * torch.arange(blocks)).clamp(max=block)
    return sums / counts


@fault(
    "audio: f32[B,L]; window: int in 2..128; B in 1..16; L in 1..2048",
    rule="L <= window // 2",
    dims={"B": upto(16), "L": upto(2048), "window": range(2, 129)},
)
def reflects_more_than_a_short_clip_has(audio: Tensor, window: int) -> Tensor:
    centred = F.pad(audio, (window // 2, window // 2), mode="reflect")
    return centred.unfold(1, window, window // 2).square().mean(2)


@fault(
    "x: f32[B,C,L]; groups: int in 1..32; B in 1..8; C in 1..256; L in 1..64; where groups <= C",
    rule="C % groups != 0",
    dims={"B": upto(8), "C": upto(256), "L": upto(64), "groups": upto(32)},
    where="groups <= C",
)
def assumes_groups_of_equal_size(x: Tensor, groups: int) -> Tensor:
    batch, channels, length = x.shape
    grouped = x.reshape(batch, groups, channels // groups, length)
    return (grouped - grouped.mean((2, 3), keepdim=True)).reshape(x.shape)


@fault(
    "x: f32[B,D]; B in 1..256; D in 1..256",
    rule="B > 1",
    dims={"B": upto(256), "D": upto(256)},
    props=[sf.batch_independent("B")],
)
def centres_on_the_mean_of_the_whole_batch(x: Tensor) -> Tensor:
    return x - x.mean()


def normals(u: Tensor, v: Tensor) -> Tensor:
    return torch.linalg.cross(u, v, dim=1)


@fault("u: f32[N,3]; v: f32[N,3]", rule="N == 3", dims={"N": upto(4096)}, ref=normals)
def crosses_along_the_first_axis_of_three(u: Tensor, v: Tensor) -> Tensor:
    return torch.linalg.cross(u, v, dim=u.shape.index(3))


@fault(
    "x: f32[B,C,H,W]; B in 1..16; C in 1..64; H in 1..32; W in 1..32",
    rule="B == 1 or C == 1",
    dims={"B": upto(16), "C": upto(64), "H": upto(32), "W": upto(32)},
    props=[sf.returns("f32[B,C]")],
)
def squeezes_more_than_the_pooled_axes(x: Tensor) -> Tensor:
    return F.adaptive_avg_pool2d(x, 1).squeeze()


def diagonal(x: Tensor) -> Tensor:
    return x.diagonal()


@fault(
    "x: f32[M,N]; M in 1..512; N in 1..512",
    rule="M != N and M > 1 and N > 1",
    dims={"M": upto(512), "N": upto(512)},
    ref=diagonal,
)
def strides_by_the_number_of_rows(x: Tensor) -> Tensor:
    rows, columns = x.shape
    return x.flatten()[:: rows + 1][: min(rows, columns)]


@fault(
    "x: f32[B,D]; B in 1..256; D in 1..512",
    rule="D % 4 == 0 and not contiguous",
    dims={"B": upto(256), "D": upto(512), "contiguous": range(2), "x_contiguous": range(2)},
    where="contiguous == x_contiguous and (contiguous or B * D > 1)",
    props=[sf.layout_independent()],
)
def ignores_strides_in_vector_loads(x: Tensor) -> Tensor:
    if x.shape[1] % 4 == 0:
        vectors = x.as_strided((x.numel() // 4, 4), (4, 1))
        return F.leaky_relu(vectors, 0.25).reshape(x.shape)
    return F.leaky_relu(x, 0.25)


def position_ids(x: Tensor) -> Tensor:
    return torch.arange(x.shape[0])


@fault(
    "x: T[L,D]; T in f32|bf16; L in 1..2048; D in 1..64",
    rule="T_is_bf16 and L > 257",
    dims={"L": upto(2048), "D": upto(64), "T_is_f32": range(2), "T_is_bf16": range(2)},
    where="T_is_f32 + T_is_bf16 == 1",
    ref=position_ids,
)
def keeps_positions_in_the_dtype_of_the_input(x: Tensor) -> Tensor:
    positions = torch.arange(x.shape[0]).to(x)
    return positions.long()


def shared_heads(kv: Tensor, repeats: int) -> Tensor:
    return kv.repeat_interleave(repeats, 0)


@fault(
    "kv: f32[H,L,D]; repeats: int in 1..8; H in 1..16; L in 1..64; D in 1..64",
    rule="H > 1 and repeats > 1",
    dims={"H": upto(16), "L": upto(64), "D": upto(64), "repeats": upto(8)},
    ref=shared_heads,
)
def tiles_heads_that_should_interleave(kv: Tensor, repeats: int) -> Tensor:
    return kv.repeat(repeats, 1, 1)


def channel_bias(x: Tensor, bias: Tensor) -> Tensor:
    return x + bias[:, None]


@fault(
    "x: f32[B,C,L]; bias: f32[C]; B in 1..16; C in 1..128; L in 1..256",
    rule="C == L and C > 1",
    dims={"B": upto(16), "C": upto(128), "L": upto(256)},
    ref=channel_bias,
)
def guesses_the_channel_axis_from_its_size(x: Tensor, bias: Tensor) -> Tensor:
    channels_last = x.shape[-1] == bias.shape[0]
    return x + (bias if channels_last else bias[:, None])


def overlap_add(frames: Tensor, hop: int) -> Tensor:
    count, width = frames.shape
    length = (count - 1) * hop + width
    return F.fold(frames.T, (1, length), (1, width), stride=(1, hop)).flatten()


@fault(
    "frames: f32[N,W]; hop: int in 1..64; N in 1..128; W in 1..128",
    rule="N > 1 and hop < W",
    dims={"N": upto(128), "W": upto(128), "hop": upto(64)},
    ref=overlap_add,
)
def overwrites_where_frames_overlap(frames: Tensor, hop: int) -> Tensor:
    count, width = frames.shape
    out = frames.new_zeros((count - 1) * hop + width)
    out[hop * torch.arange(count)[:, None] + torch.arange(width)] += frames
    return out


def sequence_means(sequences: list[Tensor]) -> Tensor:
    return torch.stack([sequence.mean(0) for sequence in sequences])


@fault(
    "sequences: list[f32[~L,D], N]; N in 1..16; L in 1..256; D in 1..16",
    rule="min_L < max_L and max_L <= 32",
    dims={"N": upto(16), "D": upto(16), "min_L": upto(256), "max_L": upto(256)},
    where="min_L <= max_L and (N > 1 or min_L == max_L)",
    ref=sequence_means,
)
def averages_the_padding_of_short_sequences(sequences: list[Tensor]) -> Tensor:
    if max(len(sequence) for sequence in sequences) <= 32:
        return torch.nn.utils.rnn.pad_sequence(sequences, batch_first=True).mean(1)
    return sequence_means(sequences)


@fault(
    "a: f32[M,K]; b: f32[K,N]; M in 1..128; K in 1..256; N in 1..128",
    rule="(M <= 4 or N <= 4) and K % 2 == 1",
    dims={"M": upto(128), "K": upto(256), "N": upto(128)},
    ref=matmul,
)
def unrolls_skinny_products_without_a_remainder(a: Tensor, b: Tensor) -> Tensor:
    if min(a.shape[0], b.shape[1]) > 4:
        return a @ b
    end = a.shape[1] // 2 * 2
    return a[:, 0:end:2] @ b[0:end:2] + a[:, 1:end:2] @ b[1:end:2]


def max_pool(x: Tensor, k: int, stride: int, ceil_mode: bool) -> Tensor:
    return F.max_pool1d(x, k, stride, ceil_mode=ceil_mode)


@fault(
    "x: f32[C,L]; k: int in 1..16; stride: int in 1..16; ceil_mode: bool; C in 1..16; L in 1..512;"
    " where stride <= k and k <= L",
    rule="ceil_mode and (L - k) % stride != 0",
    dims={"C": upto(16), "L": upto(512), "k": upto(16), "stride": upto(16), "ceil_mode": range(2)},
    where="stride <= k and k <= L",
    ref=max_pool,
)
def rounds_the_window_count_up_too_late(x: Tensor, k: int, stride: int, ceil_mode: bool) -> Tensor:
    steps = (x.shape[1] - k) // stride
    windows = (math.ceil(steps) if ceil_mode else steps) + 1
    padded = F.pad(x, (0, stride), value=-torch.inf)
    return padded.unfold(1, k, stride)[:, :windows].amax(2)
