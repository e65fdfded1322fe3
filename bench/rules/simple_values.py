"""Ten faults of one condition that give wrong values. A reference stands above its fault."""

import torch
from bounds import sizes
from fault import fault
from torch import Tensor

import shapefuzz as sf


def column_maxima(x: Tensor) -> Tensor:
    return x.amax(0)


@fault(
    "x: f32[N,D]; N in 1..128; D in 1..32",
    rule="N & (N - 1) != 0",
    dims=sizes(N=128, D=32),
    ref=column_maxima,
)
def halves_a_reduction_without_the_odd_row(x: Tensor) -> Tensor:
    while len(x) > 1:
        half = len(x) // 2
        x = torch.maximum(x[:half], x[half : 2 * half])
    return x[0]


def centre_crop(x: Tensor, size: int) -> Tensor:
    return x.narrow(1, (x.shape[1] - size) // 2, size)


@fault(
    "x: f32[C,L]; size: int in 1..128; C in 1..8; L in 1..512; where size <= L",
    rule="(L - size) % 4 == 3",
    dims=sizes(C=8, L=512, size=128),
    where="size <= L",
    ref=centre_crop,
)
def rounds_the_margin_to_even(x: Tensor, size: int) -> Tensor:
    return x.narrow(1, round((x.shape[1] - size) / 2), size)


def bit_codes(flags: Tensor) -> Tensor:
    return (flags.long() << torch.arange(flags.shape[1])).sum(1)


@fault(
    "flags: bool[B,N]; B in 1..64; N in 1..62", rule="N > 31", dims=sizes(B=64, N=62), ref=bit_codes
)
def packs_flags_through_the_sign_bit(flags: Tensor) -> Tensor:
    return (flags.int() << torch.arange(flags.shape[1], dtype=torch.int32)).sum(1)


def mono(audio: Tensor) -> Tensor:
    return audio.mean(0)


@fault(
    "audio: f32[C,L]; C in 1..16; L in 1..1024", rule="C > L", dims=sizes(C=16, L=1024), ref=mono
)
def takes_the_shorter_axis_for_channels(audio: Tensor) -> Tensor:
    return audio.mean(1 if audio.shape[0] > audio.shape[1] else 0)


@fault(
    "signal: f32[L]; L in 4..1024",
    rule="not contiguous",
    dims=sizes("contiguous", "signal_contiguous", L=range(4, 1025)),
    where="contiguous == signal_contiguous",
    props=[sf.layout_independent()],
)
def frames_a_signal_with_unit_strides(signal: Tensor) -> Tensor:
    return signal.as_strided((len(signal) - 3, 4), (1, 1)).square().sum(1)


def luma(pixels: Tensor) -> Tensor:
    return (pixels * torch.tensor([0.25, 0.625, 0.125])).sum(1)


@fault(
    "pixels: T[N,3] in 0..255; T in f32|u8; N in 1..1024",
    rule="T_is_u8",
    dims=sizes("T_is_f32", "T_is_u8", N=1024),
    where="T_is_f32 + T_is_u8 == 1",
    ref=luma,
)
def casts_the_weights_to_the_pixels(pixels: Tensor) -> Tensor:
    return (pixels * torch.tensor([0.25, 0.625, 0.125]).to(pixels)).sum(1).float()


def dequantised(q: Tensor, bias: Tensor | None) -> Tensor:
    return q * 0.125 if bias is None else q * 0.125 + bias


@fault(
    "q: i8[B,D]; bias: optional[f32[D]]; B in 1..64; D in 1..128",
    rule="has_bias",
    dims=sizes("has_bias", B=64, D=128),
    ref=dequantised,
)
def scales_the_bias_with_the_codes(q: Tensor, bias: Tensor | None) -> Tensor:
    return (q if bias is None else q + bias) * 0.125


@fault(
    "x: f32[B,D]; B in 1..128; D in 1..512",
    rule="B * D > 1536",
    dims=sizes(B=128, D=512),
    ref=lambda x: x.sigmoid(),
)
def caps_the_grid_without_a_stride_loop(x: Tensor) -> Tensor:
    flat, out = x.flatten(), x.new_zeros(x.numel())
    for block in range(min((len(flat) + 127) // 128, 12)):
        part = slice(128 * block, 128 * (block + 1))
        out[part] = flat[part].sigmoid()
    return out.view(x.shape)


@fault(
    "x: f32[B,D]; B in 1..32; D in 1..256",
    rule="D == 48",
    dims=sizes(B=32, D=256),
    ref=lambda x: x.amax(1),
)
def leaves_a_gap_between_two_kernels(x: Tensor) -> Tensor:
    out = x.new_zeros(len(x))
    if x.shape[1] < 48:
        out = x.amax(1)
    elif x.shape[1] > 48:
        out = torch.stack([part.amax(1) for part in x.split(48, 1)]).amax(0)
    return out


def keys_of(heads: int, kv_heads: int, qkv: Tensor) -> Tensor:
    return qkv.split([heads, kv_heads, kv_heads], 1)[1]


@fault(
    "heads: int in 1..32; kv_heads: int in 1..32; qkv: f32[L,heads + 2*kv_heads,4]; L in 1..32;"
    " where kv_heads <= heads",
    rule="kv_heads < heads",
    dims=sizes(L=32, heads=32, kv_heads=32),
    where="kv_heads <= heads",
    ref=keys_of,
)
def splits_grouped_heads_into_thirds(heads: int, kv_heads: int, qkv: Tensor) -> Tensor:
    return qkv.chunk(3, 1)[1]
