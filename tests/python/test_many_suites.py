"""The command line on a folder of suites: what it imports, `--strict`, and shared causes."""

import json
from pathlib import Path

import pytest
from forked import shapefuzz
from project import write

from shapefuzz._selection import names_simt

pytestmark = pytest.mark.usefixtures("in_a_project")

QUICK = ["--no-explain", "--jobs=1"]


def suite(name, body="assert len(x) > 1", start=""):
    write(
        f"suites/test_{name}.py",
        f"""
        open("imported", "a").write("{name} ")
        {start}

        @pytest.mark.parametrize("number", [1, 2])
        def test_it(number):
            open("ran", "a").write(f"{name}{{number}} ")
            sf.check(check, "x: f32[L]", cases=20)

        def check(x):
            {body}
        """,
    )


def take(log):
    words = set(Path(log).read_text().split())
    Path(log).unlink()
    return words


def keep_a_finding_of(name):
    shapefuzz("check", f"suites/test_{name}.py", "--fail-fast", *QUICK)
    (found,) = Path("out/findings").glob(f"test_{name}-*")
    kept = Path(f"suites/shapefuzz-corpus/{name}.json")
    kept.parent.mkdir(exist_ok=True)
    kept.write_text(json.dumps({**json.loads(found.read_text()), "expect": "fail"}))
    found.unlink()
    return kept


def test_only_what_a_case_or_a_pattern_needs_is_imported_and_run():
    suite("a")
    suite("b")
    kept = keep_a_finding_of("a")
    take("imported"), take("ran")
    assert shapefuzz("suites/", "replay", kept).returncode == 0
    assert (take("imported"), take("ran")) == ({"a"}, {"a1"})
    assert len(shapefuzz("suites/", "list", "test_b/").stdout.split()) == 2
    assert take("imported") == {"b"}
    assert "test_b/test_it" in shapefuzz("suites/", "list", "test_b/test_ti").stderr


@pytest.mark.parametrize(
    ("change", "usual", "strict", "said"),
    [
        ({}, 0, 0, "1 known"),
        ({"body": "pass"}, 0, 1, "a.json no longer fails"),
        ({"body": "pytest.skip('no')"}, 0, 3, "a.json was not run"),
        ({"start": "pytest.importorskip('not_there')"}, 2, 3, "a.json: not run: pytest skips"),
    ],
)
def test_a_strict_replay_wants_every_known_fault_to_fail(change, usual, strict, said):
    suite("a")
    suite("b")
    keep_a_finding_of("a")
    suite("a", **change)
    assert shapefuzz("suites/", "replay").returncode == usual
    run = shapefuzz("suites/", "replay", "--strict")
    assert (run.returncode, said in run.stdout) == (strict, True), run


def test_a_strict_replay_refuses_a_case_whose_property_is_gone():
    suite("a")
    kept = keep_a_finding_of("a")
    kept.with_name("gone.json").write_text(kept.read_text().replace("/holds", "/finite"))
    assert shapefuzz("suites/", "replay").returncode == 0
    run = shapefuzz("suites/", "replay", "--strict")
    assert (run.returncode, "gone.json" in run.stderr) == (2, True), run


def test_a_strict_replay_reads_the_corpus_beside_a_skipped_file():
    suite("a")
    suite("b")
    keep_a_finding_of("a")
    kept = keep_a_finding_of("b")
    write("suites/sub/test_b.py", "pytest.importorskip('not_there')")
    Path("suites/test_b.py").unlink()
    Path("suites/sub/shapefuzz-corpus").mkdir()
    kept.rename("suites/sub/shapefuzz-corpus/b.json")
    assert shapefuzz("suites/", "replay", "--strict").returncode == 3


def test_a_folder_of_tests_may_follow_a_verb_that_takes_one_case():
    suite("a")
    assert "torch.tensor" in shapefuzz("repro", "suites", keep_a_finding_of("a")).stdout


def test_a_target_that_is_named_like_another_file_is_selected():
    suite("a")
    write("suites/test_more.py", "sf.target('test_a/pad', sf.collate(torch.stack))")
    assert "test_a/pad/round_trip" in shapefuzz("suites/", "list", "test_a/").stdout


def test_a_strict_replay_of_one_file_leaves_the_cases_of_others():
    for name in "ab":
        suite(name)
        keep_a_finding_of(name)
    run = shapefuzz("suites/test_a.py", "replay", "--strict")
    assert (run.returncode, "1 case" in run.stdout) == (0, True)


def test_a_skipped_test_that_searches_through_a_helper_is_shown():
    write(
        "test_a.py",
        """
        def search():
            sf.check(torch.neg, "x: f32[L]")

        def test_it():
            pytest.importorskip("not_there")
            search()
        """,
    )
    assert "1 skip" in shapefuzz("check", "test_a.py").stdout


def test_simt_is_seen_in_a_helper_that_a_suite_imports():
    write("helper.py", "DEVICE = 'simt'")
    write("test_kernels.py", "from helper import DEVICE")
    write("test_plain.py", "# Not for simt.")
    assert names_simt([Path("test_kernels.py")])
    write("test_either.py", "DEVICE = 'cuda' if torch.cuda.is_available() else 'simt'")
    assert not names_simt([Path("test_plain.py")])
    assert not names_simt([Path("test_kernels.py"), Path("test_either.py")])


def test_findings_at_one_line_of_a_library_are_shown_once(monkeypatch):
    write(
        "site-packages/library.py",
        """
        def second(x, name):
            if len(x) < 2:
                raise ValueError(f"{name} is short")
        """,
    )
    monkeypatch.syspath_prepend("site-packages")
    write(
        "test_a.py",
        """
        import library

        @pytest.mark.parametrize("name", ["one", "other", "third"])
        def test_library(name):
            sf.check(lambda x: library.second(x, name), "x: f32[L]", cases=20)

        @pytest.mark.parametrize("function", [torch.neg, torch.exp])
        def test_own(function):
            sf.check(lambda x: torch._assert(function is None, "no"), "x: f32[L]", cases=20)
        """,
    )
    said = shapefuzz("check", "test_a.py", *QUICK).stdout
    assert said.count("is short") == 1
    assert said.count("raises ValueError, as in test_a/test_library") == 2
    assert said.count("  replay  ") == 5
    assert said.count("share one cause") == 1
    assert "3 properties share one cause: ValueError at library.py:6 in second\n" in said

    assert "3 new findings, 2 more of the same causes" in shapefuzz("report", "out").stdout
    summary = Path("out/summary.md").read_text()
    assert (summary.count("\n### "), summary.count("  also in ")) == (3, 2)
