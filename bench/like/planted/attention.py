"""Attention blocks and rotary embeddings."""

import torch
from torch import Tensor, nn

from .common import Call, Mistake, check_tokens, length_mask, mistake, require

MISTAKES: list[Mistake] = []


@mistake(MISTAKES, "The mask gains one axis instead of two, so a batch of 2 meets the 4 heads.")
def self_attention(planted: bool) -> Call:
    class SelfAttention(nn.Module):
        def __init__(self, dim: int, heads: int) -> None:
            super().__init__()
            self.dim, self.heads = dim, heads
            self.qkv = nn.Linear(dim, 3 * dim)
            self.proj = nn.Linear(dim, dim)

        def forward(self, x: Tensor, attention_mask: Tensor) -> Tensor:
            check_tokens(x, self.dim, attention_mask)
            keep = attention_mask.bool()
            require(keep.any(1).all(), "every sequence needs a token")
            B, T, D = x.shape
            q, k, v = self.qkv(x).reshape(B, T, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            scores = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
            keep = keep[:, None, :] if planted else keep[:, None, None, :]
            weights = scores.masked_fill(~keep, -torch.inf).softmax(-1)
            return self.proj((weights @ v).transpose(1, 2).reshape(B, T, D))

    return SelfAttention(32, 4), (torch.randn(1, 10, 32),), {"attention_mask": length_mask(10)}


@mistake(MISTAKES, "Keys are split with the queries' length, so a longer context raises.")
def cross_attention(planted: bool) -> Call:
    class CrossAttention(nn.Module):
        def __init__(self, dim: int, heads: int) -> None:
            super().__init__()
            self.dim, self.heads = dim, heads
            self.q = nn.Linear(dim, dim)
            self.kv = nn.Linear(dim, 2 * dim)
            self.proj = nn.Linear(dim, dim)

        def forward(self, x: Tensor, context: Tensor) -> Tensor:
            check_tokens(x, self.dim)
            check_tokens(context, self.dim)
            require(len(x) == len(context), "expected one context for each sequence")
            B, T, D = x.shape
            size = D // self.heads
            q = self.q(x).reshape(B, T, self.heads, size).transpose(1, 2)
            kv = self.kv(context).reshape(B, T if planted else -1, 2, self.heads, size)
            k, v = kv.permute(2, 0, 3, 1, 4)
            weights = (q @ k.transpose(-1, -2) * size**-0.5).softmax(-1)
            return self.proj((weights @ v).transpose(1, 2).reshape(B, T, D))

    return CrossAttention(32, 4), (torch.randn(2, 12, 32), torch.randn(2, 12, 32)), {}


@mistake(
    MISTAKES,
    "The mask is tiled over heads, not interleaved, so sentences of unequal length get one "
    "another's masks.",
)
def encoder_layer(planted: bool) -> Call:
    class EncoderLayer(nn.Module):
        def __init__(self, dim: int, heads: int) -> None:
            super().__init__()
            self.dim, self.heads = dim, heads
            self.norm = nn.LayerNorm(dim)
            self.qkv = nn.Linear(dim, 3 * dim)
            self.proj = nn.Linear(dim, dim)
            self.mlp = nn.Sequential(
                nn.LayerNorm(dim), nn.Linear(dim, 2 * dim), nn.GELU(), nn.Linear(2 * dim, dim)
            )

        def forward(self, x: Tensor, attention_mask: Tensor) -> Tensor:
            check_tokens(x, self.dim, attention_mask)
            pad = (attention_mask == 0)[:, None, :]
            require(not pad.all(-1).any(), "every sequence needs a token")
            B, T, D = x.shape
            H = self.heads
            qkv = self.qkv(self.norm(x)).reshape(B, T, 3, H, -1).permute(2, 0, 3, 1, 4)
            q, k, v = qkv.flatten(1, 2)
            scores = torch.bmm(q, k.transpose(1, 2)) * q.shape[-1] ** -0.5
            pad = pad.repeat(H, 1, 1) if planted else pad.repeat_interleave(H, 0)
            mixed = torch.bmm(scores.masked_fill(pad, -torch.inf).softmax(-1), v)
            x = x + self.proj(mixed.reshape(B, H, T, -1).transpose(1, 2).reshape(B, T, D))
            return x + self.mlp(x)

    return EncoderLayer(32, 4), (torch.randn(2, 8, 32), length_mask(8, 8)), {}


@mistake(MISTAKES, "Weights are not zeroed after the softmax, so an all-padding row gives NaN.")
def attention_pool(planted: bool) -> Call:
    class AttentionPool(nn.Module):
        """Pools the unmasked tokens; an empty sequence pools to zero."""

        def __init__(self, dim: int) -> None:
            super().__init__()
            self.dim = dim
            self.score = nn.Sequential(nn.Linear(dim, dim), nn.Tanh(), nn.Linear(dim, 1))

        def forward(self, x: Tensor, mask: Tensor) -> Tensor:
            check_tokens(x, self.dim, mask)
            pad = (mask == 0)[..., None]
            scores = self.score(x).masked_fill(pad, -torch.inf)
            weights = scores.softmax(1) if planted else scores.softmax(1).masked_fill(pad, 0)
            return (weights * x.masked_fill(pad, 0)).sum(1)

    return AttentionPool(16), (torch.randn(3, 9, 16), length_mask(9, 6, 4).bool()), {}


@mistake(
    MISTAKES,
    "The cached table is sliced without checking its length, so 65 tokens or more raise.",
)
def rotary_embedding(planted: bool) -> Call:
    class RotaryEmbedding(nn.Module):
        """Rotates (B, heads, T, dim) queries or keys of any length."""

        def __init__(self, dim: int, cached: int = 64) -> None:
            super().__init__()
            self.dim = dim
            self.register_buffer("rates", 10000 ** (-torch.arange(0, dim, 2) / dim))
            self.register_buffer("table", self.angles(cached), persistent=False)

        def angles(self, length: int) -> Tensor:
            return torch.arange(length, device=self.rates.device)[:, None] * self.rates

        def forward(self, x: Tensor) -> Tensor:
            require(x.ndim == 4 and x.shape[3] == self.dim, f"expected (B, H, T, {self.dim})")
            require(x.is_floating_point(), "expected floating-point input")
            T = x.shape[2]
            angles = self.table[:T] if planted or len(self.table) >= T else self.angles(T)
            cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)
            a, b = x.chunk(2, -1)
            return torch.cat([a * cos - b * sin, a * sin + b * cos], -1)

    return RotaryEmbedding(16), (torch.randn(2, 4, 16, 16),), {}
