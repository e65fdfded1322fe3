"""MONAI's metrics, and its collate function."""

from functools import partial
from importlib import import_module

import pytest
import torch
import torch.nn.functional as F

import shapefuzz as sf

pytestmark = pytest.mark.usefixtures("torchscript")

SIZES = "B in 1..3; C in 1..4; H in 1..40; W in 1..40"
ONE_HOT = {"labels": "one_hot", "absent": "nan_unless_in_target"}
DTYPES = {"bool": torch.bool, "u8": torch.uint8, "i64": torch.int64, "bf16": torch.bfloat16}


@pytest.fixture
def metrics():
    return import_module("monai.metrics")


@pytest.mark.parametrize("score", ["dice", "iou"])
def test_overlap(metrics, score):
    function = getattr(metrics, f"compute_{score}")
    contract = sf.segmentation(
        lambda pred, target: function(pred, target),
        score=score,
        pooling="per_sample",
        dtypes=["f32", "i64", "u8", "bool"],
        volumes=True,
        checks_shapes=False,
        max_classes=12,
        **ONE_HOT,
    )
    sf.check(contract)


def test_unequal_shapes(metrics):
    options = {"pooling": "sample_mean", "reduction": "macro", "nan_as": 0, "max_classes": 12}
    contract = sf.segmentation(metrics.DiceMetric(), score="dice", **options, **ONE_HOT)
    sf.check(contract.only("refuses_invalid"))


def test_half_precision(metrics):
    def of_itself(mask):
        return metrics.compute_iou(mask.half(), mask.half())

    signature = "mask: bool[1,1,H,W]; H in 1..400; W in 1..400"
    sf.check(of_itself, signature, ref=lambda mask: (mask.sum((2, 3)) / mask.sum((2, 3))).half())


@pytest.mark.parametrize("dtype", DTYPES)
def test_confusion_matrix(metrics, dtype):
    def counts(pred, true):
        return metrics.get_confusion_matrix(pred.to(DTYPES[dtype]), true.to(DTYPES[dtype]))

    def reference(pred, true):
        cells = pred & true, pred & ~true, ~pred & ~true, ~pred & true
        return torch.stack(cells, -1).sum((2, 3)).float()

    sf.check(counts, f"pred: bool[B,C,H,W]; true: bool[B,C,H,W]; {SIZES}", ref=reference)


def test_f_beta(metrics):
    def score(pred, true):
        metric = metrics.FBetaScore()
        metric(pred, true)
        return metric.aggregate()[0]

    def reference(pred, true):
        return (2 * (pred * true).sum() / (pred + true).sum())[None]

    signature = f"pred: i64[B,C,H,W] in 0..1; true: i64[B,C,H,W] in 0..1; {SIZES}"
    sf.check(score, signature, ref=reference)


@pytest.mark.parametrize("dtype", ["bool", "i64"])
def test_ignored_class(metrics, dtype):
    def score(pred, true, ignored):
        masks = (F.one_hot(one, 4).movedim(-1, 1).to(DTYPES[dtype]) for one in (pred, true))
        return metrics.compute_iou(*masks, ignore_index=ignored)

    def reference(pred, true, ignored):
        counted = (true != ignored)[:, None]
        masks = (F.one_hot(one, 4).movedim(-1, 1) * counted for one in (pred, true))
        return metrics.compute_iou(*masks)

    signature = "pred: i64[B,L] in 0..3; true: i64[B,L] in 0..3; ignored: int in 0..4"
    sf.check(score, f"{signature}; B in 1..3; L in 1..30", ref=reference)


def test_reduction_leaves_its_input(metrics):
    signature = 'scores: f32[B,C] in any; reduction: "mean"|"sum"|"none"; B in 1..5; C in 1..5'
    sf.check(metrics.do_metric_reduction, signature, props=[sf.inputs_unchanged()])


def test_hausdorff(metrics):
    """On one row every pixel is an edge, so the distance is that of the two sets."""

    def distance(pred, true, W):
        masks = (F.one_hot(one, W).amax(0).view(1, 1, 1, W) for one in (pred, true))
        return metrics.compute_hausdorff_distance(*masks)[0, 0]

    def reference(pred, true, W):
        apart = (pred[:, None] - true).abs().float()
        return torch.maximum(apart.amin(0).max(), apart.amin(1).max())

    signature = (
        "pred: i64[P] in 0..<W; true: i64[T] in 0..<W; W: int in 1..50000; P in 1..4; T in 1..4"
    )
    sf.check(distance, signature, ref=reference)


SPACINGS = {
    "number": lambda step, samples: step,
    "each_axis": lambda step, samples: [step, step],
    "each_sample": lambda step, samples: [[step]] * samples,
}


@pytest.mark.parametrize("form", SPACINGS)
def test_spacing(metrics, form):
    """The docs list these forms."""

    def score(pred, true, subvoxels, spacing):
        options = {"include_background": True, "use_subvoxels": subvoxels, "spacing": spacing}
        return metrics.compute_surface_dice(pred, true, [1.0], **options)

    sf.check(
        lambda pred, *rest: score(pred, *rest, SPACINGS[form](0.75, len(pred))),
        "pred: bool[B,1,H,W]; true: bool[B,1,H,W]; subvoxels: bool; "
        "B in 1..2; H in 1..8; W in 1..8",
        ref=lambda pred, *rest: score(pred, *rest, [[0.75, 0.75]] * len(pred)),
    )


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
def test_ranking_with_narrow_labels(metrics, name):
    def score(levels, labels):
        return float(getattr(metrics, f"compute_{name}")(levels / 2, labels))

    signature = "levels: i64[N] in 0..2; labels: u8[N] in 0..1; N in 2..3000"
    sf.check(score, signature, ref=lambda levels, labels: score(levels, labels.long()))


def test_weighted_ranking_with_narrow_labels(metrics):
    def score(labels):
        sf.assume(labels.any())
        scores = torch.arange(len(labels))[:, None].expand_as(labels) / len(labels)
        return float(metrics.compute_roc_auc(scores, labels, "weighted"))

    sf.check(score, "labels: u8[N,2] in 0..1; N in 2..900", ref=lambda labels: score(labels.long()))


def test_pad_collate():
    contract = sf.collate(
        partial(import_module("monai.data").pad_list_data_collate, method="end"),
        fields="image: f32[2,H,W]; label: i64[1,H,W]",
        ragged="any_axis",
        empty_samples="none",
    )
    sf.check(contract)
