"""torchmetrics, MONAI and kornia, unchanged. docs/findings.md has the details."""

import torch
from kornia.geometry.conversions import axis_angle_to_rotation_matrix
from kornia.metrics import confusion_matrix
from monai.metrics import compute_iou
from torchmetrics.classification import BinaryJaccardIndex
from torchmetrics.segmentation import GeneralizedDiceScore

import shapefuzz as sf


def first_finding(*arguments, **options):
    return sf.find(*arguments, **options, fail_fast=True, explain_time=0).findings[0]


def jaccard(updates, _classes):
    metric = BinaryJaccardIndex()
    for logits, target in updates:
        metric.update(logits, target)
    return metric.compute()


def test_jaccard_takes_some_logits_for_probabilities():
    options = {
        "task": "binary",
        "pred": "logits",
        "labels": "one_hot",
        "reduction": "micro",
        "absent": 0,
    }
    finding = first_finding(
        sf.segmentation(jaccard, running=True, **options).only("batch_splitting")
    )
    assert finding.kind == "mismatch"


def generalized_dice(pred, target, classes):
    scores = GeneralizedDiceScore(classes, per_class=True)(pred, target).reshape(classes)
    # What a class scores that no sample has is a matter of convention.
    return scores.masked_fill(target.sum((0, 2, 3)) == 0, torch.nan)


def test_generalized_dice_marks_down_a_perfect_prediction():
    contract = sf.segmentation(
        generalized_dice, score="other", labels="one_hot", pooling="sample_mean"
    )
    assert first_finding(contract.only("perfect_prediction")).message.startswith("got 0.5, want 1")


def kornias_confusion(pred, target, classes):
    sf.assume(classes >= 2)
    return confusion_matrix(pred, target, classes)


def test_kornias_confusion_matrix_overflows_uint8_and_refuses_strides():
    contract = sf.segmentation(
        kornias_confusion, score="confusion", dtypes=torch.uint8, pooling="per_sample"
    )
    findings = sf.find(contract.only("matches_reference"), explain_time=0).findings
    assert [one.dims["C"] for one in findings if one.kind == "mismatch"] == [17]
    assert any("view size is not compatible" in one.message for one in findings)


def test_monais_iou_overflows_float16():
    options = {"labels": "one_hot", "pooling": "per_sample", "absent": "nan_unless_in_target"}
    contract = sf.segmentation(
        lambda pred, target, _: compute_iou(pred, target), dtypes=torch.float16, **options
    )
    assert first_finding(contract.only("perfect_prediction"), time="60s").message.startswith(
        "got 0, want 1"
    )


def test_kornias_rotation_has_no_gradient_at_the_identity():
    finding = first_finding(
        axis_angle_to_rotation_matrix, "axis_angle: f32[B,3] grad", props=[sf.finite()]
    )
    assert "gradient of axis_angle: got nan" in finding.message
