"""flash-linear-attention's operators: its utilities, and the recurrent forms of attention."""

import torch
import torch.nn.functional as F
from kernel_search import PACKED, search, spans

HEADS = "B in 1..2; T in 1..9; H in 1..3; K in 1..70; V in 1..70"
QKV = f"q: f32[B,T,H,K] in -1..1; k: f32[B,T,H,K] in -1..1; v: f32[B,T,H,V]; {HEADS}"


def test_cumsum():
    from fla.ops.utils import chunk_global_cumsum

    def reference(cu, x, reverse):
        parts = [x[:, span] for span in spans(cu)]
        sums = [one.flip(1).cumsum(1).flip(1) if reverse else one.cumsum(1) for one in parts]
        return torch.cat(sums, 1)

    search(
        lambda cu, x, reverse: chunk_global_cumsum(x, reverse, cu),
        f"{PACKED}; x: f32[1,sum(n),H,D]; reverse: bool; H in 1..3; D in 1..70",
        reference,
        cases=8,
    )


def test_logsumexp():
    from fla.ops.utils import logsumexp_fwd

    search(logsumexp_fwd, "x: f32[...,D]", lambda x: x.logsumexp(-1))


def test_addmm():
    from fla.ops.utils import addmm

    search(
        addmm,
        """x: f32[M|1,N|1]; a: f32[M,K]; b: f32[K,N]; alpha: None|0.5;
        M in 1..70; K in 1..70; N in 1..70""",
        lambda x, a, b, alpha: torch.addmm(x, a, b, alpha=alpha or 1),
        cases=8,
    )


def test_block_csr():
    from fla.ops.utils import prepare_block_csr

    def kernel(blocks, size):
        count = -(blocks.shape[1] // -size)
        return prepare_block_csr(blocks, blocks.shape[3], None, None, count, size)[1].diff().long()

    def reference(blocks, size):
        starts = torch.arange(0, blocks.shape[1], size)
        causal = starts <= torch.arange(blocks.shape[1])[:, None, None, None]
        return ((blocks[..., None] * size == starts) & causal).sum((1, 3)).flatten()

    signature = """blocks: i64[B,T,H,S] in -1..3; size: 1|16;
        B in 1..2; T in 1..70; H in 1..3; S in 1..16"""
    search(kernel, signature, reference)


def test_hgrn():
    from fla.ops.hgrn import fused_recurrent_hgrn

    def reference(x, g, state):
        states = [state := g[:, t].exp() * state + x[:, t] for t in range(x.shape[1])]
        return torch.stack(states, 1), state

    search(
        lambda x, g, state: fused_recurrent_hgrn(x, g, state, True),
        """x: f32[B,T,D] grad; g: f32[B,T,D] in -4..0 grad; state: f32[B,D] grad;
        B in 1..3; T in 1..20; D in 1..140""",
        reference,
        cases=8,
    )


def test_rwkv4():
    from fla.ops.rwkv4 import fused_recurrent_rwkv4

    def kernel(w, u, k, v):
        state = k.new_zeros(len(k), 3, 1, len(w))
        return fused_recurrent_rwkv4(w, u, k, v, state)[0]

    def reference(w, u, k, v):
        outputs, top, bottom = [], 0, 0
        for key, value in zip(k.exp().unbind(1), v.unbind(1), strict=True):
            outputs.append((top + u.exp() * key * value) / (bottom + u.exp() * key))
            top, bottom = (-w.exp()).exp() * top + key * value, (-w.exp()).exp() * bottom + key
        return torch.stack(outputs, 1)

    signature = """w: f32[D] in -2..1 grad; u: f32[D] in -2..2 grad; k: f32[B,T,D] in -2..2 grad;
        v: f32[B,T,D] grad; B in 1..3; T in 1..9; D in 1..140"""
    search(kernel, signature, reference)


def delta_rule(q, k, v, beta, g):
    """`g` is the log of a decay for each key channel."""
    outputs, state = [], q.new_zeros(len(q), *q.shape[2:], v.shape[-1])
    for t in range(q.shape[1]):
        state = state * g[:, t, ..., None].exp()
        error = beta[:, t, :, None] * (v[:, t] - (state * k[:, t, ..., None]).sum(2))
        state = state + k[:, t, ..., None] * error[:, :, None]
        outputs.append((state * q[:, t, ..., None]).sum(2) * q.shape[-1] ** -0.5)
    return torch.stack(outputs, 1), state


def test_delta_rule():
    from fla.ops.delta_rule import fused_recurrent_delta_rule

    search(
        lambda q, k, v, beta: fused_recurrent_delta_rule(q, k, v, beta, output_final_state=True),
        f"""q: f32[B,T,H,K] grad; k: f32[B,T,H,K] unit grad; v: f32[B,T,H,V] grad;
        beta: f32[B,T,H] in 0..1 grad; {HEADS}""",
        lambda q, k, v, beta: delta_rule(q, k, v, beta, torch.zeros_like(k)),
        cases=8,
    )


def test_kda():
    from fla.ops.kda import fused_recurrent_kda

    def reference(q, k, v, g, beta, bias):
        return delta_rule(q, k, v, beta, -F.softplus(g if bias is None else g + bias[:, None]))

    search(
        lambda q, k, v, g, beta, bias: fused_recurrent_kda(
            q, k, v, g, beta, dt_bias=bias, use_gate_in_kernel=True, output_final_state=True
        ),
        f"""q: f32[B,T,H,K]; k: f32[B,T,H,K] unit; v: f32[B,T,H,V]; g: f32[B,T,H,K];
        beta: f32[B,T,H] in 0..1; bias: optional[f32[H]]; {HEADS}""",
        reference,
        cases=8,
    )


def test_oja_rule():
    from fla.ops.gated_oja_rule import fused_recurrent_gated_oja_rule

    def reference(q, k, v, normalize):
        if normalize:
            q, k = (x * (x.square().sum(-1, keepdim=True) + 1e-6).rsqrt() for x in (q, k))
        outputs, state = [], q.new_zeros(len(q), *q.shape[2:], v.shape[-1])
        for t in range(q.shape[1]):
            error = k[:, t] - (state * v[:, t, :, None]).sum(3)
            state = state + error[..., None] * v[:, t, :, None]
            outputs.append((state * q[:, t, ..., None]).sum(2) * q.shape[-1] ** -0.5)
        return torch.stack(outputs, 1)

    search(
        lambda q, k, v, normalize: fused_recurrent_gated_oja_rule(
            q, k, v, use_qk_l2norm_in_kernel=normalize
        )[0],
        f"q: f32[B,T,H,K]; k: f32[B,T,H,K]; v: f32[B,T,H,V] unit; normalize: bool; {HEADS}",
        reference,
        cases=8,
    )


def test_gated_slots():
    from fla.ops.gsa import fused_recurrent_gsa

    def reference(q, k, v, s, reverse):
        """With no gates, each slot is a softmax average of the tokens so far, as in ABC."""
        seen = torch.ones(q.shape[1], q.shape[1]).tril()
        seen = seen.T if reverse else seen
        weights = (s[:, None] + seen.log()[..., None, None]).softmax(2)
        scores = torch.einsum("bthk,buhk,btuhm->bthm", q, k, weights) * q.shape[-1] ** -0.5
        return torch.einsum("bthm,btuhm,buhv->bthv", scores.softmax(-1), weights, v)

    search(
        lambda q, k, v, s, reverse: fused_recurrent_gsa(q, k, v, s, reverse=reverse)[0],
        f"{QKV}; s: f32[B,T,H,M]; reverse: bool; M in 1..20",
        reference,
    )
