"""kornia's segmentation losses and metrics, against their laws and the formulas of their docs."""

from functools import partial

import pytest
import torch
import torch.nn.functional as F

import shapefuzz as sf

LABELLED = "logits: T[B,C,H,W] grad; target: i64[B,H,W] in 0..<C"
SIZES = "T in f32|f64|f16|bf16; B in 1..3; C in 2..5; H in 1..9; W in 1..9"
#: On the CPU, Dice takes another path from 2^15 logits on, and the focal loss from 2^19.
LARGE = "T in f32|f64; B in 2..3; C in 4..5; H in {0}..{1}; W in {0}..{1}"
WEIGHT = "weight: optional[T[C] in 0..4]"
#: The options of each loss, and what the contract must know of it.
LOSSES = {
    "DiceLoss": ({}, {"ignore_index": True}),
    "TverskyLoss": ({"alpha": 0.3, "beta": 0.7}, {"ignore_index": True}),
    # Its docs count ignored pixels in a mean.
    "FocalLoss": ({"alpha": None, "reduction": "sum"}, {"ignore_index": True}),
    # It scores one prediction against a batch of targets, on purpose.
    "LovaszSoftmaxLoss": ({}, {"checks_shapes": False}),
}


@pytest.fixture
def kornia():
    return pytest.importorskip("kornia")


def check(loss, signature, reference, cases=100):
    def widened(x):
        return x.double() if torch.is_tensor(x) and x.is_floating_point() else x

    def expected(*args, **options):
        return reference(*map(widened, args), **{key: widened(x) for key, x in options.items()})

    sf.check(loss, signature, ref=expected, props=[sf.inputs_unchanged()], cases=cases)


def masks(logits, target):
    """The probabilities and the truth, `[B,C,pixels]`, which are 0 at ignored pixels."""
    truth = target.flatten(1)[:, None] == torch.arange(logits.shape[1])[:, None]
    return logits.flatten(2).softmax(1) * truth.any(1, keepdim=True), truth.double()


def weighted_mean(scores, weights):
    total = weights.sum(1)
    return ((scores * weights).sum(1) / total.where(total > 0, 1)).mean()


@pytest.mark.parametrize("name", LOSSES)
def test_laws(kornia, name):
    options, declared = LOSSES[name]
    loss = partial(getattr(kornia.losses, name), **options)
    contract = sf.segmentation(loss, score="loss", min_classes=2, max_classes=12, **declared)
    sf.check(contract, cases=50)


@pytest.mark.parametrize("name", ["confusion_matrix", "mean_iou"])
def test_metric(kornia, name):
    iou = {"score": "iou", "absent": "one", "smoothing": 1e-6}
    contract = sf.segmentation(
        getattr(kornia.metrics, name),
        **(iou if name == "mean_iou" else {"score": "confusion"}),
        pooling="per_sample",
        dtypes=[torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8],
        min_classes=2,
        max_batch=64,
        volumes=True,
        empty_batch=True,
        checks_labels=True,
    )
    sf.check(contract, cases=100)


@pytest.mark.parametrize("sizes", [SIZES, LARGE.format(64, 70)], ids=["small", "large"])
def test_dice(kornia, sizes):
    def reference(logits, target, average, weight):
        pred, truth = masks(logits, target)
        both, total = (pred * truth).sum(2), (pred + truth).sum(2)
        weight = torch.ones(logits.shape[1]) if weight is None else weight
        if average == "micro":
            return 1 - (2 * (both * weight).sum(1) / ((total * weight).sum(1) + 1e-8)).mean()
        return 1 - weighted_mean(2 * both / (total + 1e-8), weight * truth.any(2))

    signature = f'{LABELLED} or -100; *; average: "micro"|"macro"; {WEIGHT}; {sizes}'
    check(kornia.losses.dice_loss, signature, reference, 100 if sizes == SIZES else 16)


def test_tversky(kornia):
    def reference(logits, target, alpha, beta):
        pred, truth = masks(logits, target)
        both = (pred * truth).sum(2)
        total = both + alpha * (pred.sum(2) - both) + beta * (truth.sum(2) - both)
        return 1 - weighted_mean(both / (total + 1e-8), truth.any(2).double())

    signature = f"{LABELLED} or -100; alpha: float in 0..1; beta: float in 0..1; {SIZES}"
    check(kornia.losses.tversky_loss, signature, reference)


def reduced(losses, reduction):
    return losses if reduction == "none" else getattr(losses, reduction)()


FOCUS = '*; alpha: None|0.25; gamma: 2.0|0.0|0.5; reduction: "mean"|"sum"|"none"'


@pytest.mark.parametrize("sizes", [SIZES, LARGE.format(256, 270)], ids=["small", "large"])
def test_focal(kornia, sizes):
    def reference(logits, target, alpha, gamma, reduction, weight):
        logs = logits.flatten(2).log_softmax(1)
        losses = -masks(logits, target)[1] * (-logs.expm1()) ** gamma * logs
        if alpha is not None:
            losses = losses * torch.tensor([1 - alpha] + [alpha] * (logs.shape[1] - 1))[:, None]
        losses = losses if weight is None else losses * weight[:, None]
        return reduced(losses.reshape(logits.shape), reduction)

    signature = f"{LABELLED} or -100; {FOCUS}; {WEIGHT}; {sizes}"
    check(kornia.losses.focal_loss, signature, reference, 100 if sizes == SIZES else 8)


def test_binary_focal(kornia):
    def reference(logits, target, alpha, gamma, reduction, weight):
        on = -target * (-logits).sigmoid() ** gamma * F.logsigmoid(logits)
        off = -(1 - target) * logits.sigmoid() ** gamma * F.logsigmoid(-logits)
        losses = on + off if alpha is None else alpha * on + (1 - alpha) * off
        return reduced(losses if weight is None else losses * weight[:, None, None], reduction)

    signature = f"logits: T[B,C,H,W] grad; target: T[B,C,H,W] in 0..1; {FOCUS}; {WEIGHT}; {SIZES}"
    check(kornia.losses.binary_focal_loss_with_logits, signature, reference)


def lovasz(errors, truth):
    """The Jaccard loss of the pixels whose error reaches a threshold, summed over thresholds."""
    levels = errors.sort(-1).values
    wrong = errors[..., None, :] >= levels[..., None]
    jaccard = wrong.sum(-1) / (wrong | truth.bool()[..., None, :]).sum(-1).double()
    return (jaccard * F.pad(levels, (1, 0)).diff()).sum(-1)


def test_lovasz_softmax(kornia):
    def reference(logits, target, weight):
        pred, truth = masks(logits, target)
        return (lovasz((pred - truth).abs(), truth) * (1 if weight is None else weight)).mean()

    # Equal errors have many subgradients, so only values are compared.
    signature = f"logits: T[B,C,H,W]; target: i64[B,H,W] in 0..<C; {WEIGHT}; {SIZES}"
    check(kornia.losses.lovasz_softmax_loss, signature, reference)


def test_lovasz_hinge(kornia):
    def reference(logits, target):
        truth = target.flatten(1)
        return lovasz((1 - logits.flatten(1) * (2.0 * truth - 1)).relu(), truth).mean()

    signature = "logits: T[B,1,H,W]; target: i64|u8[B,H,W] in 0..1; " + SIZES.replace(
        "C in 2..5;", ""
    )
    check(kornia.losses.lovasz_hinge_loss, signature, reference)


def test_hausdorff_erosion(kornia):
    def reference(pred, target, k):
        truth = target == torch.arange(pred.shape[1])[:, None, None]
        error = (((pred - truth.double()).square() - 0.25) / 0.75).relu().flatten(2)
        places = torch.cartesian_prod(*map(torch.arange, pred.shape[2:])).double()
        depth = torch.cdist(places, places, 1).where(error[:, :, None] == 0, torch.inf).amin(-1)
        return sum(error * i**2 * (depth > i) for i in range(1, k + 1)).mean()

    signature = f"pred: T[B,C,H,W] in 0..1; target: i64[B,1,H,W] in 0..<C; k: int in 1..5; {SIZES}"
    check(
        lambda pred, target, k: kornia.losses.HausdorffERLoss(k=k).to(pred.dtype)(pred, target),
        signature,
        reference,
    )
