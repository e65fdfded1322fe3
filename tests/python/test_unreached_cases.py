"""A kept case that the command line does not run shows in its results, and so does pytest.exit."""

import json
import re
from pathlib import Path

import pytest
from forked import run_pytest, shapefuzz
from project import write

pytestmark = pytest.mark.usefixtures("in_a_project")

KEPT = "tests/sub/shapefuzz-corpus/kept.json"
SEARCH = 'sf.check(lambda n: n != 77777, "n: int in 0..99999", cases=5{})'
TEST = f"def test_it():\n    {SEARCH.format('')}\n"
SKIP = "@pytest.mark.skip\n"
NO_MODULE = "pytest.importorskip('not_there')\n"


@pytest.fixture(autouse=True)
def _a_test_that_passes(in_a_project):
    write("tests/test_fine.py", 'def test_fine():\n    sf.check(abs, "n: int in 1..9", cases=5)')
    keep("shapefuzz-corpus/fine.json", "test_fine/test_fine/holds", 1)


def keep(file, property_id="test_lib/test_it/holds", n=77777):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(json.dumps({"format": 1, "property": property_id, "case": {"n": n}}))


def add_options(options):
    Path("pytest.ini").write_text(f"[pytest]\nmarkers = slow\naddopts = {options}")


def skips_of(*words):
    run = shapefuzz(*words, "--json=-")
    assert run.returncode == 0, run
    return [one["reason"] for one in json.loads(run.stdout)["results"] if one["status"] == "skip"]


@pytest.mark.parametrize(
    ("code", "options", "search", "cause"),
    [
        ("@pytest.mark.slow\n" + TEST, "-m 'not slow'", "", "pytest's options deselect its test"),
        (TEST, "--ignore=tests/sub", "", "pytest leaves out tests/sub/test_lib.py"),
        (NO_MODULE + TEST, "", "", "pytest skips tests/sub/test_lib.py: could not import"),
        ("def test_it():\n    pytest.skip('not today')", "", "-2", "not today"),
    ],
    ids=["deselected", "ignored", "file skipped", "test skipped"],
)
def test_a_case_whose_test_is_left_out_is_a_skip(code, options, search, cause):
    write("tests/sub/test_lib.py", code)
    keep(KEPT, f"test_lib/test_it{search}/holds")
    add_options(options)
    (reason,) = skips_of("check", "tests")
    assert reason.startswith(f"{KEPT}: not run: {cause}")


def test_every_verb_shows_it():
    write("tests/sub/test_lib.py", TEST)
    keep(KEPT, "test_lib/test_it/round_trip")
    add_options("-k fine")
    for words in ["fuzz"], ["replay"]:
        assert KEPT in skips_of(*words, "tests")[0]
    night = shapefuzz("nightly", "tests", "--time=1s")
    assert night.returncode == 0
    assert re.search(f"1 kept case did not run: .*{KEPT}.*deselect", night.stdout)
    assert shapefuzz("tests", "replay", "--strict").returncode == 3


def test_the_cases_of_what_is_not_named_are_left_alone():
    write("other/test_lib.py", TEST)
    keep("shapefuzz-corpus/kept.json")
    assert skips_of("check", "tests") == []
    add_options("-k fine")
    assert skips_of("check", "tests/", "other/", "test_fine/") == []


def test_a_command_with_nothing_else_to_run_does_not_pass():
    write("tests/sub/test_lib.py", NO_MODULE)
    keep(KEPT)
    run = shapefuzz("check", "tests/sub")
    assert (run.returncode, f"nothing is left to run. {KEPT}" in run.stderr) == (2, True), run
    assert shapefuzz("tests/", "replay", "shapefuzz-corpus/fine.json", KEPT).returncode == 2


def test_a_case_whose_file_is_gone_is_an_error_in_a_nested_corpus_too():
    write("tests/sub/lib_checks.py", TEST)
    keep(KEPT)
    assert "kept.json is never run" in run_pytest("tests").stdout
    add_options("-k fine")
    run = shapefuzz("check", "tests")
    assert (run.returncode, "kept.json is never run" in run.stderr) == (2, True), run


GIVEN = '@sf.given("n: int in 0..99999", corpus="ke" + "pt")\ndef test_it(n):\n    pass'
BESIDE = 'from pathlib import Path\nKEPT = Path(__file__).parent.parent / "kept"\n'


@pytest.mark.parametrize(
    "code",
    [
        SKIP + GIVEN,
        SKIP + "def test_it():\n    " + SEARCH.format(", corpus='kept'"),
        NO_MODULE + BESIDE + "def test_it():\n    " + SEARCH.format(", corpus=KEPT"),
    ],
    ids=["given", "text", "constant"],
)
def test_a_strict_replay_reads_the_own_corpus_of_a_skipped_test(code):
    write("tests/test_lib.py", code)
    keep("kept/kept.json")
    run = shapefuzz("replay", "tests", "--strict")
    assert (run.returncode, "kept/kept.json" in run.stdout, run.stderr.count("note")) == (3, 1, 0)


def test_a_corpus_that_only_its_test_knows_gets_a_note():
    write("tests/test_lib.py", SKIP + "def test_it(kept):\n    " + SEARCH.format(", corpus=kept"))
    assert "test_lib.py:5: this corpus= is computed" in shapefuzz("replay", "tests").stderr


def test_a_case_in_a_tests_own_corpus_may_lose_its_test():
    write("tests/test_lib.py", GIVEN)
    keep("kept/kept.json", "test_lib/test_old/holds")
    run = shapefuzz("check", "tests")
    assert (run.returncode, "kept.json is never run" in run.stderr) == (2, True), run


EXIT = "pytest.exit('no database', returncode=0)"
AGAIN = f"runs = []\ndef test_it():\n    if runs: {EXIT}\n    runs.append({SEARCH.format('')})"


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("test_lib", f"def test_it():\n    {EXIT}"),
        ("test_lib", AGAIN),
        ("test_lib", f'@sf.given("n: int in 0..9")\ndef test_it(n):\n    {EXIT}'),
        ("test_lib", EXIT),
        ("conftest", f"def pytest_sessionstart():\n    {EXIT}"),
    ],
    ids=["test", "second run", "case", "import", "hook"],
)
def test_an_exit_is_no_verdict(file, code):
    write(f"tests/{file}.py", code)
    run = shapefuzz("check", "tests")
    said = run.stdout + run.stderr
    assert (run.returncode, "no database" in said, "Traceback" in said) == (3, True, False), run
