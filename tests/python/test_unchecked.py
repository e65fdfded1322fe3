"""A search in which nothing was checked, or a failure went unseen, is not green."""

import asyncio
import itertools
import json
import math
import threading
import time
import unittest
from pathlib import Path

import pytest
import torch
import torch._dynamo

import shapefuzz as sf


def find(function, inputs, **options):
    return sf.find(function, inputs, **{"cases": 200, "explain_time": 0, **options})


def only_at_four(x):
    sf.assume(len(x) == 4)
    return x - x.mean(0)


def only_contiguous(x):
    sf.assume(x.is_contiguous() and x.storage_offset() == 0 and x.stride() == (1,))
    return x


def nan(x):
    return x * math.nan


@pytest.mark.parametrize(
    ("function", "signature", "options", "cause"),
    [
        (
            only_at_four,
            "x: f32[B,D]; B in 1..4",
            {"props": [sf.finite(), sf.batch_independent("B")]},
            "batch_independent compared nothing .* every smaller batch was discarded",
        ),
        (nan, "x: f32[N]", {"ref": nan}, "matches compared nothing .* only NaN"),
        (nan, lambda source: source.tensor("x", "f32", [3]), {"ref": nan}, "only NaN"),
        (nan, "x: f32[N]", {"props": [sf.repeatable()]}, "repeatable compared nothing .* NaN"),
        (lambda x: (nan(x), len(x)), "x: f32[N]", {"props": [sf.repeatable()]}, "only NaN"),
        (
            lambda x: x.float().exp().to(x.dtype),
            "x: f32[N]",
            {"props": [sf.close_to_float64()]},
            "computes in float32 for float64 arguments too",
        ),
        (nan, "x: f32[N] grad", {"props": [sf.gradients_match()]}, "no finite slope"),
        (lambda x: x[:0], "x: f32[N]", {"props": [sf.finite()]}, "the result is empty"),
        (only_contiguous, "x: f32[N]", {"props": [sf.layout_independent()]}, "was contiguous"),
        (lambda x: sf.assume(len(x) == 7), "x: f32[N]", {"cases": 2000}, "nearly all cases were"),
        (lambda x: x != x, "x: f32[N]", {}, r"Return mask\.all\(\)"),
        (lambda x: (x > 0).numpy(), "x: f32[N]", {}, r"Return mask\.all\(\)"),
    ],
)
def test_a_search_that_checked_nothing_says_why(function, signature, options, cause):
    with pytest.raises(RuntimeError, match=cause):
        find(function, signature, **options)


def test_each_of_two_checks_of_one_name_has_its_own_count():
    checks = [sf.batch_independent(dim) for dim in "BBT"]
    result = find(
        torch.relu, "x: f32[B,T]; B in 1..2; T in 1..2", props=[*checks, sf.close_to_float64()]
    )
    assert result.status == "pass"


def test_a_result_that_is_nan_in_part_is_checked():
    assert find(torch.log, "x: f32[N]", ref=torch.log).status == "pass"


def test_a_function_that_keeps_state_is_not_excused_by_its_moves():
    calls = itertools.count()
    result = find(
        lambda x: x - x.mean(0) + next(calls), "x: f32[B,D]", props=[sf.batch_independent("B")]
    )
    assert [finding.cause for finding in result.findings] == ["batch_independent"]


def in_a_thread(_x):
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()


def in_a_thread_that_is_not_joined(_x):
    threading.Timer(0.001, lambda: 1 / 0).start()


async def in_a_coroutine(_x):
    await asyncio.sleep(0)
    return 1 / 0


def in_a_generator(x):
    yield x
    yield 1 / 0


async def in_an_asynchronous_generator(x):
    yield x
    yield 1 / 0


@pytest.mark.parametrize(
    "body",
    [
        in_a_thread,
        in_a_thread_that_is_not_joined,
        in_a_coroutine,
        in_a_generator,
        in_an_asynchronous_generator,
    ],
)
@pytest.mark.parametrize("isolate", [True, False])
def test_an_exception_that_does_not_reach_the_caller_is_found(body, isolate):
    hook = threading.excepthook
    (finding,) = find(body, "x: f32[2]", cases=5, isolate=isolate).findings
    assert finding.cause == "ZeroDivisionError"
    assert threading.excepthook is hook


def test_a_failing_subtest_is_found():
    class Case(unittest.TestCase):
        def test_lengths(self):
            def body(x):
                with self.subTest():
                    self.assertLess(len(x), 3)  # noqa: PT009

            sf.check(body, "x: f32[N]", explain_time=0)

    ((_, report),) = Case("test_lengths").run().failures
    assert "3 not less than 3" in report


def test_a_failing_subtest_of_pytest_is_found(request):
    try:
        subtests = request.getfixturevalue("subtests")
    except pytest.FixtureLookupError:
        pytest.skip("this pytest has no subtests")

    def body(x):
        with subtests.test("short"):
            assert len(x) < 3

    (finding,) = find(body, "x: f32[N]").findings
    assert (finding.cause, finding.dims["N"]) == ("AssertionError", 3)


@pytest.mark.parametrize(
    "forward",
    [lambda ids, mask=None, labels=None: None, lambda ids, mask=None, *, labels=None: None],
)
def test_a_name_does_not_go_to_another_parameter(forward):
    with pytest.raises(TypeError, match="labels would go to mask, and not to labels"):
        find(forward, "ids: i64[B,L]; labels: i64[B,L]")


def test_a_compiled_function_that_is_no_longer_compiled_does_not_pass():
    def doubled(x):
        return x * 2

    compiled = torch.compile(doubled, backend="eager", dynamic=False)
    with pytest.raises(RuntimeError, match="reached its limit on recompiles"):
        find(compiled, "x: f32[N] contiguous", ref=doubled)
    assert find(compiled, "x: f32[3] contiguous", ref=doubled).status == "pass"


@pytest.mark.parametrize("sizes", [[5], range(2, 5000)], ids=["elsewhere", "in_the_kept_case"])
def test_a_known_mismatch_does_not_hide_a_nan(tmp_path, sizes):
    def search(makes_nan, **options):
        def off_by_one(x):
            return x + (math.nan if makes_nan and len(x) in sizes else len(x) > 1)

        return find(off_by_one, "x: f32[N]", ref=lambda x: x, props=[sf.finite()], **options)

    (finding,) = search(False, out=tmp_path / "found").findings
    kept = {**json.loads(Path(finding.file).read_text()), "expect": "fail", "when": "N > 1"}
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "kept.json").write_text(json.dumps(kept))
    assert search(False, corpus=tmp_path / "corpus").status == "known"
    (new,) = search(True, corpus=tmp_path / "corpus").findings
    assert "also finite: got nan" in new.message


def test_a_search_that_had_time_only_for_a_discarded_case_asks_for_more():
    def slow(_x):
        time.sleep(0.3)
        sf.assume(False)

    with pytest.raises(RuntimeError, match="too few cases ran in the time given"):
        sf.check(slow, "x: f32[N]", time=0.1, jobs=1)
