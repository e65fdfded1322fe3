"""Losses and metrics."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .common import Call, Mistake, check_images, check_labels, check_tokens, mistake, require

MISTAKES: list[Mistake] = []

IGNORE = -100


def check_token_labels(labels: Tensor, tokens: Tensor, vocabulary: int) -> None:
    require(labels.shape == tokens.shape[:2], "expected (B, T) labels")
    check_labels(labels[labels != IGNORE], vocabulary)


@mistake(MISTAKES, "The count of targets is not clamped, so a batch with none masked gives NaN.")
def masked_lm_loss(planted: bool) -> Call:
    class MaskedLMLoss(nn.Module):
        """The mean loss of the labelled tokens, or zero when there are none."""

        def __init__(self, dim: int, vocabulary: int) -> None:
            super().__init__()
            self.dim, self.vocabulary = dim, vocabulary
            self.head = nn.Sequential(
                nn.Linear(dim, dim), nn.GELU(), nn.LayerNorm(dim), nn.Linear(dim, vocabulary)
            )

        def forward(self, hidden: Tensor, labels: Tensor) -> Tensor:
            check_tokens(hidden, self.dim)
            check_token_labels(labels, hidden, self.vocabulary)
            chosen = labels != IGNORE
            total = F.cross_entropy(self.head(hidden[chosen]), labels[chosen], reduction="sum")
            return total / (chosen.sum() if planted else chosen.sum().clamp(min=1))

    labels = torch.full((2, 10), IGNORE)
    labels[0, 3], labels[1, 2], labels[1, 7] = 17, 4, 41
    return MaskedLMLoss(16, 50), (torch.randn(2, 10, 16),), {"labels": labels}


@mistake(MISTAKES, "The shifted logits are flattened with view, so a batch of 2 raises.")
def causal_lm_loss(planted: bool) -> Call:
    def loss(logits: Tensor, labels: Tensor) -> Tensor:
        check_tokens(logits)
        V = logits.shape[2]
        check_token_labels(labels, logits, V)
        require(logits.shape[1] >= 2, "expected at least two tokens")
        scores = logits[:, :-1].view(-1, V) if planted else logits[:, :-1].reshape(-1, V)
        targets = labels[:, 1:].reshape(-1)
        total = F.cross_entropy(scores, targets, reduction="sum")
        return total / (targets != IGNORE).sum().clamp(min=1)

    return loss, (torch.randn(1, 12, 40), torch.randint(40, (1, 12))), {}


@mistake(
    MISTAKES,
    "one_hot is left to guess the class count, so a target without the last class raises.",
)
def dice_loss(planted: bool) -> Call:
    def loss(logits: Tensor, target: Tensor) -> Tensor:
        check_images(logits)
        B, C, H, W = logits.shape
        require(target.shape == (B, H, W), "expected a (B, H, W) target")
        check_labels(target, C)
        truth = (F.one_hot(target) if planted else F.one_hot(target, C)).permute(0, 3, 1, 2)
        probs = logits.softmax(1, dtype=torch.promote_types(logits.dtype, torch.float32))
        overlap = (probs * truth).sum((2, 3))
        total = (probs + truth).sum((2, 3))
        return 1 - ((2 * overlap + 1) / (total + 1)).mean()

    return loss, (torch.randn(2, 4, 16, 16), torch.randint(4, (2, 16, 16))), {}


@mistake(
    MISTAKES,
    "Absent classes stay in the mean, so a class in neither prediction nor target gives NaN.",
)
def mean_iou(planted: bool) -> Call:
    def score(preds: Tensor, target: Tensor, num_classes: int) -> Tensor:
        require(preds.shape == target.shape and preds.numel() > 0, "expected like, non-empty maps")
        check_labels(preds, num_classes)
        check_labels(target, num_classes)
        p, t = F.one_hot(preds.flatten(), num_classes), F.one_hot(target.flatten(), num_classes)
        overlap, union = (p & t).sum(0), (p | t).sum(0)
        iou = overlap / union
        return iou.mean() if planted else iou[union > 0].mean()

    return score, (torch.randint(3, (2, 8, 8)), torch.randint(3, (2, 8, 8))), {"num_classes": 3}


@mistake(
    MISTAKES,
    "bincount has no minlength, so it raises when the last class is never predicted rightly.",
)
def confusion_matrix(planted: bool) -> Call:
    def confusion(preds: Tensor, target: Tensor, num_classes: int) -> Tensor:
        require(preds.shape == target.shape, "expected one prediction for each target")
        require(num_classes > 0, "expected at least one class")
        check_labels(preds, num_classes)
        check_labels(target, num_classes)
        cells = (target * num_classes + preds).flatten()
        counts = cells.bincount() if planted else cells.bincount(minlength=num_classes**2)
        return counts.reshape(num_classes, num_classes)

    preds, target = torch.tensor([0, 2, 1, 2, 0, 1]), torch.tensor([0, 1, 1, 2, 2, 1])
    return confusion, (preds, target), {"num_classes": 3}


@mistake(
    MISTAKES,
    "Images are subtracted before the cast, so uint8 wraps and differs from the same floats.",
)
def mean_absolute_error(planted: bool) -> Call:
    def error(preds: Tensor, target: Tensor) -> Tensor:
        """The error of each float or 8-bit image."""
        require(preds.ndim == 4 and preds.numel() > 0, "expected non-empty (B, C, H, W) images")
        require(preds.shape == target.shape and preds.dtype == target.dtype, "expected like images")
        require(preds.is_floating_point() or preds.dtype == torch.uint8, "expected float or uint8")
        wide = torch.promote_types(preds.dtype, torch.float32)
        difference = (preds - target).to(wide) if planted else preds.to(wide) - target.to(wide)
        return difference.abs().mean((1, 2, 3))

    return error, (torch.rand(2, 3, 16, 16), torch.rand(2, 3, 16, 16)), {}
