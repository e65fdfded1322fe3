"""What pytest says about the cases in shapefuzz-corpus."""

import json

import pytest

TEST = """
import shapefuzz as sf

@sf.given("x: f32[L]", cases=100, explain_time=0)
def {name}(x):
    assert len(x) < {limit}

def test_other():
    pass
"""


def write_test(pytester, file="test_mine", name="test_short", limit=10**6):
    pytester.makepyfile(**{file: TEST.format(name=name, limit=limit)})


def keep(pytester, test="test_mine/test_short", **fields):
    case = {"format": 1, "property": f"{test}/holds", "case": {"L": 7}, **fields}
    (pytester.mkdir("shapefuzz-corpus") / "kept.json").write_text(json.dumps(case))


@pytest.mark.parametrize("options", [[], ["-n", "1"]], ids=["plain", "xdist"])
def test_a_known_fault_passes_and_is_shown(pytester, options):
    write_test(pytester, limit=7)
    keep(pytester, expect="fail", when="L >= 7")
    result = pytester.runpytest("-q", *options)
    result.assert_outcomes(passed=2, warnings=0)
    result.stdout.fnmatch_lines(["known  test_mine.py::test_short *"])


def test_a_fixed_fault_asks_to_become_a_test(pytester):
    write_test(pytester)
    keep(pytester, expect="fail", when="L >= 7")
    result = pytester.runpytest("-q")
    result.assert_outcomes(passed=2, warnings=1)
    result.stdout.fnmatch_lines(["*kept.json: this known fault is fixed*"])
    result.stdout.no_fnmatch_line("known *")


@pytest.mark.parametrize("expect", ["pass", "fail"])
def test_a_stale_case_is_an_error(pytester, expect):
    write_test(pytester)
    keep(pytester, expect=expect, digest="v1-0000000000000000")
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*kept.json: the case no longer makes the input*"])


@pytest.mark.parametrize("renamed", [{"name": "test_shorter"}, {"file": "test_yours"}], ids=str)
def test_a_case_that_has_lost_its_test_gets_a_warning(pytester, renamed):
    write_test(pytester, **renamed)
    keep(pytester)
    result = pytester.runpytest("-W", "error")
    result.assert_outcomes(passed=2, warnings=1)
    result.stdout.fnmatch_lines(["*kept.json is never run: there is no test test_mine/test_short*"])


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["-k", "other"],
        ["test_mine.py::test_other"],
        ["test_yours.py"],
        ["--ignore", "test_mine.py"],
    ],
    ids=str,
)
def test_a_test_that_is_only_left_out_gets_none(pytester, options):
    write_test(pytester)
    write_test(pytester, file="test_yours")
    keep(pytester, test="test_mine/test_short-2")
    result = pytester.runpytest(*options)
    assert result.ret == 0
    assert "warnings" not in result.parseoutcomes()
