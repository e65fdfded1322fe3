import json
import re
import sys
from pathlib import Path

import pytest

TESTS = """
import os
import pytest
import shapefuzz as sf

@pytest.fixture
def limit():
    return 40

@sf.given("x: f32[L]")
def test_aborts(limit, x):
    if len(x) > limit:
        os.abort()

@pytest.mark.parametrize("most", [5, 5000])
@sf.given("x: f32[L]")
def test_short(x, most):
    assert len(x) <= most

class TestGroup:
    @sf.given(lambda source: source.dim("n"))
    def test_method(self, n):
        assert n >= 1

@sf.given("x: f32[L]")
def test_skips(x):
    pytest.skip("not today")

@sf.given("x: f32[L]")
def test_skips_one_shape(x):
    if len(x) == 1:
        pytest.skip()
"""

PLAIN = """
import torch
import shapefuzz as sf

sf.target("collate/stack", sf.collate(torch.stack).only("round_trip"))

@sf.given("x: f32[L]")
def test_short(x):
    assert len(x) < 7
"""


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["plain", "xdist"])
def test_fixtures_parameters_and_crashes(pytester, options):
    pytester.makepyfile(test_mine=TESTS)
    result = pytester.runpytest("--shapefuzz-no-explain", *options)
    result.assert_outcomes(passed=3, failed=2, skipped=1)
    for line in ("*f32[[]L=41[]]*", "*f32[[]L=6[]]*", ">*os.abort()", ">*assert len(x) <= most"):
        result.stdout.fnmatch_lines([line])


def test_options_and_saved_failures(pytester):
    pytester.makepyfile(test_mine=PLAIN)
    pytester.runpytest("--shapefuzz-cases=1").assert_outcomes(passed=1)
    pytester.runpytest(
        "--shapefuzz-seed=5", "--shapefuzz-no-explain", "--shapefuzz-time=1s"
    ).assert_outcomes(failed=1)
    pytester.runpytest("--shapefuzz-cases=1", "--shapefuzz-no-explain").assert_outcomes(failed=1)


def test_the_command_line_shares_case_files_with_pytest(pytester):
    pytester.makepyfile(test_mine=PLAIN)

    def shapefuzz(*words):
        return pytester.run(sys.executable, "-m", "shapefuzz", *words)

    shapefuzz("--version").stdout.re_match_lines([r".*\d+\.\d+\.\d+"])
    checked = shapefuzz("check", "test_mine.py", "--no-explain", "--json", "results.json")
    assert checked.ret == 1
    checked.stdout.fnmatch_lines(["*python -m shapefuzz test_mine.py replay out/findings/*"])
    results = json.loads((pytester.path / "results.json").read_text())["results"]
    assert [one["id"] for one in results] == [
        "collate/stack/round_trip",
        "test_mine/test_short/holds",
    ]
    file = results[1]["findings"][0]["file"]
    assert (
        shapefuzz("corpus", "add", "test_mine.py", file, "--when", "L >= 7", "--no-explain").ret
        == 0
    )
    pytester.runpytest().assert_outcomes(passed=1)
    assert shapefuzz("replay", file).ret == 2
    pytester.makepyfile(other='import shapefuzz as sf\nsf.target("a/b", sf.collate(list))')
    foreign = shapefuzz("replay", "other.py")
    assert foreign.ret == 2
    foreign.stderr.fnmatch_lines(["*no case in this folder is for a property of these files"])


def test_starting_pytest_does_not_import_torch(pytester):
    pytester.makepyfile("import sys\ndef test_light(): assert 'torch' not in sys.modules")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.parametrize(("program", "output"), [(0, 1), (4, 6)])
def test_the_readme_example_finds_what_the_readme_shows(pytester, program, output):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    blocks = re.findall(r"```\w*\n(.*?)```", readme, re.DOTALL)
    example, shown = blocks[program], blocks[output]
    if "torchmetrics" in example:
        pytest.importorskip("torchmetrics")
    pytester.makepyfile(test_readme=example)
    printed = " ".join(
        pytester.runpytest_subprocess("--shapefuzz-explain-time=1m").stdout.str().split()
    )
    for line in shown.splitlines()[1:]:
        assert " ".join(line.split()) in printed


def test_each_search_of_a_test_has_cases_of_its_own(pytester):
    pytester.makepyfile(
        test_two="""
        import shapefuzz as sf

        def test_both():
            sf.check(lambda x: None, "x: f32[B]", cases=5, memory="2G")
            sf.check(lambda y: y.view(1), "y: f32[L] contiguous", explain_time=0)
        """
    )
    pytester.runpytest().assert_outcomes(failed=1)
    [finding] = (pytester.path / ".shapefuzz" / "findings").iterdir()
    assert json.loads(finding.read_text())["property"] == "test_two/test_both-2/holds"

    finding.rename(pytester.mkdir("shapefuzz-corpus") / finding.name)
    pytester.runpytest().stdout.fnmatch_lines(["*FAIL*test_both-2/holds*"])
