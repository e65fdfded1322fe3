"""Each finding in torchmetrics, without shapefuzz."""

import math

import pytest
import torch
import torchmetrics
from torch import tensor
from torchmetrics import classification, functional, image
from torchmetrics.functional import segmentation
from torchmetrics.segmentation import GeneralizedDiceScore


def hausdorff(pred, true, **options):
    return segmentation.hausdorff_distance(pred[None, None], true[None, None], 1, True, **options)


def test_hausdorff_not_square():
    pred, true = torch.zeros(2, 1, 4, dtype=torch.bool)
    pred[0, 0] = true[0, 3] = True
    wide = hausdorff(pred, true)
    square = hausdorff(*(torch.nn.functional.pad(one, (0, 0, 0, 3)) for one in (pred, true)))
    assert square == 3
    assert wide != 3
    with pytest.raises(IndexError):
        hausdorff(pred.T, true.T)


def test_hausdorff_volume():
    mask = torch.ones(2, 2, 2, dtype=torch.bool)
    with pytest.raises(ValueError, match="rank 2"):
        hausdorff(mask, mask)


def test_hausdorff_absent_class():
    mask = torch.zeros(2, 2, dtype=torch.bool)
    with pytest.raises(RuntimeError, match="numel"):
        hausdorff(mask, mask)


def test_hausdorff_tensor_spacing():
    mask = torch.ones(2, 2, dtype=torch.bool)
    with pytest.raises(ValueError, match="sampling"):
        hausdorff(mask, mask, spacing=torch.ones(2))


def test_generalized_dice_batch():
    pred, true = tensor([[[0, 1]], [[1, 1]]]), tensor([[[0, 0]], [[1, 1]]])
    together = segmentation.generalized_dice_score(pred, true, 2, input_format="index")
    alone = segmentation.generalized_dice_score(pred[:1], true[:1], 2, input_format="index")
    assert (together[0], alone[0]) == (0.5, pytest.approx(2 / 3))


def test_generalized_dice_absent():
    masks = tensor([[[1], [0]], [[0], [1]]])
    metric = GeneralizedDiceScore(2, per_class=True)
    assert metric(masks, masks).tolist() == [0.5, 0.5]


def test_mean_iou_one_axis():
    pred, true = tensor([[0], [0]]), tensor([[0], [1]])
    assert segmentation.mean_iou(pred, true, 2, input_format="index").tolist() == [0.25]
    assert segmentation.dice_score(pred, true, 2, input_format="index").tolist() == [1, 0]


def test_logits_per_update():
    logits, true, metric = tensor([0.25, 2]), tensor([1, 1]), classification.BinaryJaccardIndex()
    for part in zip(logits.split(1), true.split(1), strict=True):
        metric.update(*part)
    assert metric.compute() == 0.5
    assert classification.BinaryJaccardIndex()(logits, true) == 1


def test_multilabel_jaccard_ignore():
    only = torch.nn.functional.one_hot(tensor([255]), 256)
    assert (
        functional.classification.multilabel_jaccard_index(only, only, 256, ignore_index=255) == 0
    )
    assert classification.MultilabelJaccardIndex(256, ignore_index=255)(only, only) == 1 / 256


def test_ranking_loss_updates():
    pred, true = tensor([[0.2, 0.8]] * 3), tensor([[0, 0], [0, 0], [1, 0]])
    metric = classification.MultilabelRankingLoss(2)
    metric.update(pred[:2], true[:2])
    metric.update(pred[2:], true[2:])
    assert metric.compute() == 0.5
    assert classification.MultilabelRankingLoss(2)(pred, true) == pytest.approx(1 / 3)


def test_ranking_ignored_sample():
    pred, true = tensor([[0.2, 0.8]] * 2), tensor([[1, 0], [-1, -1]])
    assert classification.MultilabelRankingLoss(2, ignore_index=-1)(pred, true) == 0.5
    assert classification.MultilabelRankingLoss(2)(pred[:1], true[:1]) == 1


def test_exact_match_ignored_sample():
    pred, true = tensor([0, 0]), tensor([1, -1])
    assert classification.MulticlassExactMatch(2, ignore_index=-1)(pred, true) == 0.5
    assert classification.MulticlassAccuracy(2, ignore_index=-1)(pred, true) == 0


def test_hinge_all_ignored():
    with pytest.raises(RuntimeError, match="0 elements"):
        classification.MulticlassHingeLoss(2, ignore_index=-1).update(
            torch.rand(1, 2), tensor([-1])
        )


def test_r2_small_units():
    pred, true = tensor([1.0, 0]), tensor([0.0, 1])
    assert functional.r2_score(pred / 1000, true / 1000) == 1
    assert functional.r2_score(pred, true) == -3


def test_log_cosh_overflow():
    assert functional.log_cosh_error(tensor([100.0]), tensor([0.0])) == math.inf
    assert math.log(math.cosh(100)) == pytest.approx(99.307, 1e-4)


def test_pearson_rare_event():
    x = (torch.arange(3000) == 0).float()
    assert functional.pearson_corrcoef(x, x).isnan()
    assert torch.corrcoef(torch.stack([x, x]))[0, 1] == pytest.approx(1, 1e-4)


def test_spearman_many_ties():
    x = (torch.arange(70000) < 10).float()
    assert functional.spearman_corrcoef(x, -x) == pytest.approx(1, 1e-3)
    assert functional.spearman_corrcoef(x[:60000], -x[:60000]) == pytest.approx(-1, 1e-3)


def test_squared_error_of_a_view():
    with pytest.raises(RuntimeError, match="view size"):
        functional.mean_squared_error(torch.zeros(2, 2).T, torch.zeros(2, 2))


def test_pairwise_distance_nan():
    x = torch.randn(64, 200, generator=torch.Generator().manual_seed(0))
    assert functional.pairwise_euclidean_distance(x, x.clone()).diagonal().isnan().any()
    assert (x - x).norm(dim=1).max() == 0


def test_mean_disable_weights():
    values, weights = tensor([0.0, 1]), tensor([1.0, 3])
    assert torchmetrics.MeanMetric("disable")(values, weights) == 0.5
    assert torchmetrics.MeanMetric("ignore")(values, weights) == 0.75


def test_mean_imputed_weight():
    weights = tensor([1.0, 3])
    assert torchmetrics.MeanMetric(2.0)(tensor([0, torch.nan]), weights.clone()) == 1
    assert torchmetrics.MeanMetric(2.0)(tensor([0.0, 2]), weights) == 1.5


def test_impute_overwrites():
    values = tensor([torch.nan])
    torchmetrics.SumMetric(2.0)(values)
    assert values == 2


def test_retrieval_negative_scores():
    relevant, query = tensor([True]), tensor([0])
    assert torchmetrics.retrieval.RetrievalMAP()(tensor([-1.0]), relevant, query) == 0
    assert torchmetrics.retrieval.RetrievalMAP()(tensor([1.0]), relevant, query) == 1


def test_psnrb_sums_blocking():
    blocks = (torch.arange(16) >= 8).float().expand(1, 1, 16, 16)
    twice, score = blocks.repeat(2, 1, 1, 1), image.PeakSignalNoiseRatioWithBlockedEffect(1.0)
    assert score(twice, twice) == pytest.approx(
        score(blocks, blocks).item() - 10 * math.log10(2), 1e-4
    )


def test_psnrb_one_block():
    with pytest.raises(IndexError):
        image.PeakSignalNoiseRatioWithBlockedEffect(1.0)(*torch.rand(2, 1, 1, 8, 8))


def test_sliding_window_of_one():
    a = torch.zeros(1, 1, 8, 8)
    assert functional.image.root_mean_squared_error_using_sliding_window(a, a + 1, 1).isnan()
    assert functional.image.root_mean_squared_error_using_sliding_window(a, a + 1, 2) == 1


def test_quality_index_kernel():
    a = torch.rand(1, 1, 8, 16, generator=torch.Generator().manual_seed(0))
    assert image.UniversalImageQualityIndex((3, 5))(a, a) == pytest.approx(10 / 9, 1e-3)
    assert image.UniversalImageQualityIndex((3, 3))(a, a) == pytest.approx(1, 1e-3)


def test_ssim_volume_padding():
    a = torch.rand(1, 1, 8, 8, 8)
    ssim = functional.image.structural_similarity_index_measure
    assert ssim(a, a, sigma=0.5, return_full_image=True)[1].shape == (1, 1, 8, 8, 14)


def test_total_variation_uint8():
    pixels = tensor([[[[1, 0]]]])
    assert functional.image.total_variation(pixels.byte()) == 255
    assert functional.image.total_variation(pixels.float()) == 1


def test_unequal_batches():
    logits, target = torch.tensor([[[[1.0]], [[0.0]]]]), torch.zeros(2, 1, 1, dtype=torch.int64)
    assert classification.MulticlassJaccardIndex(2)(logits, target) == 1
