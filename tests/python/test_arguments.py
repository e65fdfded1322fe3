"""Arguments as a tree: keywords, optionals, choices, containers, lengths and structured values."""

import pytest
import torch

import shapefuzz as sf

QUICK = {"cases": 150, "explain_time": 0}


def seen(signature, cases=150):
    calls = []
    sf.find(
        lambda *args, **kwargs: calls.append((args, kwargs)), signature, cases=cases, isolate=False
    )
    return calls


def first(function, signature, **options):
    return sf.find(function, signature, fail_fast=True, **{"explain_time": 0, **options}).findings[
        0
    ]


def variables_of(finding):
    variables = {}
    exec(finding.repro, variables)
    return variables


def test_arguments_after_a_star_go_by_keyword():
    calls = seen('x: f32[B]; *; causal: bool; mode: "a"|"b c"|None; p: 0.5; dim: -1; let k: int')
    assert {(len(args), tuple(kwargs)) for args, kwargs in calls} == {
        (1, ("causal", "mode", "p", "dim"))
    }
    assert {kwargs["mode"] for _, kwargs in calls} == {"a", "b c", None}
    assert {(kwargs["p"], kwargs["dim"]) for _, kwargs in calls} == {(0.5, -1)}


def test_a_keyword_that_the_function_lacks_is_named():
    with pytest.raises(TypeError, match="casual"):
        sf.find(lambda x, causal=False: x, "x: f32[B]; *; casual: bool")


def test_every_integer_option_is_drawn_and_may_be_a_size():
    calls = seen("block: 16|1024|32; x: f32[block, D]; D in 2|7; where block * D != 7168")
    assert {(block, *x.shape) for (block, x), _ in calls} == {
        (16, 16, 2),
        (16, 16, 7),
        (32, 32, 2),
        (32, 32, 7),
        (1024, 1024, 2),
    }


def test_an_optional_and_a_broadcast_axis_take_both_forms():
    calls = seen("x: f32[B,L]; bias: optional[f32[B|1,L]] in 2..3; B in 2..4")
    assert {None if b is None else (len(b) == len(x), len(b) == 1) for (x, b), _ in calls} == {
        None,
        (True, False),
        (False, True),
    }
    assert all(bias.min() >= 2 for (_, bias), _ in calls if bias is not None)


def test_containers_nest():
    signature = """
        batch: {ids: i64[B,L] in 0..<100, "a key": (f32[B], int in 1..3), maps: [f32[L], f32[2*L]]};
        samples: list[{ids: i64[~S], label: 7|9, weight: optional[float in 0..1], tag: "a"|"b"}, B]
    """
    calls = seen(signature)
    for (batch, samples), _ in calls:
        B, L = batch["ids"].shape
        assert type(batch["a key"]) is tuple
        assert batch["a key"][1] in (1, 2, 3)
        assert [len(one) for one in batch["maps"]] == [L, 2 * L]
        assert len(samples) == B
    every = [one for (_, samples), _ in calls for one in samples]
    assert {(one["label"], one["tag"]) for one in every} == {(7, "a"), (7, "b"), (9, "a"), (9, "b")}
    assert {type(one["weight"]) for one in every} == {float, type(None)}
    assert any(len({len(one["ids"]) for one in samples}) > 1 for (_, samples), _ in calls)


def test_masks_and_offsets_agree_with_their_lengths():
    signature = """n: lengths[B] in 0..L; m: mask(n, L); left: mask(n, L) left inverted as f32;
        cu: offsets(n); x: f32[sum(n), 2]; longest: max(n); y: f32[max(n)]"""
    calls = seen(signature)
    for (n, m, left, cu, x, longest, y), _ in calls:
        assert torch.equal(m, torch.arange(m.shape[1]) < n[:, None])
        assert torch.equal(left, (~m).flip(1).float())
        assert cu.dtype == torch.int32
        assert cu.tolist() == [0, *n.cumsum(0).tolist()]
        assert (len(x), longest, len(y)) == (n.sum(), n.max(), n.max())
    assert any(len(set(args[0].tolist())) > 2 for args, _ in calls)


def test_lengths_are_left_out_for_a_function_that_takes_only_the_mask():
    def masked(x, mask, **others):
        assert not others
        assert mask.shape == x.shape

    sf.check(masked, "x: f32[B,L]; n: lengths[B]; mask: mask(n, L)", **QUICK)
    sf.check(masked, "*; x: f32[B,L]; n: lengths[B]; mask: mask(n, L)", **QUICK)


def test_lengths_never_take_the_place_of_a_mask():
    signature = "x: f32[B,L]; n: lengths[B]; m: mask(n, L)"
    with pytest.raises(TypeError, match="let n"):
        sf.find(lambda x, mask=None, causal=False: None, signature)
    with pytest.raises(TypeError, match="too many"):
        sf.find(lambda x, n: None, signature)


def test_options_that_are_no_words_have_dims_of_their_own():
    assert first(lambda op: op == "+", 'op: "+"|"-"').dims["op_is_option_1"] == 1


@sf.given("x: f32[B,L]; n: lengths[B]; *; mask: mask(n, L); how: 'sum'|'mean'", **QUICK)
def test_given_binds_keywords_too(how, mask, x):
    assert getattr(x * mask, how)(1).shape == x.shape[:1]


def test_structured_values_have_their_structure():
    signature = """p: f32[B,C] probabilities; s: i64[B,C] sorted; u: f32[B,C] unit;
        r: f64[B,3,3] rotation; t: f32[2,2] rotation; a: f32[C,C] spd; C in 1..40"""
    for (p, s, u, r, t, a), _ in seen(signature):
        assert p.min() >= 0
        for one in (p.sum(1), u.norm(dim=1), r.det(), t.det()):
            torch.testing.assert_close(one, torch.ones_like(one))
        torch.testing.assert_close(r @ r.mT, torch.eye(3, dtype=r.dtype).expand_as(r))
        assert torch.equal(s, s.sort().values)
        assert torch.equal(a, a.T)
        torch.linalg.cholesky(a)


def test_checks_keep_the_structure_of_what_they_vary():
    def entropy_and_factor(p, a):
        assert ((p.sum(-1) - 1).abs() < 1e-5).all()
        return torch.special.entr(p).sum(-1), torch.linalg.cholesky(a)

    sf.check(
        entropy_and_factor,
        "p: f32[B,C] probabilities; a: f32[C,C] spd; C in 1..12",
        props=[sf.close_to_float64()],
        **QUICK,
    )
    sf.check(
        torch.linalg.cholesky,
        "a: f32[N,N] spd grad; N in 1..6",
        props=[sf.gradients_match()],
        **QUICK,
    )


def test_complex_tensors_have_layouts_gradients_and_types():
    checks = [
        sf.layout_independent(),
        sf.close_to_float64(),
        sf.gradients_match(),
        sf.returns("c64[B,L]"),
    ]
    sf.check(torch.fft.fft, "x: c64[B,L] grad; L in 1..16", props=checks, **QUICK)
    assert (
        "got dtype f32, want c64"
        in first(torch.abs, "x: c64[B]", props=[sf.returns("c64[B]")]).message
    )
    finding = first(lambda x: x * x, "x: c128[B]", ref=lambda x: x * x.conj())
    assert "c128[B=1]" in finding.report
    assert variables_of(finding)["x"].imag.item() != 0
    assert first(lambda x: x, "x: c64[B]", ref=torch.view_as_real)


@pytest.mark.parametrize(
    ("name", "dtype"), [("f8e4m3", torch.float8_e4m3fn), ("f8e5m2", torch.float8_e5m2)]
)
def test_float8_reaches_its_limit_and_earns_no_tolerance(name, dtype):
    most = torch.finfo(dtype).max
    finding = first(lambda x: bool((x.float() < most).all()), f"x: {name}[B] in -inf..inf")
    x = variables_of(finding)["x"]
    assert (x.dtype, x.float().item()) == (dtype, most)
    assert first(lambda x: x.float() * 1.001, f"x: {name}[B]", ref=lambda x: x.float())
    assert "want dtype" in first(lambda x: x.float(), f"x: {name}[B]", ref=lambda x: x).message


def test_a_finding_in_a_tree_has_a_minimum_a_rule_and_a_reproducer():
    def faulty(batch, samples, *, mode, mask):
        assert not (mode == "sum" and mask is None and len(samples) > 1)

    signature = """batch: {ids: i64[B], state: (f32[B], 2)}; samples: list[{x: f32[~L], y: int}, N];
        *; mode: "mean"|"sum"; mask: optional[bool[B]]"""
    finding = first(faulty, signature, explain_time=20)
    assert (finding.dims["N"], finding.dims["has_mask"], finding.dims["mode_is_sum"]) == (2, 0, 1)
    assert all(
        term in finding.report.split("fails when")[1] for term in ("N > 1", "has_mask", "mode_is_")
    )
    made = variables_of(finding)
    assert made["batch"]["state"][1] == 2
    assert type(made["batch"]["state"]) is tuple
    with pytest.raises(AssertionError):
        faulty(made["batch"], made["samples"], mode=made["mode"], mask=made["mask"])


def test_checks_reach_into_containers():
    def shifted(batch, samples):
        batch["state"][1].add_(1)
        return torch.stack([one["x"].detach() * one["k"] + one["x"] for one in samples])

    signature = (
        "batch: {state: (f32[B], f32[B])}; samples: list[{k: int in 1..2, x: f32[2] grad}, B]"
    )
    assert "batch['state'].1" in first(shifted, signature, props=[sf.inputs_unchanged()]).message
    assert "samples[0]['x']" in first(shifted, signature, props=[sf.gradients_match()]).message
    sf.check(shifted, signature, props=[sf.batch_independent("B")], **QUICK)


def test_a_model_of_tokens_is_compared_with_its_weights_in_float64():
    class Model(torch.nn.Module):
        def __init__(self, shift):
            super().__init__()
            torch.manual_seed(0)
            self.embed = torch.nn.Embedding(50, 16)
            self.layer = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)
            self.shift = shift

        def forward(self, ids):
            return self.layer(self.embed(ids) + self.shift - self.shift)

    signature, checks = "ids: i64[B,L] in 0..<50; B in 1..4; L in 1..40", [sf.close_to_float64()]
    sf.check(Model(0).eval(), signature, props=checks, **QUICK)
    assert "_weights" not in first(Model(1e6).eval(), signature, props=checks).report


@pytest.mark.parametrize(
    ("signature", "cause"),
    [
        ("m: mask(n, L)", 'no lengths "n"'),
        ("x: f32[B]; y: f32[sum(x)]", 'no lengths "x"'),
        ("n: lengths[B] in -1..4", "cannot be negative"),
        ("n: lengths[B]; k: int in 1..min(n)", "can depend on lengths"),
        ("x: f32[B]|None", "optional"),
        ("mode: str", "list the strings"),
        ('mode: "mean', "closing quote"),
        ("x: list[list[f32[B]]]", "cannot hold a list"),
        ("x: {a: f32[B], a: f32[B]}", "already"),
        ("x: " + "(" * 40, "nested over"),
        ("r: f32[B,4,4] rotation", r"\[3,3\]"),
        ("p: i64[B] probabilities", "f32"),
        ("a_b: list[f32[]]; a: {b: list[f32[]]}", "names two lists"),
        ("x: f32[B] left", "is for a mask"),
        ("x: f32[B|3]", r"C in 3\|4"),
        ("x: [B, C]", "after its dtype"),
    ],
)
def test_a_wrong_signature_names_its_cause(signature, cause):
    with pytest.raises(ValueError, match=cause):
        sf.find(lambda *args: None, signature)
