"""Sequence blocks, sentence pooling and collators."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .common import Call, Mistake, check_tokens, length_mask, mistake, require

MISTAKES: list[Mistake] = []


@mistake(
    MISTAKES,
    "Padding is not zeroed before the convolution, so it leaks into a short sentence's end.",
)
def conv_block(planted: bool) -> Call:
    class ConvBlock(nn.Module):
        def __init__(self, dim: int) -> None:
            super().__init__()
            self.dim = dim
            self.norm = nn.LayerNorm(dim)
            self.gate = nn.Linear(dim, 2 * dim)
            self.conv = nn.Conv1d(dim, dim, 5, padding=2, groups=dim)
            self.proj = nn.Linear(dim, dim)

        def forward(self, x: Tensor, attention_mask: Tensor) -> Tensor:
            check_tokens(x, self.dim, attention_mask)
            pad = (attention_mask == 0)[..., None]
            y = F.glu(self.gate(self.norm(x)), -1)
            y = y if planted else y.masked_fill(pad, 0)
            y = F.silu(self.conv(y.transpose(1, 2))).transpose(1, 2)
            return (x + self.proj(y)).masked_fill(pad, 0)

    return ConvBlock(16), (torch.randn(2, 12, 16),), {"attention_mask": length_mask(12, 12)}


@mistake(
    MISTAKES,
    "The sum is divided by the padded length, so appending padding shrinks a sentence's mean.",
)
def mean_pool(planted: bool) -> Call:
    def pool(hidden: Tensor, attention_mask: Tensor) -> Tensor:
        check_tokens(hidden, mask=attention_mask)
        keep = attention_mask.bool()[..., None]
        count = keep.shape[1] if planted else keep.sum(1).clamp(min=1)
        return hidden.masked_fill(~keep, 0).sum(1) / count

    return pool, (torch.randn(2, 8, 24), length_mask(8, 8)), {}


@mistake(
    MISTAKES,
    "The last token is found by counting, so a left-padded sentence is scored from its padding.",
)
def last_token_head(planted: bool) -> Call:
    class LastTokenHead(nn.Module):
        """Classifies each sentence by its last token, whichever side is padded."""

        def __init__(self, dim: int, classes: int) -> None:
            super().__init__()
            self.dim = dim
            self.score = nn.Linear(dim, classes)

        def forward(self, hidden: Tensor, attention_mask: Tensor) -> Tensor:
            check_tokens(hidden, self.dim, attention_mask)
            keep = attention_mask.long()
            require(keep.any(1).all(), "every sequence needs a token")
            last = keep.sum(1) - 1 if planted else keep.cumsum(1).argmax(1)
            return self.score(hidden[torch.arange(len(hidden), device=hidden.device), last])

    return LastTokenHead(16, 5), (torch.randn(3, 10, 16), length_mask(10, 7, 4)), {}


@mistake(MISTAKES, "The first sequence is taken as the longest, so an unsorted batch raises.")
def pad_collator(planted: bool) -> Call:
    def collate(sequences: list[Tensor], pad_id: int = 0) -> dict[str, Tensor]:
        require(len(sequences) > 0, "expected at least one sequence")
        require(all(s.ndim == 1 for s in sequences), "expected one-dimensional sequences")
        require(all(s.dtype == torch.long for s in sequences), "expected int64 ids")
        longest = len(sequences[0]) if planted else max(len(s) for s in sequences)
        ids = sequences[0].new_full((len(sequences), longest), pad_id)
        mask = torch.zeros_like(ids)
        for row, sequence in enumerate(sequences):
            ids[row, : len(sequence)] = sequence
            mask[row, : len(sequence)] = 1
        return {"input_ids": ids, "attention_mask": mask}

    return collate, ([torch.randint(1, 100, (n,)) for n in (7, 5, 3)],), {"pad_id": 0}


@mistake(
    MISTAKES,
    "The labels alias the ids, so a padded batch has -100 written into the caller's input_ids.",
)
def label_collator(planted: bool) -> Call:
    def add_labels(input_ids: Tensor, attention_mask: Tensor) -> dict[str, Tensor]:
        require(input_ids.ndim == 2 and input_ids.dtype == torch.long, "expected (B, T) int64 ids")
        require(attention_mask.shape == input_ids.shape, "expected a (B, T) mask")
        labels = input_ids.detach() if planted else input_ids.clone()
        labels[attention_mask == 0] = -100
        return {"input_ids": input_ids, "attention_mask": attention_mask, "labels": labels}

    return add_labels, (torch.randint(1, 100, (2, 8)), length_mask(8, 8)), {}
