import json
import pickle
import traceback
from datetime import timedelta
from pathlib import Path

import numpy
import pytest
import torch
from torch.distributions import Normal

import shapefuzz as sf


def total(x):
    return x.sum(1)


def slow_total(x):
    return sum(x[:, column].double() for column in range(x.shape[1]))


def total_without_tail(x):
    length = x.shape[1]
    return x[:, : length - 1].sum(1) if length > 32 and length % 32 == 1 else x.sum(1)


def only_finding(*arguments, **options):
    (finding,) = sf.find(*arguments, explain_time=0, **options).findings
    return finding


def test_a_correct_function_passes_with_a_relative_tolerance_alone():
    result = sf.find(total, "x: f32[B,L]", ref=slow_total, rtol=1e-4, cases=500)
    assert (result.status, result.cases) == ("pass", 500)


def test_both_tolerances_replace_the_allowance():
    assert sf.find(total, "x: f32[B,L]", ref=slow_total, rtol=0, atol=0, explain_time=0).findings


def test_a_tail_fault_shrinks_to_its_first_size():
    finding = only_finding(total_without_tail, "x: f32[B,L]", ref=total, cases=2000)
    assert (finding.kind, finding.dims["B"], finding.dims["L"]) == ("mismatch", 1, 33)


@pytest.mark.filterwarnings("ignore:Using torch.cross")
def test_the_batch_check_finds_cross():
    signature = "a: f32[B,3]; b: f32[B,3]"
    assert only_finding(torch.cross, signature, props=[sf.batch_independent("B")]).dims["B"] == 3


@pytest.mark.parametrize(
    ("function", "signature", "check"),
    [
        (lambda x: x.as_strided((x.numel(),), (1,)), "x: f32[H,W]", sf.layout_independent()),
        (lambda x: x.exp() / x.exp().sum(), "x: f32[C] in -200..200", sf.close_to_float64()),
        (lambda x: x * x.detach(), "x: f32[N] grad", sf.gradients_match()),
        (lambda x: x.mul_(2), "x: f32[N]", sf.inputs_unchanged()),
        (lambda x: x.square().sum().sqrt(), "x: f32[N] grad", sf.finite()),
        (lambda x: torch.dropout(x, 0.5, True), "x: f32[N]", sf.repeatable()),
        (lambda x: x.squeeze(), "x: f32[B,C]", sf.returns("f32[B,C]")),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_each_check_finds_its_fault_and_passes_tanh(function, signature, check):
    assert only_finding(function, signature, props=[check]).cause.startswith(check.name)
    sf.check(torch.tanh, signature, props=[check], cases=200)


def test_arguments_have_their_types_and_strides():
    def takes_all(samples, ids, k, scale, keep):
        assert [type(value) for value in (samples, k, scale, keep)] == [list, int, float, bool]
        assert all(sample.requires_grad and sample.is_leaf for sample in samples)
        assert ids.dtype == torch.uint8
        assert ids.is_contiguous(), "strided"

    signature = "samples: list[bf16[~L], N] grad; ids: u8[N,M]; k: int; scale: float; keep: bool"
    assert only_finding(takes_all, signature).message.startswith("strided")


def test_empty_tensors_arrive():
    assert only_finding(torch.max, "x: f32[B,L]; L in 0..4").dims["L"] == 0


def test_a_seed_repeats_whatever_the_jobs():
    found = [
        only_finding(total_without_tail, "x: f32[B,L]", ref=total, seed=3, jobs=jobs)
        for jobs in (1, 2)
    ]
    assert found[0] == found[1]


def test_assume_discards_even_through_a_handler():
    def only_short(x):
        try:
            sf.assume(len(x) < 5)
        except Exception:
            pytest.fail("the handler caught it")
        assert len(x) < 5

    result = sf.find(only_short, "x: f32[L]")
    assert result.status == "pass"
    assert result.discarded > 0
    with pytest.raises(RuntimeError, match="no case was accepted"):
        sf.find(lambda x: sf.assume(False), "x: f32[L]")


def test_two_asserts_are_two_findings_whatever_they_print():
    def two_faults(x):
        assert len(x) != 3, f"three: {x}"
        assert len(x) < 8, f"long: {x}"

    findings = sf.find(two_faults, "x: f32[L]", explain_time=0).findings
    assert sorted(one.dims["L"] for one in findings) == [3, 8]


def stacks(samples):
    return torch.stack(samples)


def test_a_failure_ends_in_the_users_line_and_is_saved():
    with pytest.raises(sf.Failure, match="stack expects") as caught:
        sf.check(stacks, "samples: list[f32[~L], N]", explain_time=0)
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.name, last.line) == ("stacks", "return torch.stack(samples)")
    (finding,) = pickle.loads(pickle.dumps(caught.value)).findings
    assert json.loads(Path(finding.file).read_text())["case"] == finding.case


def test_a_custom_generator_shrinks_its_structure():
    def tree(source):
        parents = source.list("joints", 1, 64, lambda joint: joint.earlier("parent"))
        return parents, source.tensor("offsets", torch.float32, (len(parents), 3))

    def shallow(parents, offsets):
        assert offsets.shape == (len(parents), 3)
        assert all(parent <= 0 or parents[parent] <= 0 for parent in parents)

    assert "[-1, 0, 1, 2]" in only_finding(shallow, tree).report


def test_a_generator_takes_a_reference_and_its_own_errors_are_not_findings():
    def matrix(source):
        return source.tensor("x", "f32", (source.dim("B"), source.dim("L")))

    assert only_finding(total_without_tail, matrix, ref=total, cases=2000).dims["L"] == 33
    with pytest.raises(RuntimeError, match=r"the generator threw: .*cannot draw from"):
        sf.find(print, lambda source: source.integer("k", 3, 1))


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ((total, "x: f33[B]"), {}, ValueError, r"f32[^^]*\^"),
        ((total, "x: f32[B]; y: f32[B]"), {}, TypeError, r"total\(x\) cannot take .*\(x, y\)"),
        ((total,), {}, TypeError, "needs a signature"),
        ((total, "x: f32[B]"), {"case": 3}, TypeError, "did you mean cases"),
        ((total, "x: f32[B]"), {"cases": 0}, ValueError, "at least 1"),
        ((total, "x: f32[B]"), {"time": "soon"}, ValueError, "time"),
        ((total, "x: f32[B]"), {"explain_time": -1}, ValueError, "not negative"),
        ((total, "x: f32[B]"), {"explain_time": float("nan")}, ValueError, "got nan"),
        ((total, "x: f32[B]"), {"timeout": None}, TypeError, "timeout must be seconds"),
        ((total, "x: f32[B]"), {"fail_fast": "no"}, ValueError, "fail_fast must be"),
        ((total, "x: f32[B]"), {"checks": []}, TypeError, "props"),
        ((total, "x: f32[B,_,_]"), {}, ValueError, "a name of its own"),
        ((total, "x: f32[B,None]"), {}, ValueError, "a name of its own"),
        ((total, "x: f32[B]"), {"props": [sf.finite]}, TypeError, "with the brackets"),
        ((total, "x: f32[B]"), {"rtol": 0.1}, TypeError, "go with ref"),
        ((total, "x: f32[B]"), {"props": [sf.batch_independent("N")]}, ValueError, 'no dim "N"'),
        ((total, "x: f32[B]"), {"corpus": "nowhere"}, ValueError, "no folder nowhere"),
    ],
)
def test_bad_usage_names_its_cause(arguments, options, error, message):
    with pytest.raises(error, match=message):
        sf.find(*arguments, **options)


@pytest.mark.parametrize("zero", [0, "0s", timedelta()], ids=repr)
def test_a_time_of_zero_is_for_explaining_alone(zero):
    (finding,) = sf.find(lambda x: len(x) < 5, "x: f32[L]", explain_time=zero).findings
    assert "rule" not in finding.report
    with pytest.raises(ValueError, match="timeout must be more than 0"):
        sf.find(total, "x: f32[B,L]", timeout=zero)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_says_so():
    with pytest.raises(RuntimeError, match="no GPU"):
        sf.find(total, "x: f32[B,L]", device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_works_after_this_process_has_used_it():
    torch.ones(1, device="cuda")
    sf.check(total, "x: f32[B,L]", props=[sf.device_independent()], device="cuda", cases=100)
    signature = "x: f32[L]; index: i64[1] in 0..L"
    finding = only_finding(lambda x, index: x[index], signature, device="cuda", fail_fast=True)
    assert finding.dims["L"] == 1


@pytest.mark.parametrize(
    ("function", "ref", "words"),
    [
        (lambda x: {"a": x}, lambda x: {"b": x}, "got {'a': tensor}, want {'b': tensor}"),
        (lambda x: ["a"], lambda x: ["a"], "no tensor or number"),
        (lambda x: (Normal(x, 1),), lambda x: (Normal(x + 1, 1),), "got 0, want 1"),
    ],
)
def test_a_comparison_never_passes_by_seeing_nothing(function, ref, words):
    assert words in only_finding(function, "x: f32[N]", ref=ref).message


def test_a_module_follows_its_checks_to_float64():
    mlp = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Dropout(), torch.nn.Linear(4, 2))
    props = [sf.close_to_float64(), sf.gradients_match(), sf.batch_independent("B")]
    with pytest.warns(UserWarning, match="eval"):
        sf.find(mlp, "x: f32[B,3] grad", props=props, cases=1, explain_time=0)
    sf.check(mlp.eval(), "x: f32[B,3] grad", props=props, cases=100)


def test_swapped_names_and_unchecked_results_are_refused():
    with pytest.raises(TypeError, match="another order"):
        sf.find(lambda b, a: a, "a: f32[N]; b: f32[N]")
    with pytest.raises(sf.Failure, match="nothing checks"):
        sf.given("x: f32[N]", explain_time=0)(lambda x: False)()


@pytest.mark.parametrize(
    "verdict", [bool, torch.tensor, numpy.bool_, lambda ok: (ok, "why"), lambda ok: {"ok": ok}]
)
def test_a_predicate_fails_by_returning_false(verdict):
    assert only_finding(lambda x: verdict(len(x) < 5), "x: f32[L]").dims["L"] == 5
    assert only_finding(lambda n: verdict(n < 5), lambda source: source.dim("n")).dims["n"] == 5


def test_false_is_a_plain_value_beside_a_tensor_or_a_ref():
    sf.check(lambda x: (x, False), "x: f32[L]", cases=50)
    sf.check(lambda x: len(x) < 5, "x: f32[L]", ref=lambda x: len(x) <= 4, cases=50)


def test_an_exception_without_a_message_is_known_by_its_line():
    def bare(x):
        raise AssertionError

    assert only_finding(bare, "x: f32[L]").message == "raise AssertionError"


def test_a_report_shows_the_stride_of_an_axis_of_size_one():
    def trusts_the_stride(x):
        return not x.is_contiguous() or x.stride(1) == 2

    finding = only_finding(trusts_the_stride, "x: f32[2,1,2]")
    assert ", strides [2," in finding.report
