"""One table of corpus states, through every way to start a run."""

import json
import subprocess
from pathlib import Path

import forked
import pytest

import shapefuzz as sf

BIN = Path(sf.__file__).parents[2] / "bin"
ID = "test_states/test_length/holds"

# tests/targets/kept_cases.cpp is the same in C++, so both languages read the very same files.
TEST_FILE = """
import shapefuzz as sf

def draw(source):
    return source.dim("L", 1, 100000)

@sf.given(draw, cases=20, explain_time=0, out="out", corpus="corpus")
def test_length(length):
    sf.assume(length != 44444)
    # As text, or the fuzzer would try the number.
    if str(length) == "77777":
        sf.fail("length", "is wrong")
"""

PASSES, FAILS, STALE = 0, 1, 2
WRONG = {"case": {"L": 77777}}
KNOWN = {**WRONG, "expect": "fail", "fingerprint": "FINGERPRINT", "when": "L == 77777"}

# The kept case, the finding that an earlier run saved, and the verdict.
STATES = {
    "passing": ({"case": {"L": 5}}, None, PASSES),
    "stale": ({"case": {"L": 5}, "digest": "v1-0000000000000000"}, None, STALE),
    "misfit": ({"case": {"L": 200000}}, None, STALE),
    "discarded": ({"case": {"L": 44444}}, None, STALE),
    "known": (KNOWN, None, PASSES),
    "known_otherwise": ({**KNOWN, "fingerprint": "v1-0000000000000000"}, None, FAILS),
    "regression": (WRONG, None, FAILS),
    "unmet": ({**WRONG, "requires": ["torch<1"]}, None, PASSES),
    "saved": ({"case": {}}, WRONG, FAILS),
    "saved_and_known": (KNOWN, WRONG, PASSES),
    "saved_and_known_elsewhere": ({**KNOWN, "requires": ["torch<1"]}, WRONG, FAILS),
}
SAVED = "out/findings/test_states-test_length-0.json"
SEARCHES = {
    "check": ["--cases=20"],
    "fuzz": ["--cases=20"],
    "nightly": ["--time=0.3s", "--out=out", "--device=cpu"],
}


def program(name, *words):
    return subprocess.run([BIN / name, *words], capture_output=True, text=True, check=False)


def searching(run, verb):
    words = [verb, *SEARCHES[verb], "--corpus=corpus", "--jobs=1", "--no-explain"]
    return lambda: run(*words).returncode


def in_cpp(*words):
    return program("kept_cases", *words, *(["test_states"] if words[0] in SEARCHES else []))


def in_python(*words):
    return forked.shapefuzz(*words, "test_states.py")


def as_a_test(run):
    """A finding is a failure, and a stale case an exception."""
    if run.returncode == 0:
        return PASSES
    return STALE if "C++ exception" in run.stdout or "ValueError" in run.stdout else FAILS


ENTRY_POINTS = {
    **{f"cpp_{verb}": searching(in_cpp, verb) for verb in SEARCHES},
    **{f"python_{verb}": searching(in_python, verb) for verb in SEARCHES},
    "googletest": lambda: as_a_test(program("user_tests", "--gtest_filter=Kept.Cases")),
    "pytest": lambda: as_a_test(forked.run_pytest("test_states.py", "--tb=line")),
}
# These have no folder of findings.
WITHOUT_FINDINGS = {
    "cpp_replay": lambda: in_cpp("replay", "--corpus=corpus").returncode,
    "python_replay": lambda: in_python("replay", "--corpus=corpus").returncode,
    "libfuzzer": lambda: (
        program(
            "kept_cases-fuzz", f"--property={ID}", "--corpus=corpus", "-runs=20", "-seed=1"
        ).returncode
    ),
}


def write_case(path, fields):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps({"format": 1, "property": ID, **fields}))


@pytest.fixture(scope="module")
def fingerprint(tmp_path_factory):
    path = tmp_path_factory.mktemp("case") / "case.json"
    write_case(path, WRONG)
    [result] = json.loads(in_cpp("replay", path, "--json=-").stdout)["results"]
    return result["findings"][0]["fingerprint"]


@pytest.mark.parametrize("state", STATES)
def test_a_state_has_one_verdict(state, fingerprint, tmp_path, monkeypatch):
    kept, saved, verdict = STATES[state]
    verdicts = {}
    for name, run in (ENTRY_POINTS if saved else {**ENTRY_POINTS, **WITHOUT_FINDINGS}).items():
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        Path("test_states.py").write_text(TEST_FILE)
        write_case(
            "corpus/case.json", json.loads(json.dumps(kept).replace("FINGERPRINT", fingerprint))
        )
        if saved:
            write_case(SAVED, saved)
        verdicts[name] = run()
    assert verdicts == dict.fromkeys(verdicts, verdict)
