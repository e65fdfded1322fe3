"""Each finding in MONAI, without shapefuzz."""

import math
from unittest import mock

import pytest
import torch

# MONAI calls this as it is imported, and torch 2.16 no longer has it.
with mock.patch.object(torch.jit, "interface", lambda kind: kind, create=True):
    from monai import losses, metrics
    from monai.data import pad_list_data_collate

LOGITS = torch.zeros(1, 2, 1, 1)
LABEL = torch.zeros(1, 1, 1, 1, dtype=torch.long)
ONE = torch.ones(1, 1, 1, 1)


def test_focal_ignore_scale():
    each = 0.5**2 * math.log(2)
    assert losses.FocalLoss(to_onehot_y=True, ignore_index=255)(LOGITS, LABEL) == pytest.approx(
        2 * each
    )
    assert losses.FocalLoss(to_onehot_y=True)(LOGITS, LABEL) == pytest.approx(each)


def test_focal_softmax_background():
    options = {"to_onehot_y": True, "use_softmax": True, "reduction": "none"}
    assert losses.FocalLoss(include_background=False, **options)(LOGITS, LABEL + 1) == 0
    assert losses.FocalLoss(**options)(LOGITS, LABEL + 1)[0, 1] == pytest.approx(
        0.5**2 * math.log(2)
    )


def test_unified_focal_logits():
    assert losses.AsymmetricUnifiedFocalLoss()(0 * ONE, ONE) == pytest.approx(3.3207, 1e-3)
    assert losses.AsymmetricUnifiedFocalLoss()((0 * ONE).sigmoid(), ONE) < 1


def test_unified_focal_reduction():
    pred = torch.full((3, 2, 1, 1), 0.5)
    assert losses.AsymmetricUnifiedFocalLoss(reduction="none")(pred, pred.round()).shape == ()


def test_unified_focal_ignored_in_mean():
    loss = losses.AsymmetricUnifiedFocalLoss(to_onehot_y=True, weight=1, ignore_index=255)
    pred, target = torch.full((1, 2, 1, 2), 0.5), torch.tensor([[[[1, 255]]]])
    assert loss(pred, target) == pytest.approx(0.7 * math.log(2) / 4)
    assert loss(pred[..., :1], target[..., :1]) == pytest.approx(0.7 * math.log(2) / 2)


def test_dice_weight_of_one_class():
    options = {"to_onehot_y": True, "include_background": False}
    assert losses.DiceLoss(weight=2, **options)(LOGITS, LABEL + 1) == pytest.approx(1, 1e-4)
    assert 2 * losses.DiceLoss(**options)(LOGITS, LABEL + 1) == pytest.approx(2, 1e-4)


def test_masked_dice_labels():
    target, mask = torch.tensor([[[[1, 1]]]]), torch.tensor([[[[1, 0]]]])
    perfect = torch.cat([1 - target, target], 1).float()
    assert losses.MaskedDiceLoss(to_onehot_y=True)(perfect, target, mask) == pytest.approx(
        0.5, 1e-4
    )
    assert losses.MaskedDiceLoss()(perfect, perfect, mask) == 0


def test_hausdorff_loss_integer_target():
    target, loss = torch.tensor([[[[1, 0], [0, 0]]]]), losses.HausdorffDTLoss(2, True)
    assert loss(torch.ones(1, 1, 2, 2), target) == (1 + 1 + 1) / 4
    assert loss(torch.ones(1, 1, 2, 2), target.float()) == pytest.approx((1 + 1 + 2) / 4)


def test_cldice_uint8_target():
    target, pred = torch.tensor([[[[0, 1, 0]]]]), torch.zeros(1, 1, 1, 3)
    assert losses.SoftclDiceLoss()(pred, target.byte()) == pytest.approx(0.996, abs=1e-3)
    assert losses.SoftclDiceLoss()(pred, target.float()) == pytest.approx(1 / 3, abs=1e-3)


def test_cldice_one_axis():
    with pytest.raises((TypeError, AttributeError)):
        losses.SoftclDiceLoss()(torch.zeros(1, 2, 3), torch.zeros(1, 2, 3))


def test_squared_dice_integer_target():
    assert losses.DiceLoss()(ONE, ONE.long()) == 0
    with pytest.raises(RuntimeError, match="vector_norm"):
        losses.DiceLoss(squared_pred=True)(ONE, ONE.long())


def test_losses_half():
    target = (torch.arange(1024).view(1, 1, 32, 32) % 2).float()
    pred = torch.full_like(target, 0.25) + target / 2
    assert losses.MCCLoss()(pred.half(), target.half()).isnan()
    assert losses.MCCLoss()(pred, target) == pytest.approx(0.5)


def test_spline_information_batch():
    loss = losses.GlobalMutualInformationLoss("b-spline", reduction="none")
    images = torch.tensor([[[0, 0.01]], [[0, 1]]])
    assert loss(images, images)[0] == pytest.approx(0, abs=1e-3)
    assert loss(images[:1], images[:1]) == pytest.approx(-math.log(2), abs=1e-3)


def test_iou_half():
    mask = torch.ones(1, 1, 181, 181)
    assert metrics.compute_iou(mask.half(), mask.half()) == 0
    assert metrics.compute_iou(mask, mask) == 1


def test_confusion_bool():
    assert metrics.get_confusion_matrix(ONE.bool(), ONE.bool()).tolist() == [[[0, 0, 0, 1]]]
    assert metrics.get_confusion_matrix(ONE, ONE).tolist() == [[[1, 0, 0, 0]]]


def test_confusion_bfloat16():
    mask = torch.ones(1, 1, 257)
    half = mask.bfloat16()
    assert metrics.get_confusion_matrix(half, half).tolist() == [[[257, 1, 0, -1]]]
    assert metrics.get_confusion_matrix(mask, mask).tolist() == [[[257, 0, 0, 0]]]


def test_f_beta_of_a_view():
    mask = torch.ones(1, 1, 2, 2).mT
    with pytest.raises(RuntimeError, match="view size"):
        metrics.FBetaScore()(mask, mask)


def test_ignored_class_bool():
    mask = torch.tensor([[[True], [False]]])
    with pytest.raises(RuntimeError, match="bool"):
        metrics.compute_iou(mask, mask, ignore_index=1)


def test_reduction_overwrites_nan():
    scores = torch.tensor([[1, torch.nan]])
    assert [metrics.do_metric_reduction(scores)[0] for _ in range(2)] == [1, 0.5]


def test_hausdorff_long_side():
    def of_itself(width):
        return metrics.compute_hausdorff_distance(*torch.ones(2, 1, 1, 1, width))

    assert of_itself(32765) == 0
    assert of_itself(32766).isnan()
    with pytest.raises(OverflowError):
        of_itself(32767)


def test_subvoxel_spacing():
    with pytest.raises(TypeError):
        metrics.compute_surface_dice(ONE, ONE, [1], True, spacing=0.75, use_subvoxels=True)


def test_spacing_of_each_sample():
    with pytest.raises(ValueError, match="same length"):
        metrics.compute_surface_dice(ONE, ONE, [1], True, spacing=[[0.75]])


def test_ranking_uint8_ties():
    scores, labels = torch.tensor([0.0] * 2 + [1.0] * 256), torch.tensor([0] * 2 + [1] * 256)
    assert metrics.compute_roc_auc(scores, labels.byte()) == 0
    assert metrics.compute_roc_auc(scores, labels) == 1


def test_ranking_uint8_weights():
    labels = torch.tensor([[0, 1]] + [[1, 0]] * 256)
    scores = torch.arange(257.0)[:, None].expand(257, 2)
    assert metrics.compute_roc_auc(scores, labels.byte(), "weighted") == 0
    assert metrics.compute_roc_auc(scores, labels, "weighted") == pytest.approx(256 / 257)


def test_pad_collate_overwrites():
    samples = [{"image": torch.zeros(1, 1, 1)}, {"image": torch.zeros(1, 1, 2)}]
    pad_list_data_collate(samples)
    assert samples[0]["image"].shape == (1, 1, 2)


def test_missing_field():
    assert "image" not in pad_list_data_collate([{"label": ONE}, {"label": ONE, "image": ONE}])


def test_unequal_shapes():
    assert metrics.DiceMetric()(torch.ones(1, 2, 1, 1), torch.ones(2, 2, 1, 1)).shape == (1, 2)
