"""Liger-Kernel's activations, attention and other layers, forward and backward."""

import torch
import torch.nn.functional as F
from liger_search import DTYPES, WIDTHS, check, functional, keep_first_configuration, module

ROWS = f"{DTYPES}; B in 1..5; D in {WIDTHS}"
X = f"x: T[B,D] grad; {ROWS}"
GATED = f"a: T[B,D] grad; b: T[B,D] grad; {ROWS}"


def test_swiglu():
    check(functional().liger_swiglu, GATED, lambda a, b: F.silu(a) * b)


def test_geglu():
    check(functional().liger_geglu, GATED, lambda a, b: F.gelu(a, approximate="tanh") * b)


def test_relu_squared():
    check(functional().liger_relu_squared, X, lambda x: x.relu().square())


def test_softmax():
    check(functional().liger_softmax, X, lambda x: x.softmax(-1))


def test_sparsemax():
    def plain(x):
        ordered = x.sort(descending=True).values
        thresholds = (ordered.cumsum(1) - 1) / torch.ones_like(x).cumsum(1)
        kept = (ordered > thresholds).sum(1, keepdim=True)
        return (x - thresholds.gather(1, kept - 1)).relu()

    check(functional().liger_sparsemax, X, plain)


def test_embedding():
    check(
        module("ops").LigerEmbeddingFunction.apply,
        "table: f32[V,D] grad; ids: i64[N] in 0..<V; V in 1..9; N in 2..70; D in 3|33",
        lambda table, ids: table[ids],
    )


def test_multi_token_attention():
    liger = functional()

    def plain(scores, w):
        """The convolution looks back over queries, and both ways over keys."""
        is_later = torch.ones_like(scores, dtype=torch.bool).triu(1)
        weights = scores.masked_fill(is_later, -torch.inf).softmax(3)
        return F.conv2d(F.pad(weights, (1, 1, 2, 0)), w).tril()

    check(
        lambda scores, w: liger.liger_multi_token_attention(scores, w, padding=1),
        "scores: f32[B,C,L,L] grad; w: f32[2,C,3,3] grad; B in 1..3; C in 1..2; L in 5|65",
        plain,
        cases=12,
    )


def test_neighborhood_attention():
    def plain(q, k, v):
        positions = torch.arange(q.shape[2], device=q.device)
        is_far = (positions[:, None] - positions).abs() > 3
        scores = q @ k.mT / q.shape[3] ** 0.5
        return scores.masked_fill(is_far, -torch.inf).softmax(3) @ v

    liger = functional()
    check(
        lambda q, k, v: liger.liger_fused_neighborhood_attention(q, k, v),
        """q: bf16[1,2,L,D] in -1..1 grad; k: bf16[1,2,L,D] in -1..1 grad; v: bf16[1,2,L,D] grad;
        L in 5|17; D in 8|24""",
        plain,
    )


def test_hyper_connections():
    """LigerMHC recommends 2 to 16 streams."""
    check(
        functional().liger_mhc_post_res,
        """x: bf16[5,S,33] grad; f_out: bf16[5,33] grad; h_post: f32[5,S] grad;
        h_res: f32[5,S,S] grad; S in 2..16""",
        lambda x, f, post, mixing: mixing @ x + post[..., None] * f[:, None],
    )


def test_mlp():
    """It refuses rows that do not start at a multiple of 16 bytes."""
    keep_first_configuration("ops.mlp")
    mlp = module("ops").LigerMLPFunction.apply
    like = "in -1..1 contiguous"
    check(
        lambda *tensors: mlp(*tensors),
        f"""x: bf16[2,8,16] {like} grad;
        gate: bf16[24,16] {like}; up: bf16[24,16] {like}; down: bf16[16,24] {like}""",
        lambda x, gate, up, down: F.silu(x @ gate.T) * (x @ up.T) @ down.T,
    )
