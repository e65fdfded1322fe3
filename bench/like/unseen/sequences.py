"""Layers for tokens and frames."""

import torch
import torch.nn.functional as F
from planted.common import Call, Mistake, check_labels, check_tokens, length_mask, mistake, require
from torch import Tensor, nn

MISTAKES: list[Mistake] = []


@mistake(MISTAKES, "The path for over 48 tokens drops out in eval mode, so two calls differ.")
def long_feed_forward(planted: bool) -> Call:
    class FeedForward(nn.Module):
        def __init__(self, dim: int, chunk: int) -> None:
            super().__init__()
            self.dim, self.chunk = dim, chunk
            self.up, self.down = nn.Linear(dim, 4 * dim), nn.Linear(4 * dim, dim)

        def block(self, x: Tensor, training: bool = True) -> Tensor:
            return self.down(F.dropout(F.gelu(self.up(x)), 0.1, training))

        def forward(self, x: Tensor) -> Tensor:
            check_tokens(x, self.dim)
            if x.shape[1] <= self.chunk:
                return x + self.block(x, self.training)
            parts = x.split(self.chunk, 1)
            outs = [self.block(p) if planted else self.block(p, self.training) for p in parts]
            return x + torch.cat(outs, 1)

    return FeedForward(8, 48), (torch.randn(2, 20, 8),), {}


@mistake(MISTAKES, "Only whole blocks of queries are run, so 12 tokens leave 4 rows unwritten.")
def blockwise_attention(planted: bool) -> Call:
    def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        for tokens in (q, k, v):
            check_tokens(tokens, q.shape[-1])
        require(k.shape == v.shape and len(q) == len(k), "expected a value for each key")
        require(q.dtype == k.dtype == v.dtype, "expected one dtype")
        T, out = q.shape[1], q.new_empty(q.shape)
        for block in range(T // 8 if planted else (T + 7) // 8):
            rows = slice(8 * block, 8 * block + 8)
            out[:, rows] = F.scaled_dot_product_attention(q[:, rows], k, v)
        return out

    return attend, (torch.randn(2, 16, 6), torch.randn(2, 10, 6), torch.randn(2, 10, 6)), {}


@mistake(MISTAKES, "Positions counted from the mask are not clamped, so left padding raises.")
def learned_positions(planted: bool) -> Call:
    class Embeddings(nn.Module):
        def __init__(self, vocabulary: int, longest: int, dim: int) -> None:
            super().__init__()
            self.words, self.places = nn.Embedding(vocabulary, dim), nn.Embedding(longest, dim)

        def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
            check_labels(input_ids, self.words.num_embeddings)
            x = self.words(input_ids)
            check_tokens(x, mask=attention_mask)
            require(x.shape[1] <= self.places.num_embeddings, "too many tokens")
            places = attention_mask.long().cumsum(1) - 1
            return x + self.places(places if planted else places.clamp(min=0))

    inputs = {"input_ids": torch.randint(60, (2, 9)), "attention_mask": length_mask(9, 6)}
    return Embeddings(60, 128, 8), (), inputs


@mistake(MISTAKES, "The two directions are joined by reshape, so a batch of 2 mixes its samples.")
def bidirectional_encoder(planted: bool) -> Call:
    class Encoder(nn.Module):
        def __init__(self, dim: int, hidden: int) -> None:
            super().__init__()
            self.rnn = nn.GRU(dim, hidden, batch_first=True, bidirectional=True)
            self.out = nn.Linear(2 * hidden, 3)

        def forward(self, frames: Tensor) -> Tensor:
            check_tokens(frames, self.rnn.input_size)
            _, last = self.rnn(frames)
            return self.out((last if planted else last.transpose(0, 1)).reshape(len(frames), -1))

    return Encoder(5, 7), (torch.randn(1, 12, 5),), {}


@mistake(MISTAKES, "Padding is filled with zero, so it wins over a feature that is all negative.")
def masked_max_pool(planted: bool) -> Call:
    def pool(hidden: Tensor, mask: Tensor) -> Tensor:
        check_tokens(hidden, mask=mask)
        require(mask.bool().any(1).all(), "expected a token in each sentence")
        return hidden.masked_fill(mask[..., None] == 0, 0 if planted else -torch.inf).amax(1)

    return pool, (torch.randn(2, 14, 6), length_mask(14, 11)), {}


@mistake(MISTAKES, "The backward sum starts in the padding, so it reaches a short episode's steps.")
def discounted_returns(planted: bool) -> Call:
    def returns(rewards: Tensor, mask: Tensor, gamma: float = 0.9) -> Tensor:
        require(rewards.ndim == 2, "expected (B, T) rewards")
        check_tokens(rewards[..., None], mask=mask)
        require(0 <= gamma <= 1, "expected a discount in 0..1")
        real = mask != 0
        wide = rewards.to(torch.promote_types(rewards.dtype, torch.float32))
        steps = wide if planted else wide.where(real, 0)
        running, totals = torch.zeros_like(wide[:, 0]), []
        for step in reversed(steps.unbind(1)):
            running = step + gamma * running
            totals.append(running)
        return torch.stack(totals[::-1], 1).where(real, 0)

    mask = length_mask(10, 7, 4)
    return returns, (torch.randn(3, 10) * mask, mask), {}


@mistake(MISTAKES, "Future keys are filled with -1e9, which float16 cannot hold, so that raises.")
def causal_weights(planted: bool) -> Call:
    def weights(scores: Tensor) -> Tensor:
        require(scores.ndim == 4 and scores.numel() > 0, "expected non-empty (B, H, T, T) scores")
        require(scores.shape[2] == scores.shape[3], "expected as many keys as queries")
        require(scores.is_floating_point(), "expected floating-point scores")
        future = scores.new_ones(scores.shape[2:], dtype=torch.bool).triu(1)
        return scores.masked_fill(future, -1e9 if planted else -torch.inf).softmax(3)

    return weights, (torch.randn(2, 4, 9, 9),), {}


@mistake(MISTAKES, "A bare squeeze makes one index a scalar, so an expert with one token raises.")
def expert_layer(planted: bool) -> Call:
    class Experts(nn.Module):
        def __init__(self, dim: int, count: int) -> None:
            super().__init__()
            self.dim, self.router = dim, nn.Linear(dim, count)
            self.experts = nn.ModuleList(nn.Linear(dim, dim) for _ in range(count))

        def forward(self, x: Tensor) -> Tensor:
            check_tokens(x, self.dim)
            tokens = x.flatten(0, 1)
            gates, chosen = self.router(tokens).softmax(1).max(1)
            out = torch.zeros_like(tokens)
            for number, expert in enumerate(self.experts):
                found = (chosen == number).nonzero()
                rows = found.squeeze() if planted else found.squeeze(1)
                out = out.index_add(0, rows, expert(tokens[rows]) * gates[rows].unsqueeze(1))
            return out.reshape(x.shape)

    return Experts(8, 3), (torch.randn(2, 24, 8),), {}
