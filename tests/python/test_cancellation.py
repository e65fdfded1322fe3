"""Sums that cancel or overflow: any order of them is right, and a wrong formula is still found."""

import pytest
import torch

import shapefuzz as sf


def causes(function, inputs, **options):
    found = sf.find(function, inputs, **{"cases": 600, **options}, explain_time=0, fail_fast=True)
    return [finding.cause for finding in found.findings]


def softmax_backward(y, incoming):
    return incoming * y - y * (incoming * y).sum(0, keepdim=True)


def torchs_softmax_backward(y, incoming):
    return torch._softmax_backward_data(incoming, y, 0, y.dtype)


def gradient_of_a_sum(backward):
    """It is zero but for rounding."""
    return lambda x: backward(x.softmax(0), torch.full_like(x, 3))


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(context, x, error):
        context.y, context.error = x.softmax(0), error
        return x.softmax(0)

    @staticmethod
    def backward(context, incoming):
        return softmax_backward(context.y, incoming) + context.error * context.y * incoming, None


SMALL = "A in 1..5; B in 1..6"


@pytest.mark.parametrize(("error", "want"), [(0, []), (1e-3, ["reference"])])
def test_an_output_that_is_all_rounding(error, want):
    def own(x):
        return gradient_of_a_sum(softmax_backward)(x) + error * x.softmax(0)

    ref = gradient_of_a_sum(torchs_softmax_backward)
    assert causes(own, f"x: f32[A,B]; {SMALL}", ref=ref, cases=1500) == want


@pytest.mark.parametrize(("error", "want"), [(0, []), (1e-3, ["reference: gradient"])])
def test_a_gradient_that_is_all_rounding(error, want):
    def own(x):
        return Softmax.apply(x, error).sum()

    assert causes(own, f"x: f32[A,B] grad; {SMALL}", ref=lambda x: x.softmax(0).sum()) == want


def centred_sum(x):
    return (x - x.mean()).sum()


CANCELLING = {
    "on_one_side": (
        "x: f32[B,D]; B in 1..8; D in 2..12",
        lambda x: (x - x.mean(1, keepdim=True)).sum(1),
        lambda x: x.sum(1) - x.shape[1] * x.mean(1),
    ),
    "but_for_a_small_rest": (
        "x: f32[A,2] contiguous; A in 2..3",
        lambda x: softmax_backward(x.softmax(0), 100 + torch.ones_like(x).cumsum(0)),
        lambda x: torchs_softmax_backward(x.softmax(0), 100 + torch.ones_like(x).cumsum(0)),
    ),
    "in_many_rows": (
        "x: f32[B,3]; B in 100..140",
        lambda x: torch.layer_norm(x, [3]).mean(1),
        lambda x: torch.layer_norm(x.double(), [3]).mean(1),
    ),
}


@pytest.mark.parametrize("name", CANCELLING)
def test_terms_that_always_cancel(name):
    signature, own, ref = CANCELLING[name]
    assert causes(own, signature, ref=ref) == []


@pytest.mark.parametrize(("reduce", "epsilon"), [(torch.var, 1e-5), (torch.std, 1e-6)])
def test_an_added_epsilon_is_found_where_the_result_is_zero(reduce, epsilon):
    def own(x):
        return reduce(x, 1) + epsilon

    assert causes(own, "x: f32[B,D]; D in 2..64", ref=lambda x: reduce(x, 1)) == ["reference"]


NO_ROUNDING = {
    "steep": ("x: f32[N] in 2048..4096", lambda x: x.half().float().cos(), torch.cos),
    "periodic": ("x: f32[N] in -1e15..1e15; N in 1..32", torch.cos, torch.sin),
    "cast_too_early": (
        "x: f32[N] in 1..2",
        lambda x: (x + 4096) - 4096,
        lambda x: (x + 4) - 4,
    ),
    "coarse": ("x: f32[N]; N in 8..64", lambda x: centred_sum(x.half()).float(), centred_sum),
}


@pytest.mark.parametrize("name", NO_ROUNDING)
def test_an_error_that_jumps_is_not_taken_for_rounding(name):
    signature, own, ref = NO_ROUNDING[name]
    assert causes(own, signature, ref=ref) == ["reference"]


def forwards(x):
    return sum(x.unbind(1))


def backwards(x):
    return forwards(x.flip(1))


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_the_order_of_a_sum_may_decide_whether_it_overflows(dtype):
    assert causes(backwards, f"x: {dtype}[B,L] in any; L in 1..6", ref=forwards, cases=3000) == []


def test_it_may_also_overflow_beside_a_wider_reference():
    signature = "x: f32[B,L] in -3e38..3e38; L in 1..6"
    assert causes(backwards, signature, ref=lambda x: x.double().sum(1), cases=2000) == []


WRONG_OVERFLOWS = {
    "mean": ("f32", lambda x: forwards(x) / 4, lambda x: forwards(x / 4)),
    "norm": ("f32", lambda x: forwards(x * x).sqrt(), lambda x: x.double().norm(dim=1)),
    "clamped": ("f32", lambda x: forwards(x).clamp(max=torch.finfo().max), forwards),
    "clamped_below": ("f32", lambda x: forwards(x).clamp(min=torch.finfo().min), forwards),
    "masked": ("f32", lambda x: forwards(x) * (forwards(x) > 0), lambda x: forwards(x).relu()),
    "half": ("f16", forwards, lambda x: x.sum(1)),
}


@pytest.mark.parametrize("name", WRONG_OVERFLOWS)
def test_an_overflow_that_no_order_explains_is_found(name):
    dtype, own, ref = WRONG_OVERFLOWS[name]
    most = int(torch.finfo(torch.float16).max) if dtype == "f16" else 3e38
    signature = f"x: {dtype}[B,4] in {-most}..{most}"
    assert causes(own, signature, ref=ref, cases=3000) == ["reference"]


def test_equal_values_can_make_a_variance_negative():
    def deviation(x):
        return (x.square().mean(1) - x.mean(1).square()).sqrt()

    assert causes(deviation, "x: f32[B,L]", props=[sf.finite()], cases=1000) == ["finite"]


def grid(n, step):
    return torch.arange(-n, n + 1) * step


TABLES = {
    "grid": (lambda n, step: -n * step + torch.arange(2 * n + 1) * step, grid, []),
    "shifted_grid": (lambda n, step: grid(n, step) + 1e-4 * step, grid, ["reference"]),
    "mask": (
        lambda n, step: torch.tensor([-1e9] * n + [step]),
        lambda n, _: torch.tensor([-1e9] * n + [0]),
        ["reference"],
    ),
    "short_window": (
        lambda n, _: torch.blackman_window(n),
        lambda n, _: torch.blackman_window(n, dtype=torch.float64),
        [],
    ),
    "floor": (
        lambda n, _: torch.linspace(0, 1, n + 8),
        lambda n, _: torch.linspace(0, 1, n + 8).clamp(min=1e-6),
        ["reference"],
    ),
    "half": (
        lambda n, _: torch.arange(n + 200).clamp(min=1).bfloat16(),
        lambda n, _: torch.arange(n + 200).bfloat16(),
        ["reference"],
    ),
    "tail": (
        lambda n, step: (step ** torch.arange(8.0 * n)).clamp(min=1e-30),
        lambda n, step: (step ** torch.arange(8.0 * n)).clamp(min=1e-31),
        ["reference"],
    ),
}


def test_a_table_whose_length_is_a_real_argument_may_miss_zero_too():
    def own(end):
        return -3 + 0.3 * torch.arange(len(torch.arange(-3, end, 0.3)))

    assert causes(own, "end: float in 0..80", ref=lambda end: torch.arange(-3, end, 0.3)) == []


@pytest.mark.parametrize("name", TABLES)
def test_a_table_may_miss_zero_by_a_rounding(name):
    own, ref, want = TABLES[name]
    assert causes(own, "n: int in 1..12; step: 0.1|0.3|0.7|1.1", ref=ref) == want
