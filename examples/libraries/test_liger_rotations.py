"""Liger-Kernel's rotary embeddings, against the formulas of transformers."""

import torch
from liger_search import DTYPES, check, functional, module

SIZES = f"{DTYPES}; B in 1..3; L in 1|2|5; D in 1|3|40"
HEADS_FIRST = f"q: T[B,3,L,2*D] grad; k: T[B,1,L,2*D] grad; {SIZES}"
HEADS_LAST = f"q: T[B,L,3,2*D] grad; k: T[B,L,1,2*D] grad; {SIZES}"


def rotate_halves(q, k, cos, sin):
    def rotate(x):
        a, b = x.chunk(2, -1)
        return torch.cat([a * cos - b * sin, b * cos + a * sin], -1)

    return rotate(q), rotate(k)


def rotate_pairs(q, k, turns):
    def rotate(x):
        a, b = x[..., 0::2], x[..., 1::2]
        cos, sin = turns.real[..., None, :], turns.imag[..., None, :]
        return torch.stack([a * cos - b * sin, b * cos + a * sin], -1).flatten(-2)

    return rotate(q), rotate(k)


def test_rope():
    rope = module("transformers.rope").liger_rotary_pos_emb_gpt_oss
    check(
        rope,
        f"{HEADS_FIRST}; cos: T[N,L,D] in -1..1; sin: T[N,L,D] in -1..1; where N == 1 or N == B",
        lambda q, k, cos, sin: rotate_halves(q, k, cos[:, None], sin[:, None]),
        cases=60,
    )


def test_strided_rope():
    rope = module("ops.rope").LigerStridedRopeFunction.apply
    check(
        lambda q, k, cos, sin: rope(q, k, cos, sin, None, 1),
        f"{HEADS_LAST}; cos: f32[L,D] in -1..1; sin: f32[L,D] in -1..1",
        lambda q, k, cos, sin: rotate_halves(q, k, cos[:, None], sin[:, None]),
    )


def test_multimodal_rope():
    liger = functional()

    def sections(table):
        half = table.shape[-1]
        return [half - 2 * (half // 3), half // 3, half // 3]

    def joined(table):
        parts = table.split(sections(table), -1)
        return torch.cat([part[axis] for axis, part in enumerate(parts)], -1)[:, None]

    check(
        lambda q, k, cos, sin: liger.liger_qwen2vl_mrope(
            q, k, cos.tile(2), sin.tile(2), sections(cos)
        ),
        f"{HEADS_FIRST}; cos: T[3,B,L,D] in -1..1; sin: T[3,B,L,D] in -1..1",
        lambda q, k, cos, sin: rotate_halves(q, k, joined(cos), joined(sin)),
    )


def test_llama4_text_rope():
    """Llama4TextRotaryEmbedding gives a row of `turns` for each row of its `position_ids`."""
    rope = module("transformers.llama4_rope").liger_llama4_text_rotary_pos_emb
    signature = f"{HEADS_LAST}; turns: c64[N,L,D] in -1..1; where N == 1 or N == B"
    check(rope, signature, rotate_pairs, cases=40)


def test_llama4_vision_rope():
    rope = module("transformers.llama4_rope").liger_llama4_vision_rotary_pos_emb
    check(rope, f"{HEADS_LAST}; turns: c64[L,D] in -1..1", rotate_pairs, cases=60)
