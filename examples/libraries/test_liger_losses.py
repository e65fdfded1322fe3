"""Liger-Kernel's losses, forward and backward, against those of torch."""

import pytest
import torch
import torch.nn.functional as F
from liger_search import DTYPES, WIDTHS, check, functional, module

import shapefuzz as sf

ROWS = f"{DTYPES}; B in 1..5; V in {WIDTHS}"
TARGET = "target: i64[B] in 0..<V or -100"
OPTIONS = 'reduction: "sum"|"mean"|"none"; smoothing: 0.0|0.125; softcap: None|4.0'
HEAD = "B in 1..5; H in 3|17; V in 3|33"


def cross_entropy(logits, target, weight=None, reduction="mean", smoothing=0.0, softcap=None):
    # Liger's mean of no tokens is 0, and torch's NaN.
    sf.assume(bool((target >= 0).any()))
    capped = softcap * (logits / softcap).tanh() if softcap else logits
    return F.cross_entropy(capped, target, weight, reduction=reduction, label_smoothing=smoothing)


def jensen_shannon(log_q, log_p, beta):
    def relative_entropy(log_a, log_b):
        return (log_a.exp() * (log_a - log_b).nan_to_num(0, 0, 0)).sum() / len(log_a)

    if beta == 0:
        return relative_entropy(log_p, log_q)
    log_m = (beta * log_p.exp() + (1 - beta) * log_q.exp()).log()
    return beta * relative_entropy(log_p, log_m) + (1 - beta) * relative_entropy(log_q, log_m)


def test_cross_entropy():
    liger = functional()

    def loss(logits, target, weight, reduction, smoothing, softcap):
        options = {"reduction": reduction, "label_smoothing": smoothing, "softcap": softcap}
        return liger.liger_cross_entropy(logits, target, weight, **options)

    weight = "weight: optional[T[V] in 0.25..4]"
    signature = f"logits: T[B,V] grad; {TARGET}; {weight}; {OPTIONS}; {ROWS}"
    check(loss, signature, cross_entropy, cases=20)


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_weights_of_a_vocabulary(dtype):
    check(
        functional().liger_cross_entropy,
        f"""input: T[1,128256] grad contiguous; target: i64[1] in 0..<128256;
        weight: T[128256] in 0.25..4 contiguous; T in {dtype}""",
        cross_entropy,
    )


@pytest.mark.parametrize("trained", ["both", "head"])
def test_fused_linear_cross_entropy(trained):
    liger = functional()

    def loss(x, w, bias, target, reduction, smoothing, softcap):
        options = {"reduction": reduction, "label_smoothing": smoothing, "softcap": softcap}
        return liger.liger_fused_linear_cross_entropy(x, w, target, bias, **options)

    check(
        loss,
        f"""x: f32[B,H] in -1..1 {"grad" * (trained == "both")}; w: f32[V,H] in -1..1 grad;
        bias: f32[V] grad; {TARGET}; {OPTIONS}; {HEAD}""",
        lambda x, w, bias, target, *options: cross_entropy(
            F.linear(x, w, bias), target, None, *options
        ),
    )


def test_vocab_parallel_cross_entropy():
    layer = module("transformers.vocab_parallel_cross_entropy").LigerVocabParallelCrossEntropy
    check(
        lambda logits, target, smoothing: layer(-100, smoothing)(logits[None], target[None])[0],
        f"logits: f32[B,V] in -100..100 grad; {TARGET}; smoothing: 0.0|0.125; B in 1..5; V in 3|33",
        lambda logits, target, smoothing: cross_entropy(logits, target, None, "none", smoothing),
        cases=20,
    )


def test_kl_div():
    liger = functional()
    check(
        lambda x, p, reduction: liger.liger_kl_div(x, p, reduction=reduction),
        f"""x: T[B,V] in -8..0 grad; p: T[B,V] probabilities; {ROWS};
        reduction: "sum"|"batchmean"|"none" """,
        lambda x, p, reduction: F.kl_div(x, p, reduction=reduction),
    )


def test_total_variation():
    liger = functional()
    check(
        lambda p, q, target: liger.liger_tvd(p, q, target, "none"),
        f"p: T[B,V] probabilities grad; q: T[B,V] probabilities; {TARGET}; {ROWS}",
        lambda p, q, target: (p - q).abs() / 2 * (target >= 0)[:, None],
    )


def test_jensen_shannon():
    liger = functional()
    check(
        lambda logits, p, beta: liger.liger_jsd(logits.log_softmax(1), p.log(), None, beta),
        "logits: f32[B,V] grad; p: f32[B,V] probabilities; beta: 0.5|0.0; B in 1..5; V in 3|33",
        lambda logits, p, beta: jensen_shannon(logits.log_softmax(1), p.log(), beta),
        cases=20,
    )


def test_fused_linear_jensen_shannon():
    liger = functional()

    def plain(x, w, teacher, teacher_w, beta):
        log_p = (teacher @ teacher_w.T).log_softmax(1)
        return jensen_shannon((x @ w.T).log_softmax(1), log_p, beta)

    check(
        lambda x, w, teacher, teacher_w, beta: liger.liger_fused_linear_jsd(
            x, w, teacher, teacher_w, None, beta
        ),
        """x: f32[B,H] in -1..1 grad; w: f32[V,H] in -1..1 grad; teacher: f32[B,H] in -1..1;
        teacher_w: f32[V,H] in -1..1; beta: 0.5|0.0; B in 2..5; H in 3|17; V in 3|33""",
        plain,
    )


def test_fused_linear_kl_div():
    liger = functional()
    check(
        lambda x, w, p: liger.liger_fused_linear_kl_div(x, w, p),
        f"x: f32[B,H] in -1..1 grad; w: f32[V,H] in -1..1 grad; p: f32[B,V] probabilities; {HEAD}",
        lambda x, w, p: F.kl_div((x @ w.T).log_softmax(1), p, reduction="batchmean"),
    )


@pytest.mark.parametrize("length", [1, 5, 65536])
def test_grpo(length):
    grpo = module("transformers.grpo_loss").triton_grpo_loss

    def plain(logits, old, ids, gains):
        log_p = (logits[:, :-1] / 0.9).log_softmax(2).gather(2, ids[..., None])[..., 0]
        ratio, gains = (log_p - old).exp(), gains[:, None]
        return -torch.minimum(ratio * gains, ratio.clamp(0.8, 1.4) * gains)

    # It asserts that these three are contiguous. The last length is that of a long reasoning trace.
    check(
        lambda logits, old, ids, gains: grpo(logits, old, None, ids, gains, beta=0.0)[0],
        f"""logits: f32[B,L+1,3] in -2..2 grad contiguous; old: f32[B,L] in -4..0 contiguous;
        ids: i64[B,L] in 0..2 contiguous; gains: f32[B]; B in 1|2; L in {length}..{length}""",
        plain,
    )


def test_score_centering():
    liger = functional()

    def loss(x, w, sampler, ids, gains):
        log_q = sampler.log_softmax(2)
        of_token, head = log_q.gather(2, ids[..., None])[..., 0], log_q.topk(3)
        mask = torch.ones_like(ids)
        return liger.liger_fused_linear_score_centering(
            x, w, ids, mask, gains, of_token, head.indices, head.values
        )[0]

    def plain(x, w, sampler, ids, gains):
        """The sampler's tail is taken to have the policy's shape."""
        log_p = (x @ w.T).log_softmax(2)
        p, q = log_p.detach().exp(), sampler.softmax(2)
        tail = torch.ones_like(q).scatter(2, sampler.float().log_softmax(2).topk(3).indices, 0) > 0
        ratio = (q * tail).sum(2, keepdim=True) / (p * tail).sum(2, keepdim=True)
        mean = (torch.where(tail, ratio * p, q) * log_p).sum(2)
        return -(gains[:, None] * (log_p.gather(2, ids[..., None])[..., 0] - mean)).mean()

    check(
        loss,
        """x: f32[B,3,5] in -1..1 grad; w: f32[V,5] in -1..1 grad; sampler: f32[B,3,V] in -2..2;
        ids: i64[B,3] in 0..<V; gains: f32[B]; B in 1..3; V in 33|1040""",
        plain,
    )


@pytest.mark.parametrize("name", ["cross_entropy", "selective_log_softmax", "softmax"])
def test_masked_logits(name):
    """Padding, a grammar or top-k sampling leaves only some classes, here the last `n`."""
    liger = functional()
    selective = module("ops.grpo_loss").fused_selective_log_softmax
    log_p_of_last = {
        "cross_entropy": lambda x, last: -liger.liger_cross_entropy(x, last),
        "selective_log_softmax": lambda x, last: selective(x.tile(1, 2, 1), last[None], 1.0)[0, 0],
        "softmax": lambda x, last: liger.liger_softmax(x)[0, -1].log(),
    }[name]

    # Each has a block of its own size, and the vocabulary spans several.
    V = 4100 if name == "selective_log_softmax" else 128256

    def masked(logits, n):
        return F.pad(logits[:, -n:], (logits.shape[1] - n, 0), value=-torch.inf)

    check(
        lambda logits, n: log_p_of_last(
            masked(logits, n), torch.tensor([logits.shape[1] - 1], device=sf.device())
        ),
        f"logits: f32[1,{V}] contiguous; n: int in 1..{V}",
        lambda logits, n: masked(logits, n).log_softmax(1)[0, -1],
    )
