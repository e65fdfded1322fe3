"""Small models under `torch.compile`, forward and backward, against eager.

A model takes its parameters as arguments, so that a search draws them too. `B` is dynamic, so one
compiled graph serves every case.
"""

import functools
from typing import Any

import torch
import torch.nn.functional as F
from subject import Subject
from torch import Tensor

from triton_kernels.wrappers import Function, on_cpu_in_float64, with_gradients


def mlp(x: Tensor, w: Tensor, b: Tensor, v: Tensor) -> Tensor:
    return F.linear(F.gelu(F.linear(x, w, b)), v).sigmoid()


def conv_net(x: Tensor, w: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    y = F.batch_norm(F.conv2d(x, w, padding=1), None, None, scale, shift, training=True)
    return F.avg_pool2d(F.silu(y), 2).mean((2, 3))


def transformer_block(x: Tensor, qkv: Tensor, out: Tensor) -> Tensor:
    heads = F.linear(F.layer_norm(x, x.shape[-1:]), qkv).unflatten(2, (3, 2, -1))
    mixed = F.scaled_dot_product_attention(*heads.permute(2, 0, 3, 1, 4), is_causal=True)
    return x + F.linear(mixed.transpose(1, 2).flatten(2), out)


def language_model(table: Tensor, head: Tensor, ids: Tensor, target: Tensor) -> Tensor:
    return F.cross_entropy(F.linear(F.embedding(ids, table).tanh(), head), target)


def message_passing(nodes: Tensor, weights: Tensor, sources: Tensor, targets: Tensor) -> Tensor:
    messages = nodes[sources] * weights[:, None]
    return torch.zeros_like(nodes).index_add(0, targets, messages) + nodes


def decaying_sum(x: Tensor, rates: Tensor) -> Tensor:
    return (x * (-rates.cumsum(1)).exp()).cumsum(1)


def gated_bf16(x: Tensor, gate: Tensor, w: Tensor) -> Tensor:
    return F.rms_norm(x, w.shape, w, 1e-5) * F.silu(gate)


def pooling_pyramid(x: Tensor) -> Tensor:
    coarse = F.interpolate(F.max_pool2d(x, 3, 2, 1), size=x.shape[2:], mode="bilinear")
    return torch.cat([x, coarse], 1)


def recurrent_cell(x: Tensor, w: Tensor, u: Tensor) -> Tensor:
    state = torch.zeros_like(x[:, 0])
    for step in x.unbind(1):
        keep, fresh = (F.linear(step, w) + F.linear(state, u)).chunk(2, 1)
        state = torch.lerp(fresh.tanh(), state, keep.sigmoid())
    return state


def long_reductions(x: Tensor) -> tuple[Tensor, ...]:
    return x.logsumexp(1), x.var(1), x.square().sum()


def subject(model: Function, inputs: str, gradients: int) -> Subject:
    """Every tensor of `inputs` is contiguous, since each layout would be compiled anew."""
    compiled = torch.compile(model, fullgraph=True)
    clauses = [one + " contiguous" * ("[" in one) for one in inputs.split(";")]

    @functools.wraps(model)
    def run(*tensors: Tensor) -> Any:
        for tensor, clause in zip(tensors, clauses, strict=True):
            if "[B" in clause:
                torch._dynamo.mark_dynamic(tensor, 0)
        return compiled(*tensors)

    return Subject(
        "torch",
        f"torch/_inductor: {model.__name__}",
        with_gradients(run, gradients, watched=("forward", "backward")),
        ";".join([*clauses, "B in 2..40"]),
        with_gradients(on_cpu_in_float64(model), gradients),
    )


SUBJECTS = [
    subject(mlp, "x: f32[B,9]; w: f32[33,9] in -1..1; b: f32[33]; v: f32[5,33] in -0.1..0.1", 4),
    subject(conv_net, "x: f32[B,2,7,9]; w: f32[5,2,3,3]; scale: f32[5]; shift: f32[5]", 4),
    subject(transformer_block, "x: f32[B,5,6]; qkv: f32[18,6] in -1..1; out: f32[6,6]", 3),
    subject(
        language_model,
        "table: f32[37,9]; head: f32[37,9] in -1..1; ids: i64[B] in 0..36; target: i64[B] in 0..36",
        2,
    ),
    subject(
        message_passing,
        "nodes: f32[7,5]; weights: f32[B]; sources: i64[B] in 0..6; targets: i64[B] in 0..6",
        2,
    ),
    subject(decaying_sum, "x: f32[B,130]; rates: f32[B,130] in 0..0.1", 2),
    subject(gated_bf16, "x: bf16[B,72]; gate: bf16[B,72]; w: bf16[72]", 3),
    subject(pooling_pyramid, "x: f32[B,2,7,9]", 1),
    subject(recurrent_cell, "x: f32[B,3,5]; w: f32[10,5] in -1..1; u: f32[10,5] in -1..1", 3),
    subject(long_reductions, "x: f32[B,2100]", 1),
]
