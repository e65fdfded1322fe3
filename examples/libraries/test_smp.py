"""The losses and metrics of segmentation-models-pytorch."""

from functools import partial
from importlib import import_module

import pytest
import torch
import torch.nn.functional as F

import shapefuzz as sf

LOSSES = ["DiceLoss", "JaccardLoss", "TverskyLoss", "FocalLoss", "LovaszLoss"]
SIZES = "B in 1..4; C in 2..6; H in 1..12; W in 1..12"
LABELS = "target: i64[B,H,W] in 0..<C"


@pytest.fixture
def losses():
    return import_module("segmentation_models_pytorch.losses")


@pytest.fixture
def metrics():
    return import_module("segmentation_models_pytorch.metrics")


def one_hot(labels, classes):
    return F.one_hot(labels, classes).movedim(-1, 1)


@pytest.mark.parametrize("mode", ["multiclass", "multilabel"])
@pytest.mark.parametrize("name", LOSSES)
def test_laws(losses, name, mode):
    contract = sf.segmentation(
        getattr(losses, name),
        score="loss",
        task=mode,
        labels="index" if mode == "multiclass" else "one_hot",
        ignore_index=True,
        checks_shapes=False,
        min_classes=2,
        max_classes=12,
    )
    sf.check(contract)


def test_unequal_shapes(losses):
    sf.check(sf.segmentation(losses.DiceLoss, score="loss").only("refuses_invalid"))


@pytest.mark.parametrize("name", LOSSES)
def test_sure_probabilities(losses, name):
    def costs_nothing(target, C):
        loss = getattr(losses, name)("multiclass", from_logits=False)
        assert loss(one_hot(target, C).float(), target) < 1e-4

    sf.check(costs_nothing, f"{LABELS}; C: int in 2..6; B in 1..4; H in 1..12; W in 1..12")


@pytest.mark.parametrize("name", LOSSES)
def test_half_precision(losses, name):
    signature = (
        "logits: f16[B,C,H,W]; target: i64[B,H,W] in 0..<C; "
        "B in 1..2; C in 2..3; H in 1..256; W in 1..256"
    )
    sf.check(getattr(losses, name)("multiclass"), signature, props=[sf.finite()])


def test_focal_reductions(losses):
    def focal(logits, target, reduction):
        return losses.FocalLoss("multiclass", reduction=reduction)(logits, target)

    def reference(logits, target, reduction):
        wanted = one_hot(target, logits.shape[1]).to(logits)
        entropy = F.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
        each = (1 - (-entropy).exp()) ** 2 * entropy
        return each if reduction == "none" else getattr(each, reduction)()

    signature = f'logits: f32[B,C,H,W]; {LABELS}; reduction: "mean"|"sum"|"none"; {SIZES}'
    sf.check(focal, signature, ref=reference)


def test_soft_cross_entropy(losses):
    """Its docs call it a drop-in replacement for torch's."""

    def soft(logits, target, smoothing, reduction):
        return losses.SoftCrossEntropyLoss(reduction, smoothing)(logits, target)

    def reference(logits, target, smoothing, reduction):
        sf.assume((target != -100).any())
        return F.cross_entropy(logits, target, label_smoothing=smoothing or 0, reduction=reduction)

    signature = (
        f"logits: f32[B,C,H,W]; {LABELS} or -100; smoothing: optional[float in 0..0.5]; "
        f'reduction: "sum"|"mean"|"none"; {SIZES}'
    )
    sf.check(soft, signature, ref=reference)


def test_soft_bce(losses):
    """Its docs give the target the shape [N,H,W] or [N,1,H,W]."""

    def soft(logits, target, has_channel):
        return losses.SoftBCEWithLogitsLoss()(logits, target[:, None] if has_channel else target)

    def reference(logits, target, has_channel):
        return F.binary_cross_entropy_with_logits(logits, target[:, None].expand_as(logits))

    signature = (
        "logits: f32[B,C,H,W]; target: f32[B,H,W] in 0..1; has_channel: bool; "
        "B in 1..4; C in 1..6; H in 1..12; W in 1..12"
    )
    sf.check(soft, signature, ref=reference)


def test_multiclass_stats(metrics):
    contract = sf.segmentation(
        metrics.get_stats,
        then=partial(metrics.iou_score, reduction="macro"),
        reduction="macro",
        absent=1,
        ignore_index=True,
        volumes=True,
    )
    sf.check(contract)


def test_thresholds(metrics):
    def stats(output, target, quarters, per_class):
        threshold = [quarters / 4] * output.shape[1] if per_class else quarters / 4
        return metrics.get_stats(output, target, "multilabel", threshold=threshold)

    def reference(output, target, quarters, per_class):
        on, true = output >= quarters / 4, target.bool()
        return tuple(one.sum((2, 3)) for one in (on & true, on & ~true, ~on & true, ~on & ~true))

    signature = (
        "output: f32[B,C,H,W]; target: i64[B,C,H,W] in 0..1; quarters: int in -8..8; "
        f"per_class: bool; {SIZES}"
    )
    sf.check(stats, signature, ref=reference)


@pytest.mark.parametrize("imagewise", ["", "-imagewise"], ids=["pooled", "imagewise"])
@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
def test_reductions(metrics, average, imagewise):
    def score(tp, fp, fn, weights, if_empty):
        given = weights.tolist() if average == "weighted" else None
        return metrics.iou_score(tp, fp, fn, tp, average + imagewise, given, if_empty)

    def reference(tp, fp, fn, weights, if_empty):
        counts = torch.stack([tp, tp + fp + fn])
        counts = counts if imagewise else counts.sum(1, keepdim=True)
        both, either = counts.sum(2, keepdim=True) if average == "micro" else counts
        each = (both / either).nan_to_num(if_empty).mean(0)
        return (each * weights / weights.sum()).sum() if average == "weighted" else each.mean()

    signature = (
        "tp: i64[B,C] in 0..9; fp: i64[B,C] in 0..9; fn: i64[B,C] in 0..9; "
        "weights: f32[C] in 0.5..2; if_empty: int in 0..1; B in 1..6; C in 1..6"
    )
    sf.check(score, signature, ref=reference)
