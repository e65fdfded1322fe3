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
            max_classes=32,
        ),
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
    ),
    Subject("smp", "DiceLoss", sf.segmentation(smp.losses.DiceLoss, **LOSS)),
    Subject("smp", "LovaszLoss", sf.segmentation(smp.losses.LovaszLoss, min_classes=2, max_classes=32, **LOSS)),
    Subject(
        "smp",
        "SoftCrossEntropyLoss",
        sf.segmentation(partial(smp.losses.SoftCrossEntropyLoss, smooth_factor=0.1), **LOSS),
    ),
]
