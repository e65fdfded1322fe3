"""Distances between a student's distribution and a teacher's."""

import torch.nn.functional as F
from liger_kernel.ops.fused_linear_jsd import LigerFusedLinearJSDFunction
from liger_kernel.ops.fused_linear_kl_div import LigerFusedLinearKLDivFunction
from liger_kernel.ops.jsd import LigerJSDFunction
from liger_kernel.ops.kl_div import LigerKLDivLossFunction
from liger_kernel.ops.tvd import LigerTVDLossFunction
from torch import Tensor

from triton_kernels.liger.subjects import ROWS, subject


def kl(log_q: Tensor, p: Tensor) -> Tensor:
    return F.kl_div(log_q, p, reduction="batchmean")


def jsd(log_q: Tensor, log_p: Tensor) -> Tensor:
    log_mean = ((log_p.exp() + log_q.exp()) / 2).log()
    return (kl(log_mean, log_p.exp()) + kl(log_mean, log_q.exp())) / 2


LOGITS = f"student: T[B,D]; teacher: T[B,D]; {ROWS}"
STUDENT = "x: T[B,17] in -1..1; w: T[D,17] in -1..1"
SIZES = "T in f32|bf16; B in 1..5; where D == 3 or D == 300"

SUBJECTS = [
    subject(
        "kl_div",
        lambda s, t: LigerKLDivLossFunction.apply(s.log_softmax(1), t.softmax(1)),
        lambda s, t: kl(s.log_softmax(1), t.softmax(1)),
        LOGITS,
        1,
    ),
    subject(
        "jsd",
        lambda s, t: LigerJSDFunction.apply(s.log_softmax(1), t.log_softmax(1)),
        lambda s, t: jsd(s.log_softmax(1), t.log_softmax(1)),
        LOGITS,
        1,
    ),
    subject(
        "tvd",
        lambda p, q: LigerTVDLossFunction.apply(p, q),
        lambda p, q: (p - q).abs().sum() / 2 / len(p),
        f"p: T[B,D] in 0..1; q: T[B,D] in 0..1; {ROWS}",
        1,
    ),
    subject(
        "fused_linear_kl_div",
        lambda x, w, teacher: LigerFusedLinearKLDivFunction.apply(x, w, teacher.softmax(1)),
        lambda x, w, teacher: kl((x @ w.T).log_softmax(1), teacher.softmax(1)),
        f"{STUDENT}; teacher: T[B,D]; {SIZES}",
        2,
    ),
    subject(
        "fused_linear_jsd",
        lambda *tensors: LigerFusedLinearJSDFunction.apply(*tensors),
        lambda x, w, y, v: jsd((x @ w.T).log_softmax(1), (y @ v.T).log_softmax(1)),
        f"{STUDENT}; y: T[B,5] in -1..1; v: T[D,5] in -1..1; {SIZES}",
        2,
    ),
]
