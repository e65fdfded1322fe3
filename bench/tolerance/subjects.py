"""Twenty kernels, each with a reference, two correct rewrites and three small errors."""

import math

import torch
import torch.nn.functional as F
from functions import (
    EPS,
    LOG2E,
    NORM_EPS,
    Subject,
    adam,
    adam_step,
    attention_flash,
    attention_unfused,
    conv_taps,
    conv_unfold,
    cosine_one_pass,
    cosine_unfused,
    dice,
    dice_counts,
    distance_scaled,
    entropy_online,
    fused,
    gated,
    group_norm_folded,
    group_norm_welford,
    layer_norm_unfused,
    lerp_fixed,
    linear_split,
    mean_square,
    pick,
    ragged,
    rotary,
    rotary_complex,
    rotary_rough,
    rotary_unfused,
    rough_exp,
    scan_blocked,
    scan_doubling,
    softmax_online,
    softmax_rough,
    softmax_unfused,
    standardise,
    subject,
    tiled_sum,
    truncate,
    variance_shifted,
    welford,
    wide,
)

SUBJECTS: list[Subject] = [
    subject(
        "softmax",
        "x: {t}[B,D]; B in 1..8; D in 1..256",
        lambda x: x.softmax(-1),
        {"online": fused(softmax_online), "unfused": softmax_unfused},
        ("zero", ragged),
        constant=softmax_rough,
    ),
    subject(
        "cross_entropy",
        "x: {t}[B,C]; y: i64[B] in 0..<C; B in 1..16; C in 1..128",
        lambda x, y: F.cross_entropy(x, y, reduction="none"),
        {
            "online": fused(entropy_online),
            "logsumexp": fused(lambda x, y: x.logsumexp(-1) - x.gather(1, y[:, None])[:, 0]),
        },
        ("neighbour", lambda n: n % 2 == 1),
        constant=lambda x, y: (  # ln 2 rounded on the way back from base 2
            F.cross_entropy(wide(x), y, reduction="none") * LOG2E * pick(x, 0.6931, 0.7, 0.65)
        ).to(x.dtype),
    ),
    subject(
        "layer_norm",
        "x: {t}[B,D]; w: {t}[D] in -2..2; b: {t}[D] in -1..1; B in 1..8; D in 1..256",
        lambda x, w, b: F.layer_norm(x, w.shape, w, b, EPS),
        {"welford": fused(lambda x, w, b: standardise(x) * w + b), "unfused": layer_norm_unfused},
        ("stale", ragged),
        epsilon=lambda x, w, b: F.layer_norm(x, w.shape, w, b, 1e-6),
    ),
    subject(
        "rms_norm",
        "x: {t}[B,D]; w: {t}[D] in -2..2; B in 1..8; D in 1..256",
        lambda x, w: F.rms_norm(x, w.shape, w, EPS),
        {
            "weight_first": fused(lambda x, w: x * w / (mean_square(x) + EPS).sqrt()),
            "unfused": lambda x, w: (x * (mean_square(x) + EPS).rsqrt()).to(x.dtype) * w,
        },
        ("neighbour",),
        epsilon=fused(lambda x, w: x / (mean_square(x).sqrt() + EPS) * w),
    ),
    subject(
        "group_norm",
        "x: {t}[B,2*C,L]; w: {t}[2*C] in -2..2; b: {t}[2*C] in -1..1; "
        "B in 1..4; C in 1..4; L in 2..48",
        lambda x, w, b: F.group_norm(x, 2, w, b, EPS),
        {"welford": fused(group_norm_welford), "folded": fused(group_norm_folded)},
        ("zero", lambda n: n % 2 == 1),
        epsilon=lambda x, w, b: F.group_norm(x, 2, w, b, 1e-6),
    ),
    subject(
        "variance",
        "x: {t}[B,D]; B in 1..8; D in 2..256",
        lambda x: x.var(-1),
        {
            "welford": fused(lambda x: welford(x)[1][:, 0] / (x.shape[-1] - 1)),
            "shifted": fused(variance_shifted),
        },
        ("term", ragged),
        biased=lambda x: x.var(-1, correction=0),
    ),
    subject(
        "linear",
        "x: {t}[M,K]; w: {t}[N,K]; b: {t}[N]; M in 1..16; N in 1..16; K in 1..128",
        F.linear,
        {
            "split_k": fused(linear_split),
            "late_bias": lambda x, w, b: tiled_sum(wide(x)[:, None] * wide(w)).to(x.dtype) + b,
        },
        ("term", ragged),
        truncated=lambda x, w, b: F.linear(x, truncate(w, pick(x, 11, 7, 4)), b),
    ),
    subject(
        "attention",
        "q: {t}[B,T,D] in -2..2; k: {t}[B,S,D] in -2..2; v: {t}[B,S,D]; "
        "B in 1..3; T in 1..16; S in 1..32; D in 1..32",
        F.scaled_dot_product_attention,
        {"flash": fused(attention_flash), "unfused": attention_unfused},
        ("zero", lambda n: n > 8),
        scale=lambda *qkv: F.scaled_dot_product_attention(
            *qkv, scale=(qkv[0].shape[-1] + 1) ** -0.5
        ),
    ),
    subject(
        "conv2d",
        "x: {t}[B,C,H,W]; k: {t}[O,C,3,3] in -1..1; "
        "B in 1..2; C in 1..6; O in 1..4; H in 1..14; W in 1..14",
        lambda x, k: F.conv2d(x, k, padding=1),
        {"unfold": fused(conv_unfold), "taps": fused(conv_taps)},
        ("term",),
        truncated=lambda x, k: F.conv2d(truncate(x, pick(x, 11, 7, 4)), k, padding=1),
    ),
    subject(
        "gelu",
        "x: {t}[N]; N in 1..1024",
        F.gelu,
        {
            "erfc": fused(lambda x: 0.5 * x * torch.erfc(-x * math.sqrt(0.5))),
            "unfused": lambda x: 0.5 * x * (1 + torch.erf(x / math.sqrt(2))),
        },
        ("stale", ragged),
        tanh=lambda x: F.gelu(x, approximate="tanh"),
    ),
    subject(
        "swiglu",
        "x: {t}[B,2*H]; B in 1..8; H in 1..128",
        gated(lambda a, b: F.silu(a) * b),
        {
            "fused": fused(gated(lambda a, b: a * b * torch.sigmoid(a))),
            "unfused": gated(lambda a, b: a / (1 + (-a).exp()) * b),
        },
        ("neighbour", ragged),
        constant=gated(lambda a, b: a / (1 + rough_exp(-a)) * b),
    ),
    subject(
        "rotary",
        "x: {t}[B,T,2*H]; angle: {t}[T,H] in 0..64; B in 1..4; T in 1..16; H in 1..32",
        rotary,
        {"complex": fused(rotary_complex), "unfused": rotary_unfused},
        ("stale",),
        constant=rotary_rough,
    ),
    subject(
        "cumsum",
        "x: {t}[B,N]; B in 1..4; N in 1..256",
        lambda x: x.cumsum(-1),
        {"doubling": fused(scan_doubling), "blocked": scan_blocked},
        ("term", ragged),
        carry=lambda x: scan_blocked(x, lambda carry: truncate(carry, pick(x, 11, 7, 4))),
    ),
    subject(
        "avg_pool2d",
        "x: {t}[B,C,H,W]; B in 1..2; C in 1..4; H in 4..20; W in 4..20",
        lambda x: F.avg_pool2d(x, 4, 2),
        {
            "separable": fused(lambda x: x.unfold(3, 4, 2).mean(-1).unfold(2, 4, 2).mean(-1)),
            "two_stage": lambda x: F.avg_pool2d(F.avg_pool2d(x, 2), 2, 1),
        },
        ("neighbour", lambda n: n % 2 == 1),
        divisor=lambda x: F.avg_pool2d(x, 4, 2, divisor_override=15),
    ),
    subject(
        "cosine_similarity",
        "x: {t}[B,D]; y: {t}[B,D]; B in 1..8; D in 1..256",
        lambda x, y: F.cosine_similarity(x, y, eps=NORM_EPS),
        {"one_pass": fused(cosine_one_pass), "unfused": cosine_unfused},
        ("term",),
        epsilon=lambda x, y: F.cosine_similarity(x, y, eps=NORM_EPS / 10),
    ),
    subject(
        "pairwise_distance",
        "x: {t}[B,D]; y: {t}[B,D]; B in 1..8; D in 1..256",
        lambda x, y: F.pairwise_distance(x, y, eps=NORM_EPS),
        {
            "tiled": fused(lambda x, y: tiled_sum((x - y + NORM_EPS).square()).sqrt()),
            "scaled": distance_scaled,
        },
        ("term", lambda n: n % 2 == 1),
        epsilon=lambda x, y: F.pairwise_distance(x, y, eps=0.0) + NORM_EPS,
    ),
    subject(
        "adam",
        "p: {t}[N] in -2..2; g: {t}[N] in -1..1; m: {t}[N] in -1..1; v: {t}[N] in 0..1; "
        "N in 1..512",
        fused(adam),  # small squared gradients underflow in float16
        {
            "folded": fused(lambda p, g, m, v: p - adam_step(g, m, v)),
            "unfused": lambda p, g, m, v: p - fused(adam_step)(g, m, v),
        },
        ("stale", ragged),
        epsilon=fused(lambda *args: adam(*args, eps=1e-6)),
    ),
    subject(
        "dice",
        "p: {t}[B,N] in 0..1; t: {t}[B,N] in 0..1; B in 1..8; N in 1..256",
        fused(dice),  # the smoothing term is subnormal in float16
        {
            "counts": fused(dice_counts),
            "dot": fused(
                lambda p, t: (
                    (torch.einsum("bn,bn->b", p, t) + EPS / 2) / (tiled_sum(p + t) / 2 + EPS / 2)
                )
            ),
        },
        ("term", ragged),
        epsilon=fused(lambda p, t: dice(p, t, 1e-6)),
    ),
    subject(
        "lerp",
        "a: {t}[N]; b: {t}[N]; w: {t}[N] in 0..1; N in 1..512",
        torch.lerp,
        {
            "difference": fused(lambda a, b, w: a + w * (b - a)),
            "unfused": lambda a, b, w: (1 - w) * a + w * b,
        },
        ("stale", lambda n: n % 2 == 1),
        quantised=lerp_fixed,
    ),
    subject(
        "embedding_bag",
        "e: {t}[V,D]; i: i64[B,L] in 0..<V; V in 1..64; D in 1..32; B in 1..8; L in 1..32",
        lambda e, i: F.embedding_bag(i, e, mode="mean"),
        {
            "gather": fused(lambda e, i: tiled_sum(e[i].mT, 4) * (1 / i.shape[1])),
            "counts": fused(lambda e, i: F.one_hot(i, len(e)).to(e.dtype).mean(1) @ e),
        },
        ("zero", ragged),
        divisor=fused(lambda e, i: e[i].sum(1) / (i.shape[1] + 1)),
    ),
]
