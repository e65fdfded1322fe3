"""`python -m shapefuzz` on pytest files as people write them."""

import json
import sys
from pathlib import Path

import pytest
import torch
from forked import run_pytest, shapefuzz
from project import write

from shapefuzz import _core

pytestmark = pytest.mark.usefixtures("in_a_project")


def statuses_of(*words):
    run = shapefuzz(*words, "--jobs=1", "--json=-")
    assert run.stdout, run.stderr
    return run.returncode, [
        (one["id"].split("/")[1], one["status"]) for one in json.loads(run.stdout)["results"]
    ]


def test_every_kind_of_test_is_searched():
    file = write(
        "test_kinds.py",
        """
        @pytest.fixture
        def limit(tmp_path):
            (tmp_path / "limit").write_text("4")
            yield tmp_path / "limit"
            (tmp_path / "limit").unlink()

        @sf.given("n: int in 0..9")
        def test_fixture(n, limit):
            assert n < int(limit.read_text())

        @pytest.mark.parametrize("most", [3, 99])
        @sf.given("n: int in 0..9")
        def test_parameter(n, most):
            assert n <= most

        class TestClass:
            @sf.given("n: int in 0..9")
            def test_method(self, n):
                assert n < 5

        class Legacy(unittest.TestCase):
            def setUp(self):
                self.most = 6

            def test_case(self):
                sf.check(lambda n: n <= self.most, "n: int in 0..9")

        def test_inside(monkeypatch):
            monkeypatch.setenv("MOST", "9")
            sf.check(lambda n: n <= int(os.environ["MOST"]), "n: int in 0..9")
            monkeypatch.setenv("MOST", "7")
            sf.check(lambda n: n <= int(os.environ["MOST"]), "n: int in 0..9")

        @pytest.mark.skip(reason="not today")
        @sf.given("n: int in 0..9")
        def test_skipped(n):
            assert False

        def test_expects_a_finding():
            with pytest.raises(sf.Failure):
                sf.check(lambda n: False, "n: int in 0..9", explain_time=0)
            sf.check(lambda n: n < 2, "n: int in 0..9")

        @sf.given("n: int in 0..9", device="cuda")
        def test_gpu(n):
            pass

        def test_ordinary():
            pass

        def test_broken():
            raise OSError("no such model")
        """,
    )
    run = shapefuzz("check", file, "--cases=50", "--no-explain", "--json=-")
    results = json.loads(run.stdout)["results"]
    outcomes = [
        (one["id"].split("/")[1][:16], one["status"], *(it["dims"]["n"] for it in one["findings"]))
        for one in results
    ]
    assert run.returncode == 1
    assert outcomes == [
        ("Legacy-test_case", "fail", 7),
        ("TestClass-test_m", "fail", 5),
        ("test_broken", "error"),
        ("test_expects_a_f", "fail", 2),
        ("test_expects_a_f", "skip"),
        ("test_fixture", "fail", 4),
        ("test_gpu", "pass" if torch.cuda.is_available() else "error"),
        ("test_inside-2", "fail", 8),
        ("test_inside", "pass"),
        ("test_parameter_3", "fail", 4),
        ("test_parameter_9", "pass"),
        ("test_skipped", "skip"),
    ]
    assert "no such model" in results[2]["reason"]

    finding = results[5]["findings"][0]["file"]
    assert "n = 4" in shapefuzz("repro", file, finding).stdout
    assert shapefuzz("corpus", "add", file, finding, "--when", "n > 3").returncode == 0
    assert statuses_of("check", f"{file}::test_fixture") == (0, [("test_fixture", "known")])
    assert run_pytest(f"{file}::test_fixture").returncode == 0


PASSING = """
    @sf.given("n: int in 0..9", {options})
    def test_{name}(n):
        pass
    """


def test_files_of_one_name_both_run_unless_their_ids_clash():
    first = write("a/test_same.py", PASSING.format(name="first", options=""))
    second = write("b/test_same.py", PASSING.format(name="second", options=""))
    assert statuses_of("check", first, second) == (
        0,
        [("test_first", "pass"), ("test_second", "pass")],
    )
    assert statuses_of("check", "a") == (0, [("test_first", "pass")])

    write(second, PASSING.format(name="first", options=""))
    run = shapefuzz("check", first, second)
    assert run.returncode == 2
    assert "a/test_same.py::test_first and b/test_same.py::test_first are both" in run.stderr


def test_two_targets_of_one_id_are_refused():
    run = shapefuzz(
        "check", write("mine.py", 'sf.target("collate/mine", sf.collate(torch.stack))\n' * 2)
    )
    assert run.returncode == 2
    assert "mine.py:3 and mine.py:4 are both collate/mine" in run.stderr


def test_the_options_of_a_test_hold_unless_the_command_has_its_own():
    file = write("test_options.py", PASSING.format(name="many", options="cases=5000"))

    def cases(*words):
        return json.loads(shapefuzz("check", file, "--json=-", *words).stdout)["results"][0][
            "cases"
        ]

    assert (cases(), cases("--cases=7")) == (5000, 7)


def test_a_finding_of_pytest_runs_first():
    file = write(
        "test_saved.py", '@sf.given("n: int in 0..99")\ndef test_small(n):\n    assert n < 90'
    )
    assert run_pytest(file, "--shapefuzz-no-explain").returncode == 1
    assert shapefuzz("check", file, "--cases=1", "--no-explain").returncode == 1


def test_a_fixture_does_not_count_towards_the_memory_of_a_worker():
    code = """
        @pytest.fixture
        def model():
            return torch.ones(100_000_000)

        @sf.given("n: int in 0..9", cases=5, memory="200M")
        def test_large(n, model):
            model.sum()
        """
    assert statuses_of("check", write("test_large.py", code)) == (0, [("test_large", "pass")])


NESTED = """
    def blocks(x):
        # Plain numbers leave no guards.
        batch, rows, columns = map(int, x.shape)
        if batch == 11:
            if rows == 23:
                if columns == 45:
                    return x[:, :, 1:]
        return x

    @sf.given("x: f32[B,H,W]; B in 1..40; H in 1..60; W in 1..60")
    def test_blocks(x):
        assert blocks(x).shape == x.shape
    """


@pytest.mark.parametrize("has_branch_events", [True, False])
def test_fuzz_passes_three_conditions_that_check_misses(has_branch_events, monkeypatch):
    if not has_branch_events:
        monkeypatch.delattr(sys, "monitoring", raising=False)
    words = [write("test_nested.py", NESTED), "--no-explain", "--jobs=1", "--fail-fast", "--json=-"]
    [found] = json.loads(shapefuzz("fuzz", *words, "--cases=1000000").stdout)["results"]
    assert found["findings"][0]["dims"].items() >= {"B": 11, "H": 23, "W": 45}.items()
    assert found["coverage"]["branches"] >= 3
    if has_branch_events:
        assert (
            shapefuzz("check", *words, "--out=other", f"--cases={found['cases']}").returncode == 0
        )


def test_fuzz_neither_slows_a_comparison_nor_disturbs_the_compiler():
    code = """
        def test_compiled():
            compiled = torch.compile(lambda x: x + 1, backend="eager", dynamic=True, fullgraph=True)
            sf.check(compiled, "x: f32[B] contiguous; B in 2..9")

        def test_depth():
            def depth(x):
                assert torch._C._len_torch_function_stack() <= 1
                return x * 1

            sf.check(depth, "x: f32[B,C]", props=[sf.batch_independent("B"), sf.repeatable()])
        """
    file = write("test_watched.py", code)
    for test in "test_compiled", "test_depth":
        assert statuses_of("fuzz", f"{file}::{test}", "--cases=30") == (0, [(test, "pass")])


def test_only_an_xfail_that_covers_a_finding_excuses_it():
    code = """
        def wrong():
            sf.check(lambda n: n < 5, "n: int in 0..9", explain_time=0)

        @pytest.mark.xfail
        def test_any():
            wrong()

        def test_later():
            wrong()
            pytest.xfail("the rest is to do")

        @pytest.mark.xfail(raises=NotImplementedError)
        def test_other():
            wrong()

        @pytest.mark.skip
        def test_skipped():
            sf.check(lambda n: n < 5, "n: int in 0..9")
        """
    status, results = statuses_of("check", write("test_xfail.py", code))
    assert (status, [one for _, one in results]) == (1, ["skip", "fail", "fail", "skip"])


def test_workers_do_not_share_a_fixture_unless_asked_to():
    code = """
        @sf.given("n: int in 0..9", cases=300)
        def test_file(n, tmp_path):
            (tmp_path / "n").write_text(str(n))
            assert (tmp_path / "n").read_text() == str(n)
        """
    assert shapefuzz("check", write("test_file.py", code)).returncode == 0


def test_a_night_writes_its_report_and_keeps_a_finding_until_it_is_fixed():
    code = '@sf.given("n: int in 0..9")\ndef test_small(n, tmp_path):\n    assert n < {}'
    night = ["nightly", write("test_night.py", code.format(5)), "--time=1s", "--no-explain"]
    assert shapefuzz(*night).returncode == 1
    assert "python -m shapefuzz test_night.py replay" in Path("out/nightly/report.html").read_text()
    write("test_night.py", code.format(100))
    assert shapefuzz(*night).returncode == 0
    assert len(list(Path("out/nightly/retired").iterdir())) == 1


def test_workers_start_afresh_once_cuda_has_started(monkeypatch):
    monkeypatch.setattr(_core, "has_started_cuda", lambda: True)
    file = write(
        "test_fresh.py",
        """
        @pytest.fixture
        def maker():
            return os.getpid()

        @sf.given("n: int in 0..9", cases=20)
        def test_own_fixture(n, maker):
            assert maker == os.getpid()
        """,
    )
    assert statuses_of("check", file) == (0, [("test_own_fixture", "pass")])


def keep_a_regression(folder, test="test_small"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    case = {"format": 1, "property": f"test_kept/{test}/holds", "case": {"n": 77777}}
    (Path(folder) / "case.json").write_text(json.dumps(case))
    code = '@sf.given("n: int in 0..99999", cases=5, explain_time=0, out=None)\n'
    write("tests/test_kept.py", code + "def test_small(n):\n    assert n != 77777")


@pytest.mark.parametrize("kept_in", [".", "tests"])
@pytest.mark.parametrize("started_in", [".", "tests"])
def test_kept_cases_run_wherever_the_run_starts(kept_in, started_in, monkeypatch):
    keep_a_regression(f"{kept_in}/shapefuzz-corpus")
    file = Path("tests/test_kept.py").resolve()
    monkeypatch.chdir(started_in)
    assert "77777" in run_pytest().stdout
    assert statuses_of("check", file) == (1, [("test_small", "fail")])


def test_kept_cases_run_through_a_link_and_a_broken_one_is_an_error():
    keep_a_regression("elsewhere")
    Path("shapefuzz-corpus").mkdir()
    Path("shapefuzz-corpus/linked").symlink_to("../elsewhere")
    Path("elsewhere/circle").symlink_to("../shapefuzz-corpus")
    assert statuses_of("replay", "tests/test_kept.py") == (1, [("test_small", "fail")])
    assert "77777" in run_pytest("tests").stdout
    Path("elsewhere").rename("moved")
    assert "linked: this link leads nowhere" in run_pytest("tests").stdout


def test_the_case_of_a_renamed_test_fails_the_run():
    keep_a_regression("shapefuzz-corpus", test="test_smal")
    for run in run_pytest(), shapefuzz("check", "tests/test_kept.py"):
        assert run.returncode > 0
        assert (
            "no test test_kept/test_smal. If that was renamed, perhaps to test_kept/test_small"
            in run.stdout + run.stderr
        )
