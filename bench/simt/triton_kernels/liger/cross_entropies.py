"""Cross entropies. Most write the gradient over the logits in the forward pass."""

import torch.nn.functional as F
from liger_kernel.ops.cross_entropy import LigerCrossEntropyFunction
from liger_kernel.ops.fused_ce_tvd import LigerFusedCETVDFunction
from liger_kernel.ops.fused_linear_cross_entropy import LigerFusedLinearCrossEntropyFunction
from liger_kernel.ops.vocab_parallel_cross_entropy import LigerVocabParallelCEFunction
from torch import Tensor

from triton_kernels.liger.subjects import ROWS, subject

IGNORED = -1
SMOOTHING = 0.125
TARGET = f"target: i64[B] in {IGNORED}..<D"


def losses(logits: Tensor, target: Tensor, smoothing: float = 0.0) -> Tensor:
    return F.cross_entropy(
        logits, target, ignore_index=IGNORED, reduction="none", label_smoothing=smoothing
    )


def cross_entropy(logits: Tensor, target: Tensor, smooth: bool) -> Tensor:
    options = IGNORED, 0.0, SMOOTHING * smooth, "sum"
    return LigerCrossEntropyFunction.apply(logits, target, None, *options)[0]


def fused_linear(x: Tensor, w: Tensor, bias: Tensor, target: Tensor) -> Tensor:
    options = IGNORED, 0.0, 0.0, "sum"
    return LigerFusedLinearCrossEntropyFunction.apply(x, w, target, bias, None, *options)[0]


def vocab_parallel(logits: Tensor, target: Tensor, smooth: bool) -> Tensor:
    options = IGNORED, SMOOTHING * smooth, "pytorch", "global"
    return LigerVocabParallelCEFunction.apply(logits[None], target[None], None, *options)[0]


def plain_ce_tvd(student: Tensor, teacher: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    distance = (student.softmax(1) - teacher.softmax(1)).abs().sum(1) / 2
    return losses(student, target), distance * (target != IGNORED)


SUBJECTS = [
    subject(
        "cross_entropy",
        cross_entropy,
        lambda logits, target, smooth: losses(logits, target, SMOOTHING * smooth).sum(),
        f"logits: T[B,D]; {TARGET}; smooth: bool; {ROWS}",
        1,
    ),
    subject(
        "fused_linear_cross_entropy",
        fused_linear,
        lambda x, w, bias, target: losses(F.linear(x, w, bias), target).sum(),
        f"""x: T[B,17] in -1..1; w: T[D,17] in -1..1; bias: T[D]; {TARGET};
        T in f32|bf16; B in 1..5; where D == 3 or D == 33""",
        3,
    ),
    subject(
        "vocab_parallel_cross_entropy",
        vocab_parallel,
        lambda logits, target, smooth: losses(logits, target, SMOOTHING * smooth),
        f"logits: T[B,D]; {TARGET}; smooth: bool; {ROWS}",
        1,
    ),
    subject(
        "fused_ce_tvd",
        lambda *tensors: LigerFusedCETVDFunction.apply(*tensors, IGNORED),
        plain_ce_tvd,
        f"student: T[B,D]; teacher: T[B,D]; {TARGET}; {ROWS}",
        1,
    ),
]
