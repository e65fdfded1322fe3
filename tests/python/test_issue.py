"""`finding.issue` and `repro --issue`. Each report says what its program did when it was run."""

import ctypes
import faulthandler
import functools
import importlib
import json
import pickle
import re
import runpy
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from forked import in_fork, shapefuzz
from project import write

import shapefuzz as sf
from shapefuzz._issue import running, tensors

SAME = "this program fails in the same way"
ASSERTS = "this program fails its assertion:"
PRINTS = "this program prints what its calls gave in the search"
LIMIT = 2


def run_program(_):
    # Or pytest's handler would print a crash on the terminal.
    faulthandler.disable()
    runpy.run_path("repro.py")
    return 0


@pytest.fixture(autouse=True)
def _programs_run_in_forks(request, tmp_path, monkeypatch):
    """It spares each the import of torch."""

    def run(code, *_):
        (tmp_path / "repro.py").write_text(code)
        ended = in_fork(run_program, [])
        return running._Run(ended.returncode, ended.stdout, ended.stderr)

    monkeypatch.chdir(tmp_path)
    if "new_interpreter" not in request.node.name:
        monkeypatch.setattr(running, "_run", run)


def issue_of(*arguments, **options):
    found = sf.find(*arguments, **{"fail_fast": True, "explain_time": 0, **options})
    return found.findings[0].issue


def program_in(issue):
    program = re.search(r"^(`{3,})python\n(.*?)^\1$", issue, re.DOTALL | re.MULTILINE)[2]
    assert "import shapefuzz" not in program
    assert "sf." not in program
    return program


def head(x, count=LIMIT):
    return x[:, :count]


def total(x):
    return head(x).sum(1)


class Scaled(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layers = torch.nn.Sequential(torch.nn.Linear(width, 2, bias=False), torch.nn.Tanh())

    def forward(self, x):
        return self.layers(x) - self.layers(x).mean(0)


class Doubled(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return 2 * x

    @staticmethod
    def backward(ctx, gradient):
        return 2 * gradient if len(gradient) < 3 else gradient


def scaled_by(factor):
    return lambda x: factor * x


def with_sum(x):
    doubled = Doubled.apply(x)
    return doubled, doubled.sum()


def crashes_backward(x):
    y = x.clone()
    y.register_hook(lambda _: ctypes.string_at(0))
    return y


def judges_itself(x):
    sf.assume(len(x) > 1)
    if x.to(sf.device()).sum() > 1:
        sf.fail("sum", "too large")


def test_a_report_from_a_new_interpreter():
    issue = issue_of(total, "x: f32[B,L]", ref=lambda x: x.sum(1), explain_time=60)
    assert issue.startswith("# `total`: wrong result, no exception, when `L > 2`\n")
    assert "reference  got 0, want 1" in issue
    assert "def head(x, count=2):" in program_in(issue)
    assert ASSERTS in issue
    assert "got = tensor([0.])\nwant = tensor([1.])\n" in issue
    assert f"- `torch {torch.__version__}`\n- `Python 3." in issue
    assert "simt" not in issue


FUNCTIONS = {
    "partial": (functools.partial(F.avg_pool1d, kernel_size=3), "x: f32[1,L]", {}, SAME),
    "layout": (lambda x: x.view(-1), "x: f32[H,W]", {}, SAME),
    "closures": (scaled_by(2), "x: f32[L]", {"ref": scaled_by(3)}, ASSERTS),
    "backward": (with_sum, "x: f32[L] grad", {"ref": lambda x: (2 * x, 2 * x.sum())}, ASSERTS),
    "crash": (crashes_backward, "x: f32[L] grad", {"props": [sf.finite()]}, SAME),
    "nan": (torch.sqrt, "x: f32[L]", {"props": [sf.finite()]}, ASSERTS),
    "module": (Scaled(3).eval(), "x: f32[B,3]", {"props": [sf.batch_independent("B")]}, PRINTS),
    "layer": (torch.nn.Linear(2, 1), "x: f32[B,L]", {}, SAME),
    "written": (lambda x: x.add_(1), "x: f32[L]", {"props": [sf.inputs_unchanged()]}, PRINTS),
    "random": (lambda x: x + torch.rand(()), "x: f32[L]", {"ref": lambda x: x}, ASSERTS),
    "verdicts": (judges_itself, "x: f32[L]", {}, SAME),
    "nested": (
        lambda xs, *, dim: torch.stack(xs, dim),
        "xs: list[f32[~L], N]; *; dim: 0|1",
        {},
        SAME,
    ),
    "generator": (total, lambda source: source.tensor("x", torch.float32, (2,)), {}, SAME),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_program_calls_the_function(name):
    function, inputs, options, outcome = FUNCTIONS[name]
    issue = issue_of(function, inputs, **options)
    program_in(issue)
    assert outcome in issue, issue


def test_a_search_from_an_example():
    example = sf.like(torch.ones(2, 2))
    issue = issue_of(total, example, ref=lambda x: x.sum(1))
    assert ASSERTS in issue, issue


def test_compiled_code_gets_its_history():
    def frozen(graph, _):
        return lambda *inputs: [one + (len(one) > 2) for one in graph(*inputs)]

    props = [sf.matches_compiled(backend=frozen)]
    found = sf.find(lambda x: 2 * x, "x: f32[L] contiguous; L in 3..4", props=props, cases=1)
    assert "torch.compile(model, backend=frozen)" in program_in(found.findings[0].issue)
    assert ASSERTS in found.findings[0].issue


class LateSGD(torch.optim.SGD):
    def add_param_group(self, group):
        super().add_param_group({**group, "lr": 0.0} if self.param_groups else group)


class OneStep(torch.optim.SGD):
    def step(self):
        if self.defaults.setdefault("steps", []):
            raise KeyError("a second step")
        self.defaults["steps"].append(super().step())


class Forgetful(torch.optim.lr_scheduler.StepLR):
    def state_dict(self):
        return {}


class LastBatch:
    def __init__(self, num_classes):
        self.num_classes = num_classes
        # As torchmetrics does.
        update = self.update
        self.update = functools.wraps(update)(lambda *masks: update(*masks))

    def reset(self):
        self.masks = None

    def update(self, pred, target):
        self.masks = pred, target

    def compute(self):
        pred, target = (F.one_hot(one.flatten(), self.num_classes).bool() for one in self.masks)
        return (pred & target).sum(0) / (pred | target).sum(0)


SGD = functools.partial(torch.optim.SGD, lr=0.5)
CONTRACTS = {
    "collate": (lambda: sf.collate(torch.stack).only("round_trip"), "torch.stack(", SAME),
    "fields": (
        lambda: sf.collate(lambda samples: {"x": samples[0]["x"][None]}, fields="x: f32[2]"),
        "function(samples)",
        PRINTS,
    ),
    "metric": (lambda: sf.segmentation(LastBatch, running=True), "metric.update(", PRINTS),
    "rotation": (lambda: sf.rotation(lambda m: m.mT, "matrix"), "function(m)", PRINTS),
    "optimizer": (
        lambda: sf.optimizer(functools.partial(LateSGD, lr=0.5), ref=SGD),
        "optimizer.step()",
        PRINTS,
    ),
    "refusal": (
        lambda: sf.optimizer(functools.partial(OneStep, lr=0.5), ref=SGD, events=()),
        "optimizer.step()",
        SAME,
    ),
    "scheduler": (
        lambda: sf.scheduler(lambda one: Forgetful(one, 5), steps=9).only("resumes"),
        "for _ in range(",
        PRINTS,
    ),
}


@pytest.mark.parametrize("name", CONTRACTS)
def test_the_program_makes_a_contracts_calls(name):
    contract, call, outcome = CONTRACTS[name]
    issue = issue_of(contract(), cases=200)
    assert call in program_in(issue), issue
    assert outcome in issue, issue


def test_what_cannot_be_written_is_said():
    issue = issue_of(eval("lambda x: x[1]"), "x: f32[L]")
    assert "# The call cannot be written: the source of <lambda> cannot be found." in issue
    assert "**Incomplete.** This program only builds the inputs." in issue


def test_a_program_that_does_not_fail_is_not_said_to():
    Path("flag").touch()

    def needs_a_file(x):
        assert not Path("flag").exists() or Path("repro.py").exists()

    assert "**Not reproduced.**" in issue_of(needs_a_file, "x: f32[L]")


def test_the_users_text_stays_text():
    def rude(x):
        raise ValueError("a\n```\n@someone <b>#1</b>\n````\nimport os; os.abort() # \r\x1b[2J")

    rude.__name__ = "`@rude"
    issue = issue_of(rude, "x: f32[L]")
    outside = re.sub(r"^(`{3,})\w+\n.*?^\1$", "", issue, flags=re.DOTALL | re.MULTILINE)
    outside = re.sub(r"(`+).*?(?<!`)\1(?!`)", "", outside)
    assert not set("@<`\x1b") & set(outside), outside
    assert "\x1b" not in issue
    assert SAME in issue


def test_a_finding_can_still_be_pickled():
    (finding,) = sf.find(lambda x: x[1], "x: f32[L]", explain_time=0).findings
    copy = pickle.loads(pickle.dumps(finding))
    assert copy == finding
    with pytest.raises(RuntimeError, match="use the original's issue"):
        _ = copy.issue


def test_the_command_reports_a_test_with_its_parameters_and_its_note():
    Path("test_rows.py").write_text(
        "import pytest, shapefuzz as sf\n"
        "@pytest.mark.parametrize('most', [2])\n"
        "@sf.given('x: f32[L]')\n"
        "def test_short(x, most):\n"
        "    assert len(x) <= most\n"
    )
    shapefuzz("check", "test_rows.py", "--no-explain", "--fail-fast")
    (file,) = Path("out/findings").iterdir()
    case = json.loads(file.read_text())
    file.write_text(json.dumps({**case, "expect": "fail", "when": "L > 2", "note": "Too long."}))
    run = shapefuzz("repro", "test_rows.py", file, "--issue", "--no-explain")
    assert run.stdout.startswith("# `test_short`: raises `AssertionError`\n"), run.stderr
    assert "known   when L > 2\n  note    Too long.\n" in run.stdout
    assert "test_short(most=2, x=x)" in program_in(run.stdout)
    assert SAME in run.stdout

    file.write_text(json.dumps({"format": 1, "property": case["property"], "case": {}}))
    run = shapefuzz("repro", "test_rows.py", file, "--issue")
    assert run.returncode == 2
    assert "the case passes, so there is nothing to report" in run.stderr


METHODS = """
@pytest.mark.filterwarnings("error")
class TestRows:
    most = 2

    def is_short(self, x):
        return len(x) <= self.most

    @pytest.fixture
    def unused(self):
        pass

    @sf.given("x: f32[L]")
    def test_short(self, x):
        assert self.is_short(x)

    def test_other(self):
        sf.check(torch.neg, "x: f32[L]")

class Legacy(unittest.TestCase):
    def setUp(self):
        self.most = 2

    @sf.given("x: f32[L]")
    def test_short(self, x):
        self.assertLessEqual(len(x), self.most)
"""


@pytest.mark.parametrize("name", ["TestRows", "Legacy"])
def test_the_program_calls_a_test_that_is_a_method(name):
    case = {"format": 1, "property": f"test_class/{name}-test_short/holds", "case": {"L": 3}}
    Path("case.json").write_text(json.dumps(case))
    run = shapefuzz(
        "repro", write("test_class.py", METHODS), "case.json", "--issue", "--no-explain"
    )
    assert SAME in run.stdout, run
    assert "pytest" not in program_in(run.stdout)


def test_the_title_does_not_blame_a_library_for_code_beside_it(monkeypatch):
    Path("site-packages").mkdir()
    Path("site-packages/summing.py").write_text("def rows(x):\n    return x.sum(1)")
    monkeypatch.syspath_prepend("site-packages")
    summing = importlib.import_module("summing")

    def wrapper(x):
        return summing.rows(x[:, :2])

    def negate(_module, _inputs, result):
        return -result

    def title(function, ref):
        return issue_of(function, "x: f32[B,L]", ref=ref).partition(": wrong")[0]

    hooked = torch.nn.Identity()
    hooked.register_forward_hook(negate)
    assert title(wrapper, summing.rows) == "# `wrapper`, which calls `summing.rows`"
    assert title(summing.rows, wrapper) == "# `summing.rows`"
    assert title(hooked, torch.clone) == "# `torch.nn.Identity`, with the program's own `negate`"


def two_assertions(x):
    assert hasattr(torch, "is_prepared")
    assert len(x) > 1


def test_another_assertion_is_no_reproduction(monkeypatch):
    monkeypatch.setattr(torch, "is_prepared", True, raising=False)
    finding = sf.find(two_assertions, "x: f32[L]", fail_fast=True, explain_time=0).findings[0]
    run = running._run
    monkeypatch.setattr(
        running, "_run", lambda code, *_: run(f"import torch\ndel torch.is_prepared\n{code}")
    )
    assert "Not reproduced" in finding.issue


def test_equal_tensors_get_equal_stand_ins():
    weights = torch.rand(64, 64)
    scope = {"torch": torch}
    exec(tensors.STAND_IN_CODE, scope)
    first, again, other = (
        eval(tensors.tensor_code(one, is_abridged=True), scope)
        for one in (weights, weights.T.contiguous().T, weights.flip(0) * weights)
    )
    assert torch.equal(first, again)
    assert not torch.equal(first.argsort(), other.argsort())
