"""Losses, metrics, graphs and geometry."""

import torch
import torch.nn.functional as F
from planted.common import Call, Mistake, check_images, check_labels, mistake, require
from torch import Tensor, nn

MISTAKES: list[Mistake] = []


def rows_of(x: Tensor, width: int | None = None) -> Tensor:
    """A checked matrix, in float32 or wider."""
    require(x.ndim == 2 and x.numel() > 0, "expected a non-empty matrix")
    require(x.is_floating_point(), "expected floating-point values")
    require(width in (None, x.shape[1]), f"expected {width} columns")
    return x.to(torch.promote_types(x.dtype, torch.float32))


@mistake(MISTAKES, "The log has no floor, so a probability of exactly 0 gives NaN.")
def predictive_entropy(planted: bool) -> Call:
    def entropy(probs: Tensor) -> Tensor:
        p = rows_of(probs)
        require(((p >= 0) & (p <= 1)).all(), "expected probabilities")
        logs = (p if planted else p.clamp(min=torch.finfo(p.dtype).tiny)).log()
        return -(p * logs).sum(1)

    return entropy, (torch.randn(6, 5).softmax(1),), {}


@mistake(MISTAKES, "Targets are cut from a buffer for 32 pairs, so a batch of 33 raises.")
def contrastive_loss(planted: bool) -> Call:
    class ContrastiveLoss(nn.Module):
        def __init__(self, usual_batch: int) -> None:
            super().__init__()
            self.register_buffer("targets", torch.arange(usual_batch))

        def forward(self, images: Tensor, texts: Tensor) -> Tensor:
            require(images.shape == texts.shape, "expected a text for each image")
            require(images.dtype == texts.dtype, "expected one dtype")
            logits = 10 * F.normalize(rows_of(images)) @ F.normalize(rows_of(texts)).T
            B = len(logits)
            targets = self.targets[:B] if planted else torch.arange(B, device=logits.device)
            return (F.cross_entropy(logits, targets) + F.cross_entropy(logits.T, targets)) / 2

    return ContrastiveLoss(32), (torch.randn(8, 12), torch.randn(8, 12)), {}


@mistake(MISTAKES, "Nodes are counted from the edges, so a last node that none enters raises.")
def graph_convolution(planted: bool) -> Call:
    class MeanConv(nn.Module):
        def __init__(self, dim: int, out: int) -> None:
            super().__init__()
            self.dim, self.linear = dim, nn.Linear(2 * dim, out)

        def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
            nodes = rows_of(x, self.dim)
            require(edge_index.ndim == 2 and len(edge_index) == 2, "expected (2, E) edges")
            check_labels(edge_index, len(x))
            source, target = edge_index
            count = int(target.max()) + 1 if planted else len(x)
            sums = nodes.new_zeros(count, self.dim).index_add(0, target, nodes[source])
            means = sums / target.bincount(minlength=count).clamp(min=1)[:, None]
            return self.linear(torch.cat([x, means.to(x.dtype)], 1))

    edges = torch.tensor([[0, 1, 1, 2, 3, 4, 4, 5, 0], [1, 0, 2, 1, 4, 3, 5, 4, 3]])
    return MeanConv(4, 7), (torch.randn(6, 4), edges), {}


@mistake(MISTAKES, "The first areas get no axis of their own, so two boxes against five raise.")
def pairwise_iou(planted: bool) -> Call:
    def iou(first: Tensor, second: Tensor) -> Tensor:
        """Boxes are (x, y, width, height), and a negative extent counts as none."""
        a, b = rows_of(first, 4), rows_of(second, 4)
        size_a, size_b = a[:, 2:].clamp(min=0), b[:, 2:].clamp(min=0)
        near = torch.maximum(a[:, None, :2], b[:, :2])
        far = torch.minimum((a[:, :2] + size_a)[:, None], b[:, :2] + size_b)
        overlap = (far - near).clamp(min=0).prod(2)
        areas = size_a.prod(1, keepdim=not planted) + size_b.prod(1)
        return overlap / (areas - overlap).clamp(min=1e-9)

    return iou, (torch.rand(1, 4) + 0.5, torch.rand(5, 4) + 0.5), {}


@mistake(MISTAKES, "The axis is divided by the bare angle, so no rotation at all gives NaN.")
def axis_angle_to_quaternion(planted: bool) -> Call:
    def convert(rotations: Tensor) -> Tensor:
        vectors = rows_of(rotations, 3)
        angle = torch.linalg.vector_norm(vectors, dim=1, keepdim=True)
        safe = angle if planted else angle.clamp(min=1e-12)
        return torch.cat([(angle / 2).cos(), vectors * (safe / 2).sin() / safe], 1)

    return convert, (torch.randn(7, 3),), {}


@mistake(MISTAKES, "The bin is not clamped, so a confidence of exactly 1 raises.")
def calibration_error(planted: bool) -> Call:
    def error(logits: Tensor, target: Tensor, bins: int = 10) -> Tensor:
        confidence, predicted = rows_of(logits).softmax(1).max(1)
        require(target.shape == predicted.shape, "expected a label for each row")
        require(bins > 0, "expected at least one bin")
        check_labels(target, logits.shape[1])
        place = (confidence * bins).long()
        place = place if planted else place.clamp(max=bins - 1)
        gaps = confidence - (predicted == target).to(confidence.dtype)
        return gaps.new_zeros(bins).index_add(0, place, gaps).abs().sum() / len(target)

    return error, (torch.randn(12, 5), torch.randint(5, (12,))), {}


@mistake(MISTAKES, "The mask keeps the input's strides, so a transposed map is marked in a copy.")
def peak_mask(planted: bool) -> Call:
    def peaks(heatmaps: Tensor) -> Tensor:
        """One at the first highest pixel of each map, and zero elsewhere."""
        check_images(heatmaps)
        best = heatmaps.flatten(2).argmax(2, keepdim=True)
        mask = torch.zeros_like(heatmaps) if planted else heatmaps.new_zeros(heatmaps.shape)
        mask.flatten(2).scatter_(2, best, 1)
        return mask

    return peaks, (torch.randn(2, 4, 10, 12),), {}
