"""Which values a search from an example draws, and which it only tries."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn, rand, randn

import shapefuzz as sf

QUICK = {"cases": 200, "explain_time": 0, "fail_fast": True}
PADDED = torch.tensor([[1, 1, 1, 1], [1, 1, 0, 0]])


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def findings(function, *args, **options):
    return sf.find(function, sf.like(*args), **QUICK | options).findings


@pytest.mark.parametrize(("least", "count"), [(0, 1), (1, 0)])
def test_an_ignored_label_of_the_example_is_drawn(least, count, capsys):
    def loss(logits, labels):
        total = F.cross_entropy(logits, labels, reduction="sum")
        return total / (labels != -100).sum().clamp(min=least)

    assert len(findings(loss, randn(4, 7), torch.tensor([6, -100, 2, 0]))) == count
    assert "in 0..<D or -100" in capsys.readouterr().out


def test_an_ignored_label_outlasts_a_permutation():
    def parents(x, parent):
        return torch.where(parent == -1, 0, x[parent])

    signature = "x: f32[N]; parent: i64[N] in 0..<N or -1"
    assert sf.find(parents, signature, props=[sf.equivariant("N")], **QUICK).status == "pass"


def test_a_reference_that_takes_negative_values_gets_them():
    (found,) = findings(torch.clone, rand(4, 8), ref=torch.relu)
    assert found.message == "got -1, want 0"


def test_negative_values_stay_out_where_the_reference_has_no_result(capsys):
    assert not findings(lambda x: x.abs().sqrt(), rand(4, 8), ref=torch.sqrt)
    assert "fails on   negative values in x: a result is not finite" in capsys.readouterr().out


def test_other_padding_is_named_and_no_finding(capsys):
    def last(x, mask):
        return x[torch.arange(len(x)), mask.sum(1) - 1] / mask.any(1)[:, None]

    assert not findings(last, randn(2, 4, 7), PADDED)
    printed = capsys.readouterr().out
    assert "fails on   a sample of length 0: a result is not finite" in printed
    assert "fails on   padding on the left: a result differs" in printed


def test_a_function_that_takes_any_padding_has_no_such_line(capsys):
    assert not findings(lambda x, mask: (x * mask[..., None]).sum(1), randn(2, 4, 7), PADDED)
    assert "fails on" not in capsys.readouterr().out


def test_labels_under_an_attention_mask_count():
    def loss(logits, attention_mask, labels):
        return F.cross_entropy((logits * attention_mask[..., None]).mT, labels)

    assert not findings(loss, randn(2, 4, 7), torch.ones_like(PADDED), torch.randint(7, (2, 4)))


def test_rounding_that_only_special_values_amplify_is_no_finding():
    def angle(a, b):
        return (F.normalize(a, dim=1) * F.normalize(b, dim=1)).sum(1).clamp(-1, 1).acos()

    def variance(x):
        return (x * x).mean(1) - x.mean(1) ** 2

    assert not findings(angle, randn(10, 3), randn(10, 3), cases=1000)
    # Every ordinary value of this range shows the cancellation.
    check = sf.close_to_float64("ordinary")
    assert sf.find(variance, "x: f32[B,8] in 1000..1001", props=[check], **QUICK).status == "fail"


def test_a_fault_of_float32_at_some_shapes_is_found():
    def scaled(x):
        is_tail_lost = x.dtype == torch.float32 and x.shape[1] % 4 == 3
        return x.sin() * (1.001 if is_tail_lost else 1)

    (found,) = findings(scaled, randn(4, 8))
    assert (found.cause, found.dims["D"]) == ("close_to_float64", 3)


@pytest.mark.parametrize(
    ("function", "shape"), [(torch.nonzero, (4, 5)), (nn.PixelShuffle(2), (2, 8, 4, 4))]
)
def test_an_operator_with_its_own_rules_raises_no_alarm(function, shape):
    assert not findings(function, randn(shape))


def test_a_long_axis_of_the_example_is_reached():
    def total(x):
        return x[:, :4096].sum(1)

    found = findings(total, randn(2, 8192), ref=lambda x: x.sum(1), cases=500, fail_fast=False)
    assert [one.dims["D"] for one in found if one.property.endswith("/holds")] == [4097]
