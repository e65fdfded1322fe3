import inspect
import keyword
import sys
import time

import pytest
import torch

import shapefuzz as sf


def line_of(function, offset):
    return f"test_explain.py:{inspect.getsourcelines(function)[1] + offset}"


def finding_of(*arguments, **options):
    return sf.find(*arguments, **{"fail_fast": True, **options}).findings[0]


def errors(prediction, target):
    difference = prediction - target
    return difference.square().mean(-1)


def test_a_broadcast_gets_a_rule_a_line_and_a_pass():
    signature = "prediction: f32[B,1]; target: f32[B]"
    finding = finding_of(errors, signature, props=[sf.batch_independent("B")])
    assert finding.rule == "B > 1"
    assert finding.op.startswith("sub [2,1] x [2] -> [2,2]: both sides were broadcast")
    assert finding.op.endswith(line_of(errors, 1))
    assert "with B=1" in finding.report


def test_explaining_can_be_switched_off():
    finding = finding_of(torch.stack, "samples: list[f32[~L], N]", explain_time=0)
    assert (finding.rule, finding.op) == (None, None)


def length(x):
    squares = x.square().sum()
    return squares.sqrt()


def scaled(x):
    most = x.abs().max().item()
    return x * most


@pytest.mark.parametrize(
    ("function", "signature", "props", "words", "offset"),
    [
        (errors, "a: f32[M]; b: f32[N]", [], "sub [2] x [3]: raised", 1),
        (
            length,
            "x: f32[N] grad",
            [sf.finite()],
            "the gradient of square [1]: made a NaN",
            1,
        ),
        (scaled, "x: f32[N] grad", [sf.gradients_match()], "item []: cut the gradient", 1),
    ],
)
def test_operators_come_with_the_users_line(function, signature, props, words, offset):
    op = finding_of(function, signature, props=props).op
    assert op.startswith(words)
    assert op.endswith(line_of(function, offset))


def test_a_reproducer_builds_the_very_inputs():
    seen = []

    def picky(x, lambda_, samples, k):
        seen.append((x, lambda_, samples, k))
        assert x.is_contiguous() or not x.isnan().any() or x.numel() < 40 or len(samples) < 2

    signature = "x: f16[H,W] in any grad; lambda: float; samples: list[i64[~L], N]; k: int in 3..4"
    repro = finding_of(picky, signature, isolate=False, explain_time=0, cases=5000).repro
    built = {}
    exec(repro, built)
    x, scale, samples, k = seen[-1]
    assert "shapefuzz" not in repro
    assert (built["x"].stride(), built["x"].storage_offset()) == (x.stride(), x.storage_offset())
    assert built["x"].is_leaf
    assert built["x"].requires_grad
    made = [built[name] for name in ("x", "lambda_", "samples", "k")]
    torch.testing.assert_close(made, [x, scale, samples, k], rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize(
    "message", ["coding: utf-7 +AAo-raise SystemExit(7)", "bad\nencoding=no-such", "a\rraise"]
)
def test_an_errors_text_stays_text_in_a_reproducer(message):
    def raises(x):
        raise ValueError(message)

    built = {}
    # As bytes, which is when Python looks for a coding line.
    exec(finding_of(raises, "x: f32[3]", explain_time=0).repro.encode(), built)
    assert built["x"].shape == (3,)


def test_an_argument_of_a_reproducer_may_have_any_name():
    names = [*keyword.kwlist, "print", "torch"]
    usable = [name for name in names if name not in ("and", "or", "not", "in")]
    signature = "; ".join(f"{name}: f32[1]" for name in usable)
    built = {}
    exec(finding_of(lambda *_: False, signature, explain_time=0).repro, built)
    assert all(built[f"{name}_"].shape == (1,) for name in usable)


def test_a_network_that_needs_a_large_image_does_not_fail_at_every_size():
    pools = torch.nn.Sequential(*[torch.nn.MaxPool2d(2)] * 5)
    finding = finding_of(pools, "x: f32[1,3,H,W]")
    assert "every size" not in finding.report
    assert "with H=32, W=32" in finding.report
    if finding.rule is not None:
        sides = (1, 31, 32, 64)
        fails = [eval(finding.rule, {"H": h, "W": w}) for h in sides for w in sides]
        assert fails == [min(h, w) < 32 for h in sides for w in sides]


def test_the_command_line_explains_offers_and_reproduces(pytester):
    pytester.makepyfile(
        mine="""
        import shapefuzz as sf

        @sf.given("x: f32[L]")
        def short(x):
            assert len(x) < 7
        """
    )
    pytester.makefile(
        ".json", typed='{"format": 1, "property": "mine/short/holds", "case": {"L": 9}}'
    )

    def shapefuzz(*words):
        return pytester.run(sys.executable, "-m", "shapefuzz", "mine.py", *words).stdout.str()

    assert "fails when L > 6 (right on 500 of 500 fresh cases)" in shapefuzz(
        "explain", "typed.json"
    )
    assert "--when 'L > 6'" in shapefuzz("corpus", "add", "typed.json")
    built = {}
    exec(shapefuzz("repro", "typed.json"), built)
    assert built["x"].shape == (9,)


def rows_of(finding):
    return finding.calls_to_explain, finding.report.partition("  shrunk ")[0]


def test_the_explanation_is_the_same_however_long_a_call_takes():
    delay = 0

    def tail(x):
        time.sleep(delay)
        assert len(x) <= 32 or len(x) % 32 != 1

    quick = sf.find(tail, "x: f32[L]", fail_fast=True).findings[0]
    delay = 0.002
    slow = sf.find(tail, "x: f32[L]", fail_fast=True, jobs=2).findings[0]
    assert quick.rule == "L % 32 == 1 and L > 32"
    assert rows_of(slow) == rows_of(quick)


def test_a_stated_time_caps_the_explanation():
    finding = finding_of(lambda x: len(x) < 5, "x: f32[L]", explain_time=1e-9)
    assert (finding.rule, finding.calls_to_explain) == (None, 0)
    assert "a longer time to explain" in finding.report


def test_a_search_of_few_cases_is_explained_in_few_calls():
    finding = sf.find(lambda x: len(x) < 2, "x: f32[B]", cases=20).findings[0]
    assert finding.rule == "B > 1"
    assert finding.calls_to_explain <= 200


def test_a_function_that_does_much_is_explained_in_few_calls():
    weights = torch.zeros(1, dtype=torch.uint8).expand(1 << 15, 1 << 15)

    def heavy(x):
        assert len(x) < 2 or weights.t() is None

    finding = sf.find(heavy, "x: f32[B]", fail_fast=True).findings[0]
    assert finding.rule == "B > 1"
    assert finding.calls_to_explain <= 48


@pytest.mark.parametrize(
    ("function", "signature", "rule"),
    [
        (lambda x: x.view(-1), "x: f32[H,W]", "not contiguous and H > 1 and W > 1"),
        (
            lambda x: x.view(-1),
            "x: f32[B,C,H,W]",
            "not contiguous and (B > 1) + (C > 1) + (H > 1) + (W > 1) > 1",
        ),
        (
            lambda x: x.view(len(x), -1),
            "x: f32[B,C,H,W]",
            "not contiguous and (C > 1) + (H > 1) + (W > 1) > 1",
        ),
    ],
)
def test_a_fault_of_layout_gets_a_rule(function, signature, rule):
    finding = sf.find(function, signature, fail_fast=True).findings[0]
    assert finding.rule == rule
    assert "for some layouts" in finding.report


def test_a_broadcast_that_passing_cases_have_is_not_blamed():
    def distances(a, b):
        gaps = a[:, None] - b
        return gaps.abs()[:, :4].sum(1)

    def reference(a, b):
        return torch.cdist(a[:, None], b[:, None], p=1).sum(1)

    signature = "a: f32[M]; b: f32[N]; M in 2..64"
    finding = sf.find(distances, signature, ref=reference, fail_fast=True).findings[0]
    assert (finding.rule, finding.op) == ("N > 4", None)


def test_a_nan_that_passing_cases_have_is_not_blamed():
    def shares(x):
        guarded = (x / x.sum()).nan_to_num(0, 0, 0)
        return guarded.sum() + x[:-2].mean() if len(x) == 2 else guarded

    finding = sf.find(shares, "x: f32[N]", props=[sf.finite()], fail_fast=True).findings[0]
    assert finding.rule == "N == 2"
    assert finding.op.startswith("mean [0]")
    assert "div" not in finding.op
