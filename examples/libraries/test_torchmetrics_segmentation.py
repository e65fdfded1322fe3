"""The segmentation and classification metrics of torchmetrics."""

from functools import partial
from importlib import import_module

import pytest
import torch
import torch.nn.functional as F

import shapefuzz as sf


@pytest.fixture
def segmentation():
    return import_module("torchmetrics.segmentation")


@pytest.fixture
def functional():
    return import_module("torchmetrics.functional.segmentation")


@pytest.fixture
def classification():
    return import_module("torchmetrics.classification")


def test_mean_iou(segmentation):
    metric = partial(segmentation.MeanIoU, per_class=True, input_format="index")
    options = {"min_classes": 2, "max_classes": 12, "volumes": True}
    sf.check(sf.segmentation(metric, pooling="sample_mean", absent=-1, **options))


def test_dice(functional):
    options = {"labels": "one_hot", "dtypes": ["bool", "i64", "u8"], "max_classes": 12}
    contract = sf.segmentation(
        functional.dice_score, score="dice", pooling="per_sample", reduction="macro", **options
    )
    sf.check(contract)


def test_multiclass_jaccard(classification):
    options = {"pred": ["index", "logits"], "min_classes": 2, "max_classes": 12}
    metric = classification.MulticlassJaccardIndex
    sf.check(sf.segmentation(metric, reduction="macro", ignore_index=True, **options))


def test_binary_jaccard_of_logits(classification):
    options = {"task": "binary", "pred": "logits", "labels": "one_hot", "reduction": "micro"}
    contract = sf.segmentation(classification.BinaryJaccardIndex, absent=0, **options)
    sf.check(contract.only("batch_splitting"))


def test_multilabel_jaccard():
    jaccard = import_module("torchmetrics.functional.classification").multilabel_jaccard_index

    def score(pred, true, ignored):
        target = F.pad(true, (0, 1), value=ignored)
        return jaccard(F.pad(pred, (0, 1)), target, pred.shape[1], ignore_index=ignored)

    def reference(pred, true, ignored):
        both, either = (pred & true).sum((0, 2)), (pred | true).sum((0, 2))
        return (both / either).nan_to_num().mean()

    signature = (
        "pred: i64[B,C,L] in 0..1; true: i64[B,C,L] in 0..1; ignored: -1|255; "
        "B in 1..3; C in 2..400; L in 1..4"
    )
    sf.check(score, signature, ref=reference)


@pytest.mark.parametrize("name", ["mean_iou", "dice_score", "generalized_dice_score"])
def test_each_sample(functional, name):
    def has_each_sample(pred, true):
        score = partial(getattr(functional, name), num_classes=3, input_format="index")
        alone = torch.cat(
            [score(*sample) for sample in zip(pred.split(1), true.split(1), strict=True)]
        )
        torch.testing.assert_close(score(pred, true), alone)

    signature = "pred: i64[B,...,W] in 0..2; true: i64[B,...,W] in 0..2; B in 1..4; W in 1..8"
    sf.check(has_each_sample, signature)


def test_generalized_dice_of_a_perfect_prediction(segmentation):
    def score(pred, target, classes):
        scores = segmentation.GeneralizedDiceScore(classes, per_class=True)(pred, target)
        # What a class scores that no sample has is a matter of convention.
        return scores.reshape(classes).masked_fill(target.sum((0, 2, 3)) == 0, torch.nan)

    options = {"labels": "one_hot", "pooling": "sample_mean", "max_classes": 12, "max_batch": 64}
    sf.check(sf.segmentation(score, score="other", **options).only("perfect_prediction"))


def edge_points(mask):
    padded = F.pad(mask, (1, 1) * mask.dim())
    inner = padded.clone()
    for axis in range(mask.dim()):
        inner &= padded.roll(1, axis) & padded.roll(-1, axis)
    return (padded & ~inner).nonzero().float()


def hausdorff(pred, true):
    apart = (edge_points(pred)[:, None] - edge_points(true)).norm(dim=-1)
    return torch.maximum(apart.amin(0).max(), apart.amin(1).max())


@pytest.mark.parametrize("axes", ["H,W", "2,H,W"], ids=["image", "volume"])
def test_hausdorff(functional, axes):
    def distance(pred, true):
        sf.assume(pred.any() and true.any())
        return functional.hausdorff_distance(pred[None, None], true[None, None], 1, True)[0, 0]

    signature = f"pred: bool[{axes}]; true: bool[{axes}]; H in 1..10; W in 1..10"
    sf.check(distance, signature, ref=hausdorff)


def test_hausdorff_takes_what_its_docs_allow(functional):
    def runs(pred, true, spacing_as_tensor):
        spacing = torch.ones(2) if spacing_as_tensor else [1.0, 1.0]
        found = functional.hausdorff_distance(pred, true, 3, spacing=spacing, input_format="index")
        assert found.shape == (len(pred), 2)

    signature = "pred: i64[B,H,H] in 0..2; true: i64[B,H,H] in 0..2; spacing_as_tensor: bool"
    sf.check(runs, f"{signature}; B in 1..2; H in 1..8")


SHARED = ["AUROC", "AveragePrecision", "F1Score", "MatthewsCorrCoef"]
CLASSIFIERS = [
    *(f"Binary{name}" for name in [*SHARED, "CalibrationError", "CohenKappa", "HingeLoss"]),
    *(f"Multiclass{name}" for name in [*SHARED, "CalibrationError", "ExactMatch", "HingeLoss"]),
    *(f"Multilabel{name}" for name in [*SHARED, "CoverageError", "RankingLoss"]),
]
INPUTS = {
    "Binary": "pred: f32[N] in 0..1; true: i64[N] in 0..1",
    "Multiclass": "pred: f32[N,3] probabilities; true: i64[N] in 0..2",
    "Multilabel": "pred: f32[N,3] in 0..1; true: i64[N,3] in 0..1",
}


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_updates(classification, name):
    """Neither the size of the updates matters, nor samples that are ignored."""
    task = next(task for task in INPUTS if name.startswith(task))
    make = partial(getattr(classification, name), *[3] * (task != "Binary"))

    def in_parts(pred, true, size, ignored):
        pred = torch.cat([pred, pred[:ignored]])
        true = torch.cat([true, torch.full_like(true[:ignored], -1)])
        metric = make(ignore_index=-1)
        for part in zip(pred.split(size), true.split(size), strict=True):
            metric.update(*part)
        return metric.compute()

    signature = f"{INPUTS[task]}; size: int in 1..12; ignored: int in 0..2; N in 1..12"
    sf.check(in_parts, signature, ref=lambda pred, true, *_: make()(pred, true))
