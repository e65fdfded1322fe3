"""Metrics and losses with conventions of their own: each passes when right, and fails when not."""

from functools import partial

import pytest
import torch
import torch.nn.functional as F
from test_contracts import causes

import shapefuzz as sf

pytestmark = pytest.mark.usefixtures("few_cases")


def failing(contract, cases=150):
    findings = sf.find(contract, explain_time=0, cases=cases).findings
    return {finding.property.rpartition("/")[2] for finding in findings}


def counts(pred, target, num_classes, ignore_index=None):
    if pred.shape != target.shape:
        raise ValueError("the masks differ in shape")
    kept = torch.ones_like(target).bool() if ignore_index is None else target != ignore_index
    count = partial(torch.bincount, minlength=num_classes)
    return count(target[kept & (pred == target)]), count(pred[kept]), count(target[kept])


def ratio(both, in_pred, in_target):
    return both / (in_pred + in_target - both)


def iou(pred, target, num_classes, ignore_index=None):
    return ratio(*counts(pred, target, num_classes, ignore_index))


@pytest.mark.parametrize("ignore_index", [True, "any", 255, 0])
def test_a_prediction_at_an_ignored_pixel_must_not_count(ignore_index):
    def leaky(pred, target, num_classes, ignore_index):
        both, _, in_target = counts(pred, target, num_classes, ignore_index)
        return ratio(both, pred.flatten().bincount(minlength=num_classes), in_target)

    sf.check(sf.segmentation(iou, ignore_index=ignore_index))
    contract = sf.segmentation(leaky, ignore_index=ignore_index)
    laws = {"ignored_pixels", "ignored_padding"}
    assert failing(contract.only(*laws)) == laws


def test_marks_for_an_absent_class_and_no_background():
    def marked(pred, target, num_classes):
        return iou(pred, target, num_classes)[1:].nan_to_num(-1)

    def mean(pred, target, num_classes):
        return iou(pred, target, num_classes)[1:].nanmean().nan_to_num(0)

    sf.check(sf.segmentation(marked, absent=-1, background=False))
    sf.check(sf.segmentation(mean, nan_as=0, background=False, reduction="macro"))
    assert "matches_reference" in failing(sf.segmentation(marked, absent=-2, background=False))
    assert "matches_reference" in failing(sf.segmentation(mean, nan_as=0, reduction="macro"))


class Running:
    def __init__(self, num_classes, ignore_index=None, forgets=False):
        self.num_classes, self.ignore_index, self.forgets = num_classes, ignore_index, forgets

    def reset(self):
        self.total = 0

    def update(self, pred, target):
        new = torch.stack(counts(pred, target, self.num_classes, self.ignore_index))
        self.total = new if self.forgets else self.total + new

    def compute(self):
        return ratio(*self.total)


def test_a_metric_with_state_is_made_for_each_case_or_reset():
    sf.check(sf.segmentation(Running, ignore_index=True))
    made = sf.segmentation(Running(5, 255))
    assert "ignored_pixels" in made.properties
    sf.check(made)
    assert failing(sf.segmentation(partial(Running, forgets=True))) == {"batch_splitting"}


def test_a_huge_batch_goes_only_to_a_plain_function_or_where_it_is_asked_for():
    def small_batches(pred, target):
        assert len(pred) <= 64
        return iou(pred, target, 2)

    options = {"num_classes": 2, "max_side": 1}
    sf.check(sf.segmentation(small_batches, **options).only("in_range"))
    assert failing(sf.segmentation(small_batches, max_batch=999, **options).only("in_range"), 500)
    plain = sf.segmentation(lambda pred, target, _: small_batches(pred, target), **options)
    assert failing(plain.only("in_range"), 500)


def test_the_classes_go_only_to_a_parameter_that_can_be_meant_for_them():
    def of_one_hot(y_pred, y, include_background=True):
        assert include_background is True
        return ratio(*(mask.sum((0, 2, 3)) for mask in (y_pred * y, y_pred, y)))

    def by_position(pred, target, k=21):
        return iou(pred, target, k)

    for contract in (
        sf.segmentation(of_one_hot, labels="one_hot"),
        sf.segmentation(by_position),
        sf.segmentation(partial(iou, num_classes=3)),
        sf.segmentation(counts, then=ratio),
    ):
        sf.check(contract.only("matches_reference"))


def test_several_results_and_conventions_are_told_by_name():
    def binary(pred, target, *, threshold, absent, tells=True):
        on = pred > (threshold if tells else 0.5)
        both, in_pred, in_target = ((on * target).sum(), on.sum(), target.sum())
        scores = ratio(both, in_pred, in_target), 2 * both / (in_pred + in_target)
        return tuple(score.nan_to_num({"zero": 0, "one": 1}[absent]) for score in scores)

    options = {"score": ["iou", "dice"], "task": "binary", "pred": "probabilities"}
    options.update(labels="one_hot", thresholds=True, absent=["zero", "one"], reduction="micro")
    sf.check(sf.segmentation(binary, **options).only("matches_reference"))
    deaf = sf.segmentation(partial(binary, tells=False), **options)
    assert causes(deaf.only("matches_reference"), cases=200) == {"iou"}


def dice_loss(logits, target, ignore_index=255, mistake=None):
    kept = (target != ignore_index)[:, None]
    truth = F.one_hot(target * kept[:, 0], logits.shape[1]).movedim(-1, 1) * kept
    soft = logits.softmax(1)
    if mistake == "detached":
        soft = soft.detach()
    if mistake == "straight_through":
        soft = (soft * kept).detach() + soft - soft.detach()
    elif mistake != "counts_ignored":
        soft = soft * kept
    if mistake == "first_row":
        soft, truth = soft[:, :, :1], truth[:, :, :1]
    sizes = (soft + truth).sum((0, 2, 3))
    dice = (2 * (soft * truth).sum((0, 2, 3)) + 1) / (sizes + 1)
    if mistake == "divides_by_zero":
        dice = dice * (truth.sum((0, 2, 3)) / truth.sum((0, 2, 3)))
    return dice.mean() if mistake == "sign" else 1 - dice.mean()


@pytest.mark.parametrize(
    ("mistake", "law"),
    [
        ("counts_ignored", "ignored_pixels"),
        ("counts_ignored", "ignored_padding"),
        ("straight_through", "gradient"),
        ("detached", "gradient"),
        ("sign", "perfect_prediction"),
        ("divides_by_zero", "in_range"),
        ("first_row", "pixel_order"),
    ],
)
def test_a_law_of_losses(mistake, law):
    def contract(mistake):
        loss = partial(dice_loss, mistake=mistake)
        return sf.segmentation(loss, score="loss", ignore_index=True).only(law)

    assert failing(contract(mistake)) == {law}
    sf.check(contract(None))


@pytest.mark.parametrize(
    "loss",
    [F.cross_entropy, torch.nn.CrossEntropyLoss, partial(F.cross_entropy, label_smoothing=0.1)],
)
def test_cross_entropy_keeps_every_law(loss):
    sf.check(sf.segmentation(loss, score="loss", ignore_index=True, checks_shapes=False))


def test_a_loss_that_is_not_told_the_classes_need_not_refuse_more_of_them():
    def checked(logits, target):
        if logits.dim() != 4 or logits[:, 0].shape != target.shape:
            raise ValueError("the masks differ in shape")
        return F.cross_entropy(logits, target)[None]

    def told(logits, target, num_classes):
        return checked(logits, target)

    sf.check(sf.segmentation(checked, score="loss").only("refuses_invalid", "in_range"))
    assert failing(sf.segmentation(told, score="loss").only("refuses_invalid"), cases=400)


def centre_distance(pred, target, mistake=None):
    def centres(mask):
        rows = torch.arange(mask.shape[2])[:, None].double()
        rows = rows.square() if mistake == "warped" else rows
        return (mask * rows).sum((2, 3)) / mask.sum((2, 3))

    gap = centres(pred) - centres(target)
    return gap if mistake == "signed" else gap.abs() + (mistake == "offset")


@pytest.mark.parametrize(
    ("mistake", "laws"),
    [
        (None, set()),
        ("signed", {"in_range", "mirroring"}),
        ("offset", {"perfect_prediction"}),
        ("warped", {"mirroring"}),
    ],
)
def test_the_laws_of_distances(mistake, laws):
    options = {"labels": "one_hot", "pooling": "per_sample", "checks_shapes": False}
    distance = partial(centre_distance, mistake=mistake)
    assert failing(sf.segmentation(distance, score="distance", **options), cases=300) == laws


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"thresholds": True}, "has no parameter threshold"),
        ({"ignore_index": 255, "labels": "one_hot"}, "cannot hold it"),
        ({"ignore_index": "outside"}, 'there is no "outside"'),
        ({"ignore_index": 0, "task": "binary"}, "0 and 1 are the labels"),
        ({"score": ["iou", "loss"]}, "must be the only result"),
        ({"min_classes": 5, "max_classes": 4}, "at least min_classes"),
    ],
)
def test_keywords_that_do_not_fit_say_why(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sf.segmentation(iou, **options)
