"""The metrics and losses of torchmetrics, MONAI and segmentation-models-pytorch."""

from functools import partial

import monai.losses
import monai.metrics
import segmentation_models_pytorch as smp
import torch
from subject import Fault, Subject, raises
from torchmetrics.classification import MulticlassJaccardIndex
from torchmetrics.functional.classification import binary_jaccard_index
from torchmetrics.functional.segmentation import dice_score
from torchmetrics.segmentation import MeanIoU

import shapefuzz as sf

LOSS = {"score": "loss", "ignore_index": True}


def accepts(function, pred, target):
    """`pred` and `target` are shapes that do not go together."""
    return Fault(
        f"scores a prediction of {list(pred)} against a target of {list(target)}",
        "refuses_invalid refusal: accepted a",
        lambda: not raises(lambda: function(torch.zeros(pred), torch.zeros(target).long())),
    )


def refuses_a_transpose():
    mask = torch.zeros(1, 2, 2).long().mT
    call = partial(smp.metrics.get_stats, mask, mask, "multiclass", ignore_index=255, num_classes=2)
    return raises(call, "view size is not compatible")


def refuses_a_long_side():
    mask = torch.ones(1, 2, 1, 32767)
    return raises(lambda: monai.metrics.compute_hausdorff_distance(mask, mask), "OverflowError")


def counts_ignored_pixels():
    loss = smp.losses.SoftCrossEntropyLoss(smooth_factor=0.1, ignore_index=255)
    alone = loss(torch.zeros(1, 2, 1, 1), torch.tensor([[[0]]]))
    return loss(torch.zeros(1, 2, 1, 2), torch.tensor([[[0, 255]]])) < 0.6 * alone


def is_empty_when_all_is_ignored():
    loss = smp.losses.LovaszLoss("multiclass", ignore_index=255)
    return loss(torch.zeros(1, 2, 1, 1), torch.tensor([[[255]]])).shape == (0, 2)


SUBJECTS = [
    Subject(
        "torchmetrics",
        "MulticlassJaccardIndex",
        sf.segmentation(
            MulticlassJaccardIndex,
            pred=["index", "logits"],
            reduction="macro",
            ignore_index=True,
            min_classes=2,
        ),
    ),
    Subject(
        "torchmetrics",
        "binary_jaccard_index",
        sf.segmentation(
            binary_jaccard_index,
            task="binary",
            pred="probabilities",
            labels="one_hot",
            reduction="micro",
            absent=0,
            thresholds=True,
            ignore_index=True,
        ),
    ),
    Subject(
        "torchmetrics",
        "MeanIoU",
        sf.segmentation(
            partial(MeanIoU, per_class=True, input_format="index"),
            pooling="sample_mean",
            absent=-1,
            min_classes=2,
        ),
    ),
    Subject(
        "torchmetrics",
        "dice_score",
        sf.segmentation(
            dice_score, score="dice", labels="one_hot", pooling="per_sample", reduction="macro"
        ),
    ),
    Subject(
        "monai",
        "DiceMetric",
        sf.segmentation(
            monai.metrics.DiceMetric(include_background=False),
            score="dice",
            labels="one_hot",
            background=False,
            pooling="sample_mean",
            reduction="macro",
            absent="nan_unless_in_target",
            nan_as=0,
        ),
        [accepts(monai.metrics.DiceMetric(), (1, 2, 1, 1), (2, 2, 1, 1))],
    ),
    Subject(
        "monai",
        "compute_hausdorff_distance",
        sf.segmentation(
            monai.metrics.compute_hausdorff_distance,
            score="distance",
            labels="one_hot",
            background=False,
            pooling="per_sample",
            max_classes=8,
            max_batch=8,
        ),
        [
            Fault(
                "raises OverflowError for a side of 32767",
                "out of bounds for int16",
                refuses_a_long_side,
            ),
            accepts(monai.metrics.compute_hausdorff_distance, (1, 2, 1, 1), (1, 1, 1, 1)),
        ],
    ),
    Subject(
        "monai",
        "DiceLoss",
        sf.segmentation(
            partial(monai.losses.DiceLoss, softmax=True, to_onehot_y=True),
            labels="index_first",
            min_classes=2,
            **LOSS,
        ),
    ),
    Subject(
        "smp",
        "get_stats, iou_score",
        sf.segmentation(
            smp.metrics.get_stats,
            then=partial(smp.metrics.iou_score, reduction="macro"),
            reduction="macro",
            absent=1,
            ignore_index=True,
        ),
        [Fault("raises for a transposed mask", "view size is not", refuses_a_transpose)],
    ),
    Subject(
        "smp",
        "DiceLoss",
        sf.segmentation(smp.losses.DiceLoss, **LOSS),
        [accepts(smp.losses.DiceLoss("multiclass"), (1, 2, 1, 2), (1, 2, 1))],
    ),
    Subject(
        "smp",
        "LovaszLoss",
        sf.segmentation(smp.losses.LovaszLoss, min_classes=2, **LOSS),
        [
            Fault(
                "returns an empty tensor if every pixel is ignored",
                r"got shape \[0,\d+\], want \[\]",
                is_empty_when_all_is_ignored,
            ),
            accepts(smp.losses.LovaszLoss("multiclass"), (1, 2, 1, 2), (1, 2, 1)),
        ],
    ),
    Subject(
        "smp",
        "SoftCrossEntropyLoss",
        sf.segmentation(partial(smp.losses.SoftCrossEntropyLoss, smooth_factor=0.1), **LOSS),
        [
            Fault(
                "counts ignored pixels in its mean", "ignored_padding loss", counts_ignored_pixels
            ),
            accepts(smp.losses.SoftCrossEntropyLoss(smooth_factor=0.1), (2, 2, 1, 1), (1, 1, 1)),
        ],
    ),
]
