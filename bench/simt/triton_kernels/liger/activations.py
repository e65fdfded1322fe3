"""Operators that give each row to one program."""

import torch
import torch.nn.functional as F
from liger_kernel.ops import dyt, geglu, relu_squared, softmax, sparsemax, swiglu
from torch import Tensor

from triton_kernels.liger.subjects import ROWS, subject


def plain_sparsemax(x: Tensor) -> Tensor:
    ordered = x.sort(-1, descending=True).values
    thresholds = (ordered.cumsum(-1) - 1) / torch.arange(1, x.shape[-1] + 1)
    kept = (ordered > thresholds).sum(-1, keepdim=True)
    return (x - thresholds.gather(-1, kept - 1)).relu()


ONE = f"x: T[B,D]; {ROWS}"
TWO = f"a: T[B,D]; b: T[B,D]; {ROWS}"

SUBJECTS = [
    subject(
        "geglu",
        lambda a, b: geglu.LigerGELUMulFunction.apply(a, b),
        lambda a, b: F.gelu(a, approximate="tanh") * b,
        TWO,
        2,
    ),
    subject(
        "swiglu",
        lambda a, b: swiglu.LigerSiLUMulFunction.apply(a, b),
        lambda a, b: F.silu(a) * b,
        TWO,
        2,
    ),
    subject(
        "swiglu",
        lambda x: swiglu.LigerFusedGateUpSiLUMulFunction.apply(x),
        lambda x: F.silu(x.chunk(2, 1)[0]) * x.chunk(2, 1)[1],
        f"x: T[B,2*D]; {ROWS}",
        1,
        "fused_gate_up",
    ),
    subject(
        "relu_squared",
        lambda x: relu_squared.LigerReLUSquaredFunction.apply(x),
        lambda x: x.relu().square(),
        ONE,
        1,
    ),
    subject(
        "softmax", lambda x: softmax.LigerSoftmaxFunction.apply(x), lambda x: x.softmax(-1), ONE, 1
    ),
    subject(
        "sparsemax",
        lambda x: sparsemax.LigerSparsemaxFunction.apply(x, -1),
        plain_sparsemax,
        ONE,
        1,
    ),
    # One width and one dtype, since each of its kernels is tuned over 18 configurations.
    subject(
        "dyt",
        lambda *arguments: dyt.LigerDyTFunction.apply(*arguments),
        lambda x, alpha, gamma, beta: gamma * (alpha * x).tanh() + beta,
        "x: f32[B,1025]; alpha: f32[1] in -1..1; gamma: f32[1025]; beta: f32[1025]; B in 2..5",
        4,
    ),
]
