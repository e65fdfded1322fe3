"""flash-linear-attention's chunked kernels, which are those used in training, against a recurrence.

One call compiles up to ten large kernels, for its head sizes, options and configuration. So each
search fixes those, and draws the lengths and the values. Chunks have 64 tokens.
"""

from itertools import accumulate

import pytest
import torch
import torch.nn.functional as F
from kernel_search import search, spans

#: The clause of the sequences; the sizes of the rows, the states, a key and a value; and the
#: autotuner's configuration. Most draws are near the low bound, so one sequence starts at a chunk.
LAYOUTS = {
    "batch": ("packed: None; L in 62..130", {"BT": "2,L", "N": 2, "K": 32, "V": 16}, 7),
    "packed": (
        "packed: {A: int in 0..70, L: int in 62..130, Z: int in 0..70}",
        {"BT": "1,A+L+Z", "N": 3, "K": 20, "V": 24},
        4,
    ),
    "narrow": ("packed: None; L in 1..16", {"BT": "1,L", "N": 1, "K": 8, "V": 8}, 3),
    "wide": ("packed: None; L in 62..70", {"BT": "1,L", "N": 1, "K": 72, "V": 40}, 5),
}
FUSED = [
    "use_qk_l2norm_in_kernel",
    "use_gate_in_kernel",
    "use_beta_sigmoid_in_kernel",
    "allow_neg_eigval",
    "state_v_first",
]


def tensors(dtype="f32", **shapes):
    """Clauses for tensors that get gradients. Memory that is not aligned would compile again."""
    return "; ".join(f"{name}: {dtype}{shape} grad contiguous" for name, shape in shapes.items())


def inputs(dtype="f32", keys="", heads=2, value_heads=2):
    q, v = f"[{{BT}},{heads},{{K}}]", f"[{{BT}},{value_heads},{{V}}]"
    state = tensors(state=f"[{{N}},{value_heads},{{K}},{{V}}]")
    return f"{tensors(dtype, q=q, k=f'{q} {keys}', v=v)}; {state}"


def with_offsets(function):
    def call(packed, q, *rest):
        cu = packed and torch.tensor([0, *accumulate(packed.values())], device=q.device)
        return function(cu, q, *rest)

    return call


def search_chunks(kernel, signature, reference, layout):
    sequences, sizes, config = LAYOUTS[layout]
    signature = f"{sequences}; {signature.format(**sizes)}"
    search(with_offsets(kernel), signature, with_offsets(reference), config=config, cases=6)


def recurrence(q, k, v, state, decay, beta):
    """`decay` is a log, for each key channel or for all. With `beta`, this is the delta rule."""
    outputs = [v[:, :0]]
    for t in range(q.shape[1]):
        state = state * decay[:, t, ..., None].exp()
        key, value = k[:, t, ..., None], v[:, t]
        if beta is not None:
            value = beta[:, t, :, None] * (value - (state * key).sum(2))
        state = state + key * value[:, :, None]
        outputs.append((state * q[:, t, ..., None]).sum(2)[:, None] * q.shape[-1] ** -0.5)
    return torch.cat(outputs, 1), state


def attention(cu, q, k, v, state, decay=None, beta=None):
    """The outputs and the final states. Heads of values may share one of queries and keys."""
    q, k = (x.repeat_interleave(v.shape[2] // x.shape[2], 2) for x in (q, k))
    decay = torch.zeros_like(k) if decay is None else decay
    if cu is None:
        return recurrence(q, k, v, state, decay, beta)
    parts = []
    for span, start in zip(spans(cu), state.split(1), strict=True):
        cut = [None if x is None else x[:, span] for x in (q, k, v, decay, beta)]
        parts.append(recurrence(*cut[:3], start, *cut[3:]))
    outputs, states = zip(*parts, strict=True)
    return torch.cat(outputs, 1), torch.cat(states)


def stateful(cu, state):
    return {"cu_seqlens": cu, "initial_state": state, "output_final_state": True}


@pytest.mark.parametrize("layout", ["batch", "packed"])
def test_simple_gla(layout):
    from fla.ops.simple_gla import chunk_simple_gla

    search_chunks(
        lambda cu, q, k, v, state, g: chunk_simple_gla(q, k, v, g, **stateful(cu, state)),
        f"{inputs()}; {tensors(g='[{BT},2] in -4..0')}",
        lambda cu, q, k, v, state, g: attention(cu, q, k, v, state, g[..., None]),
        layout,
    )


def test_constant_decay():
    """This is what retention and lightning attention call."""
    from fla.ops.simple_gla import chunk_simple_gla

    search_chunks(
        lambda cu, q, k, v, state, g: chunk_simple_gla(q, k, v, g_gamma=g, **stateful(cu, state)),
        f"{inputs('bf16')}; g: f32[2] in -8..0 contiguous",
        lambda cu, q, k, v, state, g: attention(cu, q, k, v, state, g[:, None].expand_as(k)),
        "packed",
    )


@pytest.mark.parametrize("layout", ["packed", "narrow"])
def test_gla(layout):
    from fla.ops.gla import chunk_gla

    search_chunks(
        lambda cu, q, k, v, state, g: chunk_gla(q, k, v, g, **stateful(cu, state)),
        f"{inputs()}; {tensors(g='[{BT},2,{K}] in -8..0')}",
        attention,
        layout,
    )


def test_delta_rule():
    """It refuses float32."""
    from fla.ops.delta_rule import chunk_delta_rule

    search_chunks(
        lambda cu, q, k, v, state, beta: chunk_delta_rule(q, k, v, beta, **stateful(cu, state)),
        f"{inputs('f16', 'unit')}; {tensors('f16', beta='[{BT},2] in 0..1')}",
        lambda cu, q, k, v, state, beta: attention(cu, q, k, v, state, beta=beta),
        "packed",
    )


def test_gated_delta_rule():
    from fla.ops.gated_delta_rule import chunk_gated_delta_rule

    def kernel(cu, q, k, v, state, g, beta):
        return chunk_gated_delta_rule(q, k, v, g, beta, **stateful(cu, state))

    gates = tensors(g="[{BT},4] in -4..0", beta="[{BT},4] in 0..1")
    search_chunks(
        kernel,
        f"{inputs(keys='unit', value_heads=4)}; {gates}",
        lambda cu, q, k, v, state, g, beta: attention(cu, q, k, v, state, g[..., None], beta),
        "packed",
    )


def normalized(x):
    return x * (x.square().sum(-1, keepdim=True) + 1e-6).rsqrt()


def test_gated_delta_layer():
    """With the activations inside the kernels, and the state transposed."""
    from fla.ops.gated_delta_rule import chunk_gated_delta_rule

    def kernel(cu, q, k, v, state, g, beta, rate, bias):
        options = dict.fromkeys(FUSED, True) | stateful(cu, state.mT)
        out, state = chunk_gated_delta_rule(q, k, v, g, beta, A_log=rate, dt_bias=bias, **options)
        return out, state.mT

    def reference(cu, q, k, v, state, g, beta, rate, bias):
        decay = (-rate.exp() * F.softplus(g + bias))[..., None]
        return attention(cu, normalized(q), normalized(k), v, state, decay, 2 * beta.sigmoid())

    gates = tensors(g="[{BT},2]", beta="[{BT},2]", rate="[2] in -3..2", bias="[2] in -2..2")
    search_chunks(kernel, f"{inputs(heads=1)}; {gates}", reference, "wide")


def test_kda():
    from fla.ops.kda import chunk_kda

    gates = tensors(g="[{BT},2,{K}] in -8..0", beta="[{BT},2] in 0..1")
    search_chunks(
        lambda cu, q, k, v, state, g, beta: chunk_kda(q, k, v, g, beta, **stateful(cu, state)),
        f"{inputs(keys='unit', heads=1)}; {gates}",
        attention,
        "packed",
    )
