"""What pytest says about the cases in shapefuzz-corpus."""

import json
import re
import shlex
import sys

import pytest

TEST = """
import shapefuzz as sf

@sf.given("x: f32[L]", cases=100, explain_time=0)
def {name}(x):
    assert len(x) < {limit}

def test_other():
    pass
"""


KEPT = "shapefuzz-corpus/kept.json"


def write_test(pytester, file="test_mine", name="test_short", limit=10**6):
    pytester.makepyfile(**{file: TEST.format(name=name, limit=limit)})


def keep(pytester, **fields):
    case = {"format": 1, "property": "test_mine/test_short/holds", "case": {"L": 7}, **fields}
    (pytester.mkdir("shapefuzz-corpus") / "kept.json").write_text(json.dumps(case))


@pytest.mark.parametrize("options", [[], ["-n", "1"]], ids=["plain", "xdist"])
def test_a_known_fault_passes_and_is_shown(pytester, options):
    write_test(pytester, limit=7)
    kept = keep_what_is_found(pytester)
    kept.write_text(json.dumps(json.loads(kept.read_text()) | {"expect": "fail", "when": "L >= 7"}))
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


def keep_what_is_found(pytester):
    assert pytester.runpytest().parseoutcomes()["failed"] == 1
    (found,) = pytester.path.glob(".shapefuzz/findings/*.json")
    return found.rename(pytester.mkdir("shapefuzz-corpus") / "kept.json")


GENERATED = """
import shapefuzz as sf

class Box:
    def __init__(self, size):
        self.size = size

    def __repr__(self):
        return f"{spelling}({{self.size}})"

@sf.given(lambda source: {make}(source.dim("L", 1, 9) + {more}), cases=100, explain_time=0)
def test_short(box):
    assert {size} < 7
"""


def test_a_new_repr_does_not_make_a_case_stale(pytester):
    boxes = {"make": "Box", "size": "box.size", "more": 0}
    pytester.makepyfile(test_mine=GENERATED.format(spelling="Box", **boxes))
    kept = keep_what_is_found(pytester)
    kept.write_text(json.dumps(json.loads(kept.read_text()) | {"expect": "fail"}))
    pytester.makepyfile(test_mine=GENERATED.format(spelling="Carton", **boxes))
    pytester.runpytest().assert_outcomes(passed=1)


def test_other_plain_data_makes_a_case_stale(pytester):
    lists = {"make": "(lambda n: [{'n': n}])", "size": "box[0]['n']", "spelling": ""}
    pytester.makepyfile(test_mine=GENERATED.format(more=0, **lists))
    keep_what_is_found(pytester)
    pytester.makepyfile(test_mine=GENERATED.format(more=10, **lists))
    pytester.runpytest().stdout.fnmatch_lines(["*kept.json: the case no longer makes the input*"])


def test_a_known_fault_follows_a_renamed_test_as_the_failure_says(pytester):
    write_test(pytester, limit=7)
    kept = keep_what_is_found(pytester)
    case = json.loads(kept.read_text()) | {"expect": "fail", "when": "L >= 7"}
    kept.write_text(json.dumps(case))
    write_test(pytester, name="test_shorter", limit=7)
    pytester.runpytest().stdout.fnmatch_lines(['*"property" and delete its "fingerprint"*'])
    del case["fingerprint"]
    case["property"] = "test_mine/test_shorter/holds"
    kept.write_text(json.dumps(case))
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*kept.json: this known fault has no fingerprint*"])
    offered = re.search(r"python (-m shapefuzz corpus add .*)", result.stdout.str())
    assert pytester.run(sys.executable, *shlex.split(offered[1])).ret == 0
    pytester.runpytest().assert_outcomes(passed=2, warnings=0)
    write_test(pytester, name="test_shorter", limit="(7 if len(x) < 7 else 1 // 0)")
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*kept.json: this known fault now fails in another way"])


def test_a_regression_names_its_file(pytester):
    write_test(pytester, limit=7)
    keep(pytester)
    result = pytester.runpytest("-W", "error")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*shapefuzz.Failure*", "*kept.json: this kept case fails"])


def test_a_known_fault_that_no_search_meets_is_shown(pytester):
    write_test(pytester, limit="(0 if len(x) == 777 else 10**6)")
    keep(pytester, case={"L": 777})
    pytester.run(sys.executable, "-m", "shapefuzz", "corpus", "add", "test_mine.py", KEPT)
    pytester.runpytest("-q").stdout.fnmatch_lines(["known  test_mine.py::test_short *"])


SKIPS = """
import unittest, pytest, shapefuzz as sf

@sf.given("x: f32[L]", cases=20)
def test_short(x):
    pytest.skip("no backend")

class Old(unittest.TestCase):
    def test_it(self):
        self.skipTest("no backend")
"""


@pytest.mark.parametrize("test", ["test_short", "Old-test_it"])
def test_a_test_with_a_kept_case_may_skip(pytester, test):
    pytester.makepyfile(test_mine=SKIPS)
    keep(pytester, property=f"test_mine/{test}/holds")
    pytester.runpytest().assert_outcomes(skipped=2, warnings=0)


def test_a_property_that_is_not_picked_keeps_its_cases(pytester):
    pytester.makepyfile(
        test_mine="import shapefuzz as sf, torch\n"
        "def test_pad():\n"
        "    sf.check(sf.collate(torch.stack).only('inputs_unchanged'), cases=1)"
    )
    keep(pytester, property="test_mine/test_pad/round_trip", case={})
    pytester.runpytest().assert_outcomes(passed=1, warnings=0)


def test_another_file_of_the_same_name_keeps_its_cases(pytester):
    pytester.makeini("[pytest]")
    write_test(pytester, file="unit/test_mine", name="test_small")
    write_test(pytester, file="slow/test_mine")
    keep(pytester)
    pytester.runpytest("unit").assert_outcomes(passed=2, warnings=0)


@pytest.mark.parametrize("options", [[], ["."]], ids=["all", "folder"])
@pytest.mark.parametrize("renamed", [{"name": "test_shorter"}, {"file": "test_yours"}], ids=str)
def test_a_case_that_has_lost_its_test_fails_the_run(pytester, renamed, options):
    write_test(pytester, **renamed)
    keep(pytester)
    result = pytester.runpytest("-W", "error", *options)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*kept.json is never run: there is no test test_mine/test_short*"])
    result.stdout.fnmatch_lines(["*perhaps to test_*/test_short*"])


def test_so_does_one_whose_file_has_no_test_left(pytester):
    pytester.makepyfile(test_mine="import shapefuzz")
    keep(pytester)
    pytester.runpytest().stdout.fnmatch_lines(["*kept.json is never run: there is no test*"])


@pytest.mark.parametrize(
    ("lost", "message"),
    [
        ("test_short-2/holds", "*kept.json was not run: it is for search 2, and the test made 1*"),
        ("test_other/holds", "*kept.json was not run: it is for search 1, and the test made 0*"),
    ],
)
def test_so_does_one_that_its_test_passes_over(pytester, lost, message):
    write_test(pytester)
    keep(pytester, property=f"test_mine/{lost}")
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines([message])


@pytest.mark.parametrize(
    ("lost", "requires", "warning"),
    [
        ("test_on_gpu/holds", ["cuda"], "*kept.json is never run: there is no test*"),
        ("test_short/hold", [], '*is never run: *did you mean "test_mine/test_short/holds"?'),
    ],
)
def test_one_that_may_run_elsewhere_gets_a_warning(pytester, lost, requires, warning):
    write_test(pytester)
    keep(pytester, property=f"test_mine/{lost}", requires=requires)
    result = pytester.runpytest()
    result.assert_outcomes(passed=2, warnings=1)
    result.stdout.fnmatch_lines([warning])


def test_a_module_that_is_skipped_keeps_its_cases(pytester):
    pytester.makepyfile(test_mine="import pytest, shapefuzz\npytest.importorskip('no_such_thing')")
    keep(pytester)
    pytester.runpytest().assert_outcomes(skipped=1, warnings=0)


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
def test_a_test_that_is_only_left_out_loses_no_case(pytester, options):
    write_test(pytester)
    write_test(pytester, file="test_yours")
    keep(pytester)
    result = pytester.runpytest(*options)
    assert result.ret == 0
    assert "warnings" not in result.parseoutcomes()
