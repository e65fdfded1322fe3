"""Ten faults of one condition, most of which raise or give another shape."""

import torch
import torch.nn.functional as F
from bounds import sizes
from fault import fault
from torch import Tensor

import shapefuzz as sf


@fault(
    "x: f32[L,D]; offset: int in 0..255; L in 1..256; D in 1..16",
    rule="L + offset > 256",
    dims=sizes(L=256, D=16, offset=range(256)),
)
def decodes_past_the_position_table(x: Tensor, offset: int) -> Tensor:
    table = torch.arange(256.0).sin()
    return x + table[offset + torch.arange(len(x)), None]


@fault(
    "x: f32[B,L]; B in 1..16; L in 1..1024",
    rule="L % 2 == 1",
    raises="L == 1",
    dims=sizes(B=16, L=1024),
    props=[sf.returns("f32[B,L]")],
)
def inverts_a_spectrum_without_its_length(x: Tensor) -> Tensor:
    spectrum = torch.fft.rfft(x)
    return torch.fft.irfft(spectrum / (1 + torch.arange(spectrum.shape[1])))


@fault(
    "x: f32[N,D]; N in 1..256; D in 1..64",
    rule="N == 1",
    dims=sizes(N=256, D=64),
    props=[sf.finite()],
)
def standardises_by_an_unbiased_spread(x: Tensor) -> Tensor:
    return (x - x.mean(0)) / (x.std(0) + 1e-3)


@fault(
    "noise: f32[M,N]; M in 1..96; N in 1..96",
    rule="M < N",
    dims=sizes(M=96, N=96),
    props=[sf.returns("f32[M,N]")],
)
def orthogonalises_a_wide_weight_untransposed(noise: Tensor) -> Tensor:
    return torch.linalg.qr(noise).Q


@fault(
    "x: f32[C,L]; w: f32[C,1,3]; dilation: int in 1..64; C in 1..16; L in 1..512",
    rule="L <= 2 * dilation",
    dims=sizes(C=16, L=512, dilation=64),
)
def dilates_a_kernel_beyond_the_clip(x: Tensor, w: Tensor, dilation: int) -> Tensor:
    return F.conv1d(x, w, dilation=dilation, groups=len(x)).amax(1)


@fault(
    "x: f32[C,L]; stride: int in 1..8; C in 1..8; L in 1..512",
    rule="(L - 1) % stride != 0",
    dims=sizes(C=8, L=512, stride=8),
    props=[sf.returns("f32[C,L]")],
)
def upsamples_without_output_padding(x: Tensor, stride: int) -> Tensor:
    taps = x.new_full((len(x), 1, 3), 1 / 3)
    coarse = F.conv1d(x, taps, stride=stride, padding=1, groups=len(x))
    return F.conv_transpose1d(coarse, taps, stride=stride, padding=1, groups=len(x))


@fault(
    "path: f32[B,T,3]; B in 1..16; T in 1..256",
    rule="T < 4",
    dims=sizes(B=16, T=256),
    props=[sf.finite()],
)
def averages_the_jerk_of_too_few_frames(path: Tensor) -> Tensor:
    return path.diff(n=3, dim=1).square().mean()


@fault(
    "cache: f32[N,D]; new: f32[L,D]; start: int in 0..127; N in 1..128; L in 1..128; D in 1..8;"
    " where start < N and L <= N",
    rule="start + L > N",
    dims=sizes(N=128, L=128, D=8, start=range(128)),
    where="start < N and L <= N",
)
def writes_a_ring_buffer_without_wrapping(cache: Tensor, new: Tensor, start: int) -> Tensor:
    return cache.index_copy(0, start + torch.arange(len(new)), new)


@fault(
    "x: f32[C,L]; k: int in 1..16; pad: int in 0..8; C in 1..8; L in 16..256",
    rule="2 * pad > k",
    dims=sizes(C=8, L=range(16, 257), k=16, pad=range(9)),
)
def leaves_wide_padding_to_the_pool(x: Tensor, k: int, pad: int) -> Tensor:
    return F.max_pool1d(x, k, stride=1, padding=pad)


@fault(
    "history: f32[B,L]; keep: int in 0..64; B in 1..16; L in 1..256; where keep <= L",
    rule="keep == 0",
    dims=sizes(B=16, L=256, keep=range(65)),
    where="keep <= L",
    ref=lambda history, keep: history[:, history.shape[1] - keep :],
)
def keeps_the_last_by_a_negative_start(history: Tensor, keep: int) -> Tensor:
    return history[:, -keep:]
