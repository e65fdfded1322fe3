"""MONAI's losses."""

from functools import partial
from importlib import import_module

import pytest
import torch
import torch.nn.functional as F

import shapefuzz as sf

pytestmark = pytest.mark.usefixtures("torchscript")

SOFTMAX = {"softmax": True}
#: Each takes logits.
LOSSES = {
    "dice": ("DiceLoss", SOFTMAX),
    "squared_dice": ("DiceLoss", {**SOFTMAX, "squared_pred": True}),
    "tversky": ("TverskyLoss", SOFTMAX),
    "focal": ("FocalLoss", {}),
    "softmax_focal": ("FocalLoss", {"use_softmax": True}),
    "generalized_dice": ("GeneralizedDiceLoss", SOFTMAX),
    "dice_ce": ("DiceCELoss", SOFTMAX),
    "mcc": ("MCCLoss", SOFTMAX),
    "hausdorff": ("HausdorffDTLoss", {**SOFTMAX, "include_background": True}),
    "boundary": ("BoundaryLoss", SOFTMAX),
    "cldice": ("SoftclDiceLoss", SOFTMAX),
    "unified_focal": ("AsymmetricUnifiedFocalLoss", {}),
}
SIZES = "B in 1..3; H in 1..8; W in 1..8"
MASKS = f"logits: f32[B,C,H,W]; labels: i64[B,1,H,W] in 0..<C; C in 2..4; {SIZES}"
TWO_CLASSES = f"logits: f32[B,2,H,W]; labels: i64[B,1,H,W] in 0..1; {SIZES}"


@pytest.fixture
def losses():
    return import_module("monai.losses")


@pytest.fixture
def make(losses, name):
    kind, options = LOSSES[name]
    return partial(getattr(losses, kind), **options)


def one_hot(labels, classes):
    return F.one_hot(labels[:, 0], classes).movedim(-1, 1)


@pytest.mark.parametrize("name", ["dice", "tversky", "softmax_focal", "dice_ce"])
def test_laws(make, name):
    contract = sf.segmentation(
        partial(make, to_onehot_y=True),
        score="loss",
        labels="index_first",
        ignore_index=name != "dice_ce",
        volumes=True,
        checks_shapes=False,
        min_classes=2,
        max_classes=12,
    )
    sf.check(contract)


@pytest.mark.parametrize("name", ["dice", "tversky", "focal", "unified_focal"])
def test_ignoring(make, name):
    """Neither ignored columns change the loss, nor an `ignore_index` that is unused."""

    def padded(logits, labels, columns):
        loss = make(to_onehot_y=True, ignore_index=255)
        return loss(F.pad(logits, (0, columns)), F.pad(labels, (0, columns), value=255))

    def plain(logits, labels, columns):
        return make(to_onehot_y=True)(logits, labels)

    masks = TWO_CLASSES if name == "unified_focal" else MASKS
    sf.check(padded, f"{masks}; columns: int in 0..3", ref=plain)


@pytest.mark.parametrize("name", [name for name in LOSSES if name != "dice_ce"])
def test_no_reduction(make, name):
    def has_each_sample(logits, labels):
        each = make(to_onehot_y=True, reduction="none")(logits, labels)
        assert each.shape[:1] == logits.shape[:1]
        alone = make(to_onehot_y=True, reduction="none")(logits[-1:], labels[-1:])
        torch.testing.assert_close(each[-1:], alone)

    sf.check(has_each_sample, TWO_CLASSES if name == "unified_focal" else MASKS)


@pytest.mark.parametrize("name", ["dice", "tversky", "focal", "softmax_focal", "mcc", "boundary"])
def test_without_background(make):
    each = partial(make, to_onehot_y=True, reduction="none")
    sf.check(each(include_background=False), MASKS, ref=lambda *masks: each()(*masks)[:, 1:])


@pytest.mark.parametrize("name", ["dice", "focal"])
def test_one_weight(make):
    def loss(logits, labels, weight):
        return make(to_onehot_y=True, include_background=False, weight=weight)(logits, labels)

    def reference(logits, labels, weight):
        return weight * loss(logits, labels, None)

    sf.check(loss, f"{MASKS}; weight: float in 0..4", ref=reference)


@pytest.mark.parametrize("name", [name for name in LOSSES if name != "unified_focal"])
def test_integer_targets(make):
    def loss(logits, labels, narrow):
        return make()(logits, one_hot(labels, logits.shape[1]).to(torch.uint8 if narrow else int))

    def reference(logits, labels, narrow):
        return make()(logits, one_hot(labels, logits.shape[1]).to(logits))

    sf.check(loss, f"{MASKS}; narrow: bool", ref=reference)


@pytest.mark.parametrize("name", ["dice", "tversky", "focal", "mcc", "cldice"])
def test_one_spatial_axis(make):
    """Their docs give the shape as BNH[WD]."""
    signature = "logits: f32[B,C,H] grad; labels: i64[B,1,H] in 0..<C; B in 1..3; C in 2..4"
    sf.check(make(to_onehot_y=True), f"{signature}; H in 1..30", props=[sf.finite()])


@pytest.mark.parametrize("name", ["dice", "focal", "mcc"])
def test_half_precision(make):
    def loss(logits, labels):
        return make()(logits, one_hot(labels, 2).to(logits))

    signature = "logits: f16[1,2,H,W]; labels: i64[1,1,H,W] in 0..1; H in 1..400; W in 1..400"
    sf.check(loss, signature, props=[sf.finite()])


def test_unified_focal_takes_logits(losses):
    """By its docs, the input "will be transformed by a sigmoid"."""

    def reference(logits, target):
        pred, true = (torch.cat([1 - one, one], 1) for one in (logits.sigmoid(), target))
        parts = losses.unified_focal_loss
        focal = parts.AsymmetricFocalLoss(gamma=0.5)(pred, true)
        return (focal + parts.AsymmetricFocalTverskyLoss(gamma=0.5)(pred, true)) / 2

    signature = f"logits: f32[B,1,H,W]; target: i64[B,1,H,W] in 0..1; {SIZES}"
    sf.check(losses.AsymmetricUnifiedFocalLoss(), signature, ref=reference)


def test_masked_dice(losses):
    def masked(logits, labels, columns, to_onehot_y):
        target = labels if to_onehot_y else one_hot(labels, logits.shape[1])
        padded = (F.pad(one, (0, columns)) for one in (logits, target, torch.ones_like(labels)))
        return losses.MaskedDiceLoss(softmax=True, to_onehot_y=to_onehot_y)(*padded)

    def reference(logits, labels, columns, to_onehot_y):
        return losses.DiceLoss(softmax=True, to_onehot_y=True)(logits, labels)

    sf.check(masked, f"{MASKS}; columns: int in 0..3; to_onehot_y: bool", ref=reference)


REGISTRATION = {
    "gaussian_information": ("GlobalMutualInformationLoss", {}),
    "spline_information": ("GlobalMutualInformationLoss", {"kernel_type": "b-spline"}),
    "local_correlation": ("LocalNormalizedCrossCorrelationLoss", {"spatial_dims": 2}),
    "ssim": ("SSIMLoss", {"spatial_dims": 2, "win_size": 3}),
}


@pytest.mark.parametrize("name", REGISTRATION)
def test_image_losses(losses, name):
    kind, options = REGISTRATION[name]
    signature = (
        "a: f32[B,C,H,W] in 0..1; b: f32[B,C,H,W] in 0..1; "
        "B in 1..3; C in 1..3; H in 3..8; W in 3..8"
    )
    checks = [sf.batch_independent("B"), sf.inputs_unchanged()]
    sf.check(getattr(losses, kind)(reduction="none", **options), signature, props=checks)
