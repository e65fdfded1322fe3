"""Tiled matrix products, and the embedding that stands for one."""

from types import ModuleType

import torch
import torch.nn.functional as F
from liger_kernel.ops import fused_moe, fused_moe_kernels, mlp
from liger_kernel.ops.experimental import embedding, mm_int8int2
from torch import Tensor
from triton.runtime import Autotuner

from triton_kernels.liger.subjects import subject


def keep_two_configurations(module: ModuleType) -> None:
    """The first and the last. These modules list 15 to 40 for a kernel, each slow to compile."""
    for kernel in vars(module).values():
        if isinstance(kernel, Autotuner):
            del kernel.configs[1:-1]


for tuned in (fused_moe_kernels, mlp, mm_int8int2):
    keep_two_configurations(tuned)


def chosen(first: Tensor, experts: int) -> Tensor:
    """Two different experts for each token."""
    return torch.stack([first, (first + 1) % experts], 1)


def moe(x: Tensor, gate_up: Tensor, down: Tensor, shares: Tensor, first: Tensor) -> Tensor:
    return fused_moe.LigerFusedMoEFunction.apply(x, gate_up, down, chosen(first, len(down)), shares)


def plain_moe(x: Tensor, gate_up: Tensor, down: Tensor, shares: Tensor, first: Tensor) -> Tensor:
    experts = chosen(first, len(down))
    gate, up = torch.einsum("th,tkih->tki", x, gate_up[experts]).chunk(2, 2)
    return torch.einsum("tki,tkhi,tk->th", F.silu(gate) * up, down[experts], shares)


def plain_int8int2(a: Tensor, packed: Tensor) -> Tensor:
    weights = torch.cat([(packed.int() >> shift & 3) - 1 for shift in (0, 2, 4, 6)])
    return a.int() @ weights


SUBJECTS = [
    subject(
        "mlp",
        lambda *tensors: mlp.LigerMLPFunction.apply(*tensors),
        lambda x, gate, up, down: F.silu(x @ gate.T) * (x @ up.T) @ down.T,
        """x: bf16[B,L,72] in -1..1; gate: bf16[136,72] in -1..1; up: bf16[136,72] in -1..1;
        down: bf16[72,136] in -1..1; B in 1..2; where L == 3 or L == 65""",
        4,
    ),
    subject(
        "fused_moe",
        moe,
        plain_moe,
        """x: bf16[N,40] in -1..1; gate_up: bf16[3,48,40] in -1..1; down: bf16[3,40,24] in -1..1;
        shares: bf16[N,2] in 0..1; first: i32[N] in 0..2; where N == 5 or N == 70""",
        4,
    ),
    subject(
        "experimental/mm_int8int2",
        mm_int8int2.matmul,
        plain_int8int2,
        "a: i8[M,512]; b: u8[128,N] in 0..255; where (M == 3 and N == 5) or (M == 33 and N == 48)",
        0,
    ),
    subject(
        "experimental/embedding",
        lambda table, ids: embedding.LigerEmbeddingFunction.apply(table, ids),
        lambda table, ids: table[ids],
        "table: f32[V,D]; ids: i64[N] in 0..<V; V in 1..9; N in 1..70; where D == 3 or D == 33",
        1,
    ),
]
