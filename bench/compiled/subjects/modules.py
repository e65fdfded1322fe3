"""Twenty correct modules and functions, on which any finding is a false alarm or torch's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Subject = Callable[..., Any]


@dataclass(frozen=True)
class Module:
    name: str
    make: Callable[[], Subject]
    signature: str


MODULES: list[Module] = []


def module(signature: str) -> Callable[[Callable[[], Subject]], Callable[[], Subject]]:
    """Declares a class, or a function that builds a module."""

    def add(build: Callable[[], Subject]) -> Callable[[], Subject]:
        def make() -> Subject:
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(0)
                subject = build()
            return subject.eval() if isinstance(subject, nn.Module) else subject

        words = "".join(f"_{c.lower()}" if c.isupper() else c for c in build.__name__)
        MODULES.append(Module(words.lstrip("_"), make, signature))
        return build

    return add


def function(signature: str) -> Callable[[Subject], Subject]:
    def add(subject: Subject) -> Subject:
        MODULES.append(Module(subject.__name__, lambda: subject, signature))
        return subject

    return add


@module("x: f32[B,L,16] grad; B in 1..8; L in 1..64")
def layer_norm_mlp() -> Subject:
    return nn.Sequential(nn.LayerNorm(16), nn.Linear(16, 32), nn.GELU(), nn.Linear(32, 16))


@function("x: T[B,D]; weight: T[D]; T in f32|bf16; B in 1..32; D in 1..256")
def rms_norm(x: Tensor, weight: Tensor) -> Tensor:
    wide = x.float()
    return (wide * (wide.square().mean(1, keepdim=True) + 1e-6).rsqrt() * weight).to(x.dtype)


@module("x: f32[B,8,H,W]; B in 1..4; H in 1..24; W in 1..24")
def group_norm_block() -> Subject:
    return nn.Sequential(nn.GroupNorm(2, 8), nn.SiLU(), nn.Conv2d(8, 4, 1))


@module("x: f32[B,3,H,W] in 0..1; B in 1..4; H in 1..32; W in 1..32")
def conv_batch_norm() -> Subject:
    norm = nn.BatchNorm2d(6)
    norm.running_mean.normal_()
    norm.running_var.uniform_(0.5, 2)
    return nn.Sequential(nn.Conv2d(3, 6, 3, 2, 1, bias=False), norm, nn.ReLU())


@module("x: f32[B,4,L] grad; B in 1..8; L in 1..128")
def causal_depthwise_conv() -> Subject:
    return nn.Sequential(nn.ZeroPad1d((4, 0)), nn.Conv1d(4, 8, 3, dilation=2, groups=4), nn.GLU(1))


@module("x: f32[B,4,H,W]; B in 1..4; H in 1..16; W in 1..16")
def upsampler() -> Subject:
    return nn.Sequential(nn.ConvTranspose2d(4, 8, 4, 2, 1), nn.LeakyReLU(0.2), nn.PixelShuffle(2))


@module("x: f32[B,L,12]; B in 1..8; L in 1..64")
def dropout_head() -> Subject:
    return nn.Sequential(nn.Dropout(0.3), nn.Linear(12, 12), nn.Tanh(), nn.Dropout(0.1))


@module("x: f32[B,L,16] in -2..2 grad; B in 1..4; L in 1..48")
class CausalAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.out = nn.Linear(16, 48), nn.Linear(16, 16)

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(x).unflatten(2, (3, 2, 8)).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(mixed.transpose(1, 2).flatten(2))


@function(
    "q: f32[B,L,D] in -2..2; memory: f32[B,S,D] in -2..2; n: lengths[B] in 1..S; mask: mask(n, S);"
    " B in 1..4; L in 1..32; S in 1..32; D in 1..32"
)
def masked_cross_attention(q: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
    scores = q @ memory.mT / q.shape[2] ** 0.5
    return scores.masked_fill(~mask[:, None], -torch.inf).softmax(2) @ memory


@module("ids: i64[B,L] in 0..<50; B in 1..8; L in 1..64")
class TokenEmbedding(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(50, 8, padding_idx=0), nn.Embedding(64, 8)

    def forward(self, ids: Tensor) -> Tensor:
        return self.words(ids) + self.places(torch.arange(ids.shape[1], device=ids.device))


@function("x: f32[B,L,2*D]; B in 1..4; L in 1..32; D in 1..16")
def rotary(x: Tensor) -> Tensor:
    half = x.shape[2] // 2
    rates = 100.0 ** (-torch.arange(half, device=x.device) / half)
    angles = torch.arange(x.shape[1], device=x.device)[:, None] * rates
    a, b, cos, sin = x[..., :half], x[..., half:], angles.cos(), angles.sin()
    return torch.cat([a * cos - b * sin, a * sin + b * cos], 2)


@function("logits: f32[B,C] grad; target: i64[B] in 0..<C; B in 1..32; C in 1..100")
def smoothed_cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    return F.cross_entropy(logits, target, label_smoothing=0.1)


@function("logits: f32[B,H,W] grad; target: bool[B,H,W]; B in 1..4; H in 1..24; W in 1..24")
def dice_and_bce(logits: Tensor, target: Tensor) -> Tensor:
    p, t = logits.sigmoid(), target.to(logits.dtype)
    dice = (2 * (p * t).sum((1, 2)) + 1) / ((p + t).sum((1, 2)) + 1)
    return F.binary_cross_entropy_with_logits(logits, t) + (1 - dice).mean()


@module("x: f32[B,6] grad; state: (f32[B,10] in -1..1, f32[B,10]); B in 1..32")
def lstm_cell() -> Subject:
    return nn.LSTMCell(6, 10)


@module("x: f32[B,C,H,W]; B in 1..4; C in 1..8; H in 1..32; W in 1..32")
def pooling() -> Subject:
    return nn.Sequential(nn.MaxPool2d(3, 2, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten())


@module("x: f32[B,8,H,W] grad; B in 1..4; H in 1..16; W in 1..16")
class SqueezeExcite(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate = nn.Sequential(nn.Linear(8, 3), nn.SiLU(), nn.Linear(3, 8), nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gate(x.mean((2, 3)))[:, :, None, None]


@function("x: f32[B,L,D]; n: lengths[B] in 1..L; B in 1..8; L in 1..32; D in 1..16")
def last_token(x: Tensor, n: Tensor) -> Tensor:
    return x[torch.arange(x.shape[0], device=x.device), n - 1]


@function("x: f32[N,D] grad; edges: i64[2,E] in 0..<N; N in 1..32; D in 1..16; E in 1..64")
def neighbour_mean(x: Tensor, edges: Tensor) -> Tensor:
    source, target = edges
    sums = torch.zeros_like(x).index_add(0, target, x[source])
    counts = x.new_zeros(x.shape[0]).index_add(0, target, x.new_ones(target.shape))
    return sums / counts.clamp(min=1)[:, None]


@function("logits: f32[B,C]; B in 1..16; C in 1..128")
def sorted_cumulative_mass(logits: Tensor) -> Tensor:
    return logits.sort(1, descending=True).values.softmax(1).cumsum(1)


@function("x: f32[B,C,H,W] in 0..1; B in 1..4; C in 1..4; H in 1..16; W in 1..16")
def bilinear_gradients(x: Tensor) -> tuple[Tensor, Tensor]:
    large = F.interpolate(x, scale_factor=2, mode="bilinear")
    return large.diff(dim=2), large - large.roll(1, 3)
