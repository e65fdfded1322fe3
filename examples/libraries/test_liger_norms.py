"""Liger-Kernel's norms, forward and backward, against their formulas."""

import pytest
import torch.nn.functional as F
from liger_search import DTYPES, WIDTHS, check, functional, keep_first_configuration, module

EPS = 1e-6
ROWS = f"{DTYPES}; B in 1|5; D in {WIDTHS}"
X, W = "x: T[B,D] grad", "w: T[D] grad"
# The third mode, "none", is documented to have more error.
OPTIONS = 'offset: 0.0|1.0; mode: "llama"|"gemma"'


def normed(x):
    return x * (x.square().mean(-1, keepdim=True) + EPS).rsqrt()


def rms_norm(x, w, offset, mode):
    return normed(x) if w is None else normed(x) * (w + offset)


def poly_norm(x, w, b):
    return w[0] * normed(x**3) + w[1] * normed(x**2) + w[2] * normed(x) + b


def test_rms_norm():
    liger = functional()
    check(
        lambda x, w, *options: liger.liger_rms_norm(x, w, EPS, *options),
        f"{X}; w: optional[T[D] grad]; {OPTIONS}; {ROWS}",
        rms_norm,
    )


def test_fused_add_rms_norm():
    liger = functional()
    check(
        lambda x, r, w, *options: liger.liger_fused_add_rms_norm(x, r, w, EPS, *options),
        f"{X}; r: T[B,D] grad; {W}; {OPTIONS}; {ROWS}",
        lambda x, r, *rest: (rms_norm(x + r, *rest), x + r),
    )


def test_modulated_rms_norm():
    liger = functional()
    check(
        liger.liger_modulated_rms_norm,
        f"""X: T[B,L,D] grad; W: T[D] grad; scale: T[N,1,D] grad; shift: T[N,1,D] grad;
        {ROWS}; L in 1|3; where N == 1 or N == B""",
        lambda x, w, scale, shift: normed(x) * w * (1 + scale) + shift,
    )


def test_layer_norm():
    liger = functional()
    check(
        lambda x, w, b: liger.liger_layer_norm(x, w, b, EPS),
        f"{X}; {W}; b: T[D] grad; {ROWS}",
        lambda x, w, b: F.layer_norm(x, w.shape, w, b, EPS),
    )


def group_norm(x, w, b):
    groups = x.reshape(len(x), 2, -1)
    return normed(groups - groups.mean(2, keepdim=True)).view(x.shape) * w[:, None] + b[:, None]


@pytest.mark.parametrize("dtype", ["f32", "f16", "bf16"])
def test_group_norm(dtype):
    liger = functional()
    tensors = "x: T[B,6,5] in -100..100 grad; w: T[6] grad; b: T[6] grad"
    check(
        lambda x, w, b: liger.liger_group_norm(x, w, b, 6, 2, EPS),
        f"{tensors}; T in {dtype}; B in 1..600",
        group_norm,
        cases=40,
    )


def test_group_norm_far_from_zero():
    liger = functional()
    check(
        lambda x, w, b: liger.liger_group_norm(x, w, b, 6, 2, EPS),
        "x: f32[1,6,5] in 1000..1001; w: f32[6]; b: f32[6]",
        group_norm,
        cases=20,
    )


def test_poly_norm():
    signature = f"X: T[B,D] grad; W: T[3] grad; B_: T[] grad; {ROWS}"
    check(functional().liger_poly_norm, signature, poly_norm)


def test_poly_norm_beside_a_residual():
    """LigerPolyNorm's docs say that by default it leaves the incoming gradient as it is."""
    layer = module("transformers").LigerPolyNorm
    check(
        lambda x: x + layer().to(x)(x),
        f"{X}; {ROWS}",
        lambda x: x + poly_norm(x, [1 / 3] * 3, 1),
    )


def test_dynamic_tanh():
    keep_first_configuration("ops.dyt")
    check(
        functional().liger_dyt,
        f"{X}; alpha: T[1] in -1..1 grad; gamma: T[D] grad; beta: T[D] grad; {ROWS}",
        lambda x, alpha, gamma, beta: gamma * (alpha * x).tanh() + beta,
    )


@pytest.mark.parametrize("form", ["stacked", "listed"])
def test_attention_residuals(form):
    liger = functional()

    def plain(blocks, query, w):
        scores = (normed(blocks) * w * query).sum(-1, keepdim=True)
        return (scores.softmax(0) * blocks).sum(0)

    check(
        lambda blocks, *rest: liger.liger_attn_res(
            list(blocks) if form == "listed" else blocks, *rest
        ),
        f"""blocks: T[N,2,B,D] grad; query: T[D] in -1..1 grad; w: T[D] in -1..1 grad;
        {DTYPES}; B in 1|5; N in 1|3|5; D in 3|130""",
        plain,
    )
