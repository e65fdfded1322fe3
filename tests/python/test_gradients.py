"""Backward passes that are wrong in one dtype or layout are found, and right ones are not."""

import pytest
import torch
from test_tolerance import causes, findings
from torch.nn import functional

import shapefuzz as sf


def square_with(backward):
    class Square(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return (x * x).contiguous()

        @staticmethod
        def backward(ctx, incoming):
            return backward(*ctx.saved_tensors, incoming)

    return Square.apply


@pytest.mark.parametrize(("dtype", "factor"), [(torch.float32, 1.0001), (torch.bfloat16, 0.9)])
@pytest.mark.parametrize("scale", [1, 2.0**-40])
def test_a_gradient_is_checked_in_its_own_dtype(dtype, factor, scale):
    def verdict(wrong_in):
        square = square_with(lambda x, g: 2 * x * g * (factor if x.dtype == wrong_in else 1))
        signature = f"x: {str(dtype).removeprefix('torch.')}[N] grad"
        return causes(lambda x: square(x) * scale, signature, props=[sf.gradients_match()])

    assert verdict(dtype) == ["gradients_match: own dtype"]
    assert verdict(None) == []


def test_a_reference_holds_for_the_gradients_too():
    def verdict(factor, ref, signature="x: f32[N] grad"):
        return causes(square_with(lambda x, g: factor * x * g), signature, ref=ref)

    assert verdict(2, torch.square) == []
    assert verdict(2.001, torch.square) == ["reference: gradient"]
    assert verdict(3, torch.square, "x: f32[N]") == []
    assert verdict(3, lambda x: x.detach().square()) == []


@pytest.mark.parametrize(
    ("function", "ref"),
    [
        (lambda x: x.amax(-1), lambda x: x.max(-1).values),
        (torch.relu, lambda x: x.clamp(min=0)),
        (lambda x: x.softmax(-1), lambda x: (x.double() - x.double().logsumexp(-1, True)).exp()),
        (lambda x: x.norm(dim=-1), lambda x: x.square().sum(-1).sqrt()),
    ],
)
@pytest.mark.parametrize("dtype", ["f32", "bf16"])
def test_a_reference_may_choose_another_gradient_at_a_kink(function, ref, dtype):
    assert causes(function, f"x: {dtype}[B,C] grad", ref=ref) == []


@pytest.mark.parametrize("scale", [1, 2.0**-40])
def test_a_wrong_formula_of_a_gradient_is_found_at_any_scale(scale):
    square = square_with(lambda x, g: x * g)
    found = causes(lambda x: square(x) * scale, "x: f32[N] grad", props=[sf.gradients_match()])
    assert found == ["gradients_match"]


def test_a_gradient_is_checked_in_a_function_that_takes_only_half_precision():
    def verdict(factor):
        def only_bf16(x):
            assert x.dtype == torch.bfloat16
            return square_with(lambda x, g: factor * x * g)(x)

        return causes(only_bf16, "x: bf16[N] grad", props=[sf.gradients_match()])

    assert (verdict(1), verdict(2)) == (["gradients_match"], [])


@pytest.mark.parametrize("check", [sf.gradients_match(), sf.layout_independent()])
@pytest.mark.parametrize(
    "read",
    [
        lambda g: g.as_strided(g.shape, (g.shape[1], 1)) if 0 not in g.stride() else g,
        lambda g: g * (2 if 0 in g.stride() else 1),
    ],
    ids=["strided", "expanded"],
)
def test_the_incoming_gradient_comes_in_any_layout(check, read):
    square = square_with(lambda x, g: 2 * x * read(g))
    (finding,) = findings(square, "x: f32[B,D] grad", props=[check])
    assert finding.cause.endswith(": gradient layout")
    assert finding.dims["incoming_contiguous"] == 0


def test_a_coarse_backward_pass_is_found():
    square = square_with(
        lambda x, g: (2 * x * g).half().float() if x.dtype == torch.float32 else 2 * x * g
    )
    found = causes(square, "x: f32[N] grad", props=[sf.gradients_match()])
    assert found == ["gradients_match: own dtype"]


def test_a_gradient_that_is_zero_but_for_noise_is_quiet():
    def norm(x, w):
        return functional.layer_norm(x, w.shape, w)

    assert not findings(
        norm, "x: f32[B,1] grad; w: f32[1] grad; B in 1..64", props=[sf.gradients_match()]
    )


def test_a_coarse_output_without_a_gradient_hides_nothing():
    square = square_with(lambda x, g: 2.04 * x * g)
    found = causes(
        lambda x: (square(x), x.detach().bfloat16()), "x: f32[N] grad", props=[sf.gradients_match()]
    )
    assert found == ["gradients_match"]


@pytest.mark.parametrize("dtype", ["f32", "bf16"])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: (x * 0.3 + 1).max(-1).values,
        lambda x: x.sigmoid().amax(-1),
        lambda x: functional.rms_norm(x, x.shape[1:]),
        lambda x: functional.layer_norm(x, x.shape[1:], x[0]),
        lambda x: functional.scaled_dot_product_attention(*[x[None, None]] * 3, is_causal=True),
    ],
    ids=["tie_by_rounding", "saturated_tie", "epsilon_of_the_dtype", "constant_rows", "saturated"],
)
def test_a_right_gradient_is_quiet(function, dtype):
    signature = f"x: {dtype}[B,D] grad; B in 1..8; D in 1..40"
    assert not findings(function, signature, props=[sf.gradients_match()], cases=400)
