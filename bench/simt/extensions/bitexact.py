"""Row reductions with warp shuffles and float4 loads, and a tiled matmul."""

import bitexact
import torch
import torch.nn.functional as F
from subject import Subject

from extensions.wrappers import on_cpu

X = "x: f32[B,D] contiguous; B in 1..3; D in 1..1100"
WEIGHT = "weight: f32[D] contiguous"
BIAS = "bias: f32[D] contiguous"
EPS = 1e-6

ROW_KERNELS = [
    ("reductions/sum", bitexact.sum, X, lambda x: x.sum(1, keepdim=True)),
    ("reductions/mean", bitexact.mean, X, lambda x: x.mean(1, keepdim=True)),
    ("reductions/max", bitexact.max, X, lambda x: x.amax(1, keepdim=True)),
    ("reductions/min", bitexact.min, X, lambda x: x.amin(1, keepdim=True)),
    ("reductions/var", bitexact.var, X, lambda x: x.var(1, correction=0, keepdim=True)),
    (
        "normalization/rms_norm",
        bitexact.rms_norm,
        f"{X}; {WEIGHT}",
        lambda x, weight: F.rms_norm(x, weight.shape, weight, EPS),
    ),
    (
        "normalization/layer_norm",
        bitexact.layer_norm,
        f"{X}; {WEIGHT}; {BIAS}",
        lambda x, weight, bias: F.layer_norm(x, weight.shape, weight, bias, EPS),
    ),
]

SUBJECTS = [
    # The package accepts any D, but its float4 loads need each row to start at a multiple of 4.
    *(
        Subject("bitexact", f"src/ops/{file}.cu", function, inputs + condition, on_cpu(ref))
        for file, function, inputs, ref in ROW_KERNELS
        for condition in ("", "; where B == 1 or D % 4 == 0")
    ),
    Subject(
        "bitexact", "src/ops/activations/sigmoid.cu", bitexact.sigmoid, X, on_cpu(torch.sigmoid)
    ),
    Subject(
        "bitexact",
        "src/ops/matmul/matmul.cu",
        bitexact.matmul,
        "A: f32[M,K] contiguous; B: f32[K,N] contiguous; M in 1..66; K in 1..66; N in 1..66",
        on_cpu(lambda A, B: A @ B),
    ),
]
