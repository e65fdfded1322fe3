"""padding_independent and equivariant, and checks on packed sequences."""

import pytest
import torch
import torch.nn.functional as F

import shapefuzz as sf

QUICK = {"cases": 120, "explain_time": 0}
PADDED = (
    "x: f32[B,L,D]; n: lengths[B] in 1..L; mask: mask(n, L){}; B in 1..6; L in 1..12; D in 1..6"
)


def minimum(function, signature, check):
    return (
        sf.find(function, signature, props=[check], fail_fast=True, explain_time=0).findings[0].dims
    )


def zeroed(x, mask):
    return x * mask[..., None]


def weights(x, mask):
    return (x @ x.mT / 16).masked_fill(~mask[:, None], -torch.inf).softmax(-1)


def attention(x, mask):
    return weights(x, mask) @ x


def strided(x, mask):
    return F.avg_pool1d(F.pad(x.mT, (2, 0)), 3, 2)


RIGHT = {
    "attention": attention,
    "weights": weights,
    "heads in the batch": lambda x, mask: weights(x, mask).repeat_interleave(2, 0),
    "time first": lambda x, mask: attention(x, mask).transpose(0, 1),
    "flat": lambda x, mask: attention(x, mask).flatten(0, 1),
    "differences": lambda x, mask: x.diff(dim=1),
    "shifted and flat": lambda x, mask: x[:, 1:].flatten(0, 1) * mask[:, :-1].flatten()[:, None],
    "all flat": lambda x, mask: x.flatten(),
    "rows of weights": lambda x, mask: weights(x, mask).flatten(0, 1),
    "both ends": lambda x, mask: F.pad(x, (0, 0, 1, 1), value=3),
    "packed": lambda x, mask: x[mask],
    "mean": lambda x, mask: zeroed(x, mask).sum(1) / mask.sum(1, keepdim=True),
    "loss": lambda x, mask: x[mask].square().mean(),
    "class token": lambda x, mask: torch.cat([zeroed(x, mask).sum(1, keepdim=True), x], 1),
}


@pytest.mark.parametrize("side", ["", " left"])
@pytest.mark.parametrize("name", RIGHT)
def test_what_ignores_its_padding_passes(name, side):
    sf.check(RIGHT[name], PADDED.format(side), props=[sf.padding_independent("mask")], **QUICK)


@pytest.mark.parametrize("function", [strided, lambda x, mask: x.cumsum(1)])
def test_what_only_looks_back_passes_with_padding_on_the_right(function):
    sf.check(function, PADDED.format(""), props=[sf.padding_independent("n")], **QUICK)
    assert minimum(function, PADDED.format(" left"), sf.padding_independent("n"))


@pytest.mark.parametrize(
    "function",
    [
        lambda x, mask: attention(x, torch.ones_like(mask)),
        lambda x, mask: zeroed(x, mask).mean(1),
        lambda x, mask: zeroed(x, mask).amax(1),
        lambda x, mask: x[:, -1],
        lambda x, mask: F.pad(x + x.roll(-1, 1), (0, 0, 1, 0)),
        lambda x, mask: x.flip(1).flatten(0, 1),
    ],
)
def test_a_leak_is_found_at_lengths_1_and_2(function):
    dims = minimum(function, PADDED.format(""), sf.padding_independent("mask"))
    assert (dims["B"], dims["min_n"], dims["L"]) == (1, 1, 2)


def test_a_leak_that_needs_two_samples_is_found():
    def first_mask_for_all(x, mask):
        return attention(x, mask[:1].expand_as(mask))

    assert minimum(first_mask_for_all, PADDED.format(""), sf.padding_independent("mask"))["B"] == 2


def test_a_class_token_is_compared_across_left_padding():
    def function(x, mask):
        return torch.cat([x.mean(1, keepdim=True), x], 1)

    assert minimum(function, PADDED.format(" left"), sf.padding_independent("mask"))["L"] == 2


def test_samples_may_be_padded_to_the_longest():
    signature = "x: f32[B,max(n),2]; n: lengths[B]; mask: mask(n, max(n)); B in 1..4"
    sf.check(attention, signature, props=[sf.padding_independent("mask")], **QUICK)
    dims = minimum(lambda x, mask: x.mean(1), signature, sf.padding_independent("mask"))
    assert (dims["min_n"], dims["max_n"]) == (1, 2)


@pytest.mark.parametrize(
    ("signature", "cause"),
    [
        (
            "x: f32[B,T]; n: lengths[B] in 1..L; let m: mask(n, L)",
            "no argument has the padded axis",
        ),
        ("x: f32[B,max(n)]; let n: lengths[B]; m: mask(n, L)", "not just L"),
        ("x: f32[B,L] probabilities; let n: lengths[B]; m: mask(n, L)", "tied"),
        ("let n: lengths[B]; let t: lengths[B]; m: mask(n, L); k: mask(t, L)", "a dim of its own"),
    ],
)
def test_padding_that_cannot_be_varied_is_no_pass(signature, cause):
    with pytest.raises((ValueError, RuntimeError), match=cause):
        sf.find(
            lambda x, other: x.float().mean(1),
            signature,
            props=[sf.padding_independent("m")],
            **QUICK,
        )


def test_an_output_that_cannot_be_read_is_no_pass():
    def function(x):
        return (x[:, None] * x.cumsum(0)).flatten(), x.sum()

    with pytest.raises(RuntimeError, match="could not be told apart"):
        sf.find(function, "x: f32[N]; N in 2..9", props=[sf.equivariant("N")], **QUICK)


def test_a_mask_that_is_none_tells_of_no_padding():
    def mean(x, mask):
        return x.mean(1) if mask is None else (x * mask).sum(1) / mask.sum(1)

    signature = "x: f32[B,L]; let n: lengths[B]; mask: optional[mask(n, L)]"
    sf.check(mean, signature, props=[sf.padding_independent("mask")], **QUICK)


def test_lengths_that_leave_no_padding_are_no_pass():
    with pytest.raises(RuntimeError, match="no sample had padding"):
        sf.find(
            lambda x, n: x,
            "x: f32[B,L]; n: lengths[B] in L..L",
            props=[sf.padding_independent("n")],
            **QUICK,
        )
    with pytest.raises(ValueError, match="no mask or lengths"):
        sf.find(lambda x, m: x, "x: f32[B,L]; m: bool[B,L]", props=[sf.padding_independent("m")])


PACKED = """x: f32[sum(n), D]; cu: offsets(n); longest: max(n);
    n: lengths[B] in 1..9; B in 1..6; D in 1..4"""


def packed_attention(x, cu, longest):
    assert longest == cu.diff().max()
    return torch.cat(
        [(part @ part.T / 16).softmax(1) @ part for part in x.split(cu.diff().tolist())]
    )


@pytest.mark.parametrize("check", [sf.batch_independent("B"), sf.equivariant("B")])
def test_packed_sequences_are_cut_with_their_offsets(check):
    sf.check(packed_attention, PACKED, props=[check], **QUICK)
    assert minimum(lambda x, cu, longest: x.cumsum(0), PACKED, check)["B"] == 2


def test_a_part_of_the_batch_meets_conditions_on_lengths():
    signature = "x: f32[sum(n)]; n: lengths[B] in 1..4; B in 2..4; where sum(n) % 2 == 0"
    sf.check(lambda x: x + len(x) % 2, signature, props=[sf.batch_independent("B")], **QUICK)


def messages(x, edges):
    return torch.zeros_like(x).index_add(0, edges[1], x[edges[0]])


@pytest.mark.parametrize(
    ("function", "signature"),
    [
        (lambda x: (x @ x.T, x.sum(0), x.T.flatten()), "x: f32[N,D]; N in 1..9; D in 1..5"),
        (lambda x, a: a @ x, "x: f32[N,D]; a: f32[N,N]; N in 1..9; D in 1..5"),
        (messages, "x: f32[N,D]; edges: i64[2,E] in 0..<N; N in 1..9; D in 1..5; E in 1..9"),
        (torch.nn.utils.rnn.pad_sequence, "xs: list[f32[~L], N]; N in 1..9; L in 1..5"),
        (lambda x, k: x[k], "x: f32[N]; k: int in 0..<N; N in 1..9"),
        (lambda x: (list(x), x * 2), "x: f32[N]; N in 1..9"),
        (torch.cat, "xs: list[f32[~L], N]; N in 1..30; L in 1..5"),
        (lambda xs: [x * 2 for x in xs], "xs: list[f32[~L], N]; N in 1..9; L in 1..5"),
    ],
)
def test_what_follows_a_permutation_passes(function, signature):
    sf.check(function, signature, props=[sf.equivariant("N")], **QUICK)


@pytest.mark.parametrize(
    ("function", "size"),
    [
        (lambda x: x.sort(0).values, 2),
        (lambda x: x[0], 2),
        (lambda x: x.cumsum(0), 2),
        (lambda x: x + x.roll(1, 0), 3),
    ],
)
def test_what_depends_on_the_order_fails(function, size):
    assert minimum(function, "x: f32[N,D]", sf.equivariant("N"))["N"] == size


def test_attention_with_an_optional_mask_and_grouped_heads_needs_no_wrapper():
    signature = """query: f32[B,G*H,L,D]; key: f32[B,H,S,D]; value: f32[B,H,S,D];
        *; attn_mask: optional[bool[B|1,1,L,S]]; enable_gqa: True;
        B in 1..4; G in 1..3; H in 1..3; L in 1..9; S in 1..9; D in 1..8"""
    checks = [sf.batch_independent("B"), sf.equivariant("S"), sf.layout_independent()]
    sf.check(F.scaled_dot_product_attention, signature, props=checks, **QUICK)
