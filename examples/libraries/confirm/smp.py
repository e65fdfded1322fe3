"""Each finding in segmentation-models-pytorch, without shapefuzz."""

import math

import pytest
import torch
import torch.nn.functional as F
from segmentation_models_pytorch import losses, metrics

LOGITS = torch.zeros(1, 2, 1, 1)
LABEL = torch.zeros(1, 1, 1, dtype=torch.long)
SURE = torch.tensor([1.0, 0]).view(1, 2, 1, 1)


def test_weighted_imagewise():
    tp, none = torch.ones(1, 2, dtype=torch.long), torch.zeros(1, 2, dtype=torch.long)
    assert metrics.iou_score(tp, none, none, none, "weighted-imagewise", [1, 1]) == 0.5
    assert metrics.iou_score(tp, none, none, none, "weighted", [1, 1]) == 1


def test_micro_zero_division():
    none = torch.zeros(1, 1, dtype=torch.long)
    assert metrics.iou_score(none, none, none, none, "micro", zero_division=1).isnan()
    assert metrics.iou_score(none, none, none, none, "macro", zero_division=1) == 1


def test_threshold_on_target():
    tp, fp, _, _ = metrics.get_stats(torch.ones(1, 1, 1), LABEL, "binary", threshold=0)
    assert (tp, fp) == (1, 0)  # The target is 0, so this is a false positive.


def test_threshold_list():
    with pytest.raises(TypeError):
        metrics.get_stats(LOGITS, LOGITS.long(), "multilabel", threshold=[0.5, 0.5])


def test_stats_of_a_view():
    mask = torch.zeros(1, 2, 2, dtype=torch.long).mT
    with pytest.raises(RuntimeError, match="view size"):
        metrics.get_stats(mask, mask, "multiclass", ignore_index=255, num_classes=2)


def test_focal_reduction():
    each = 0.5**2 * math.log(2)
    assert losses.FocalLoss("multiclass", reduction="sum")(LOGITS, LABEL) == pytest.approx(each)
    assert losses.FocalLoss("binary", reduction="sum")(LOGITS, SURE) == pytest.approx(2 * each)
    assert losses.FocalLoss("multiclass", reduction="none")(LOGITS, LABEL).shape == ()


def test_focal_probabilities():
    assert losses.FocalLoss("multiclass", from_logits=False)(SURE, LABEL) == pytest.approx(
        0.0866, 1e-3
    )
    assert losses.FocalLoss("multilabel", from_logits=False)(SURE, SURE) == pytest.approx(0)


def test_focal_multilabel_ignore():
    with pytest.raises(IndexError):
        losses.FocalLoss("multilabel", ignore_index=255)(LOGITS, SURE)


def test_lovasz_probabilities():
    assert losses.LovaszLoss("multiclass", from_logits=False)(SURE, LABEL) == pytest.approx(
        0.2689, 1e-3
    )
    assert losses.LovaszLoss("multiclass")(SURE.log(), LABEL) == 0


def test_lovasz_all_ignored():
    assert losses.LovaszLoss("multiclass", ignore_index=255)(LOGITS, LABEL + 255).shape == (0, 2)
    assert losses.LovaszLoss("binary", ignore_index=255)(LOGITS[:, 0], LABEL + 255).shape == ()


def test_lovasz_half():
    with pytest.raises(RuntimeError, match="same dtype"):
        losses.LovaszLoss("multiclass")(LOGITS.half(), LABEL)


def test_dice_half():
    logits, target = torch.zeros(1, 2, 256, 256), torch.zeros(1, 256, 256, dtype=torch.long)
    assert losses.DiceLoss("multiclass")(logits.half(), target).isnan()
    assert losses.DiceLoss("multiclass")(logits, target) == pytest.approx(1 / 6)


def test_soft_ce_default():
    with pytest.raises(TypeError):
        losses.SoftCrossEntropyLoss()(LOGITS, LABEL)


def test_soft_ce_ignored_in_mean():
    logits, target = torch.zeros(1, 2, 1, 2), torch.tensor([[[0, -100]]])
    assert losses.SoftCrossEntropyLoss(smooth_factor=0)(logits, target) == pytest.approx(
        math.log(2) / 2
    )
    assert F.cross_entropy(logits, target) == pytest.approx(math.log(2))


def test_soft_ce_extra_axis():
    assert losses.SoftCrossEntropyLoss("none", 0)(LOGITS, LABEL).shape == (1, 1, 1, 1)
    assert F.cross_entropy(LOGITS, LABEL, reduction="none").shape == (1, 1, 1)


def test_soft_bce_target_shape():
    with pytest.raises(ValueError, match="Target size"):
        losses.SoftBCEWithLogitsLoss()(LOGITS[:, :1], LABEL.float())


def test_unequal_shapes():
    target = torch.zeros(1, 3, 2, dtype=torch.long)
    assert losses.DiceLoss("multiclass")(torch.zeros(1, 1, 2, 3), target).isfinite()
