"""What a search from an example finds, and what it takes for a refusal."""

import ast
import ctypes
import itertools
import re
import sys
import time
from pathlib import Path

import pytest
import torch
import torch._dynamo  # An optimizer imports it, which would take seconds in each worker.
import torch.nn.functional as F
from forked import shapefuzz
from torch import nn, rand, randn

import shapefuzz as sf
from shapefuzz._like.example import signature_text

sys.path.append(str(Path(__file__).parents[2] / "bench" / "like"))
from reported import REPORTED

QUICK = {"cases": 150, "explain_time": 0, "fail_fast": True}
ALL_REAL = torch.ones(2, 6, dtype=torch.long)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def finding(function, *args, **options):
    (found,) = sf.find(function, sf.like(*args), **QUICK | options).findings
    return found


def row(output, label):
    return re.findall(rf"^  {label} +(.*)", output, re.MULTILINE)


def u_net(x):
    return torch.cat([x, F.interpolate(F.max_pool2d(x, 2), scale_factor=2)], 1)


def square_only(x):
    return x.reshape(*x.shape[:2], x.shape[2] ** 2)


def in_fours(x):
    padding = -len(x) % 4
    return F.pad(x, (0, padding)).view(-1, 4).cumsum(1).flatten()[:-padding] + x


def crashes_at_seven(x):
    return ctypes.string_at(0) if len(x) == 7 else x


class Squeezed(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.BatchNorm1d(3).eval()

    def forward(self, x):
        return self.norm(x.mean(2, keepdim=True).squeeze())


@pytest.mark.parametrize(
    ("function", "shape", "cause", "is_right"),
    [
        (u_net, (2, 3, 8, 8), "RuntimeError", lambda dims: 3 in (dims["H"], dims["W"])),
        (square_only, (2, 3, 8, 8), "RuntimeError", lambda dims: dims["H"] != dims["W"]),
        (lambda x: x / x.exp().sum(1), (5, 5), "RuntimeError", lambda dims: dims["B"] != dims["D"]),
        (
            lambda x: x.reshape(2, 3, *x.shape[2:]),
            (2, 3, 5, 6),
            "RuntimeError",
            lambda dims: dims["B"] == 1,
        ),
        (Squeezed(), (4, 3, 5), "ValueError", lambda dims: dims["B"] == 1),
        (nn.Sequential(nn.BatchNorm1d(3)), (4, 3), "ValueError", lambda dims: dims["B"] == 1),
        (lambda x: x.sum(2).squeeze(), (2, 3, 4), "returns", lambda dims: 1 in dims.values()),
        (lambda x: x - x.mean(), (1, 6), "batch_independent", lambda dims: dims["B"] == 2),
        (
            lambda x: x.view(len(x), -1),
            (2, 3, 4),
            "RuntimeError",
            lambda dims: not dims["contiguous"],
        ),
        (lambda x: x / x.norm(dim=1, keepdim=True), (3, 4), "finite", lambda dims: dims["D"] == 1),
        (
            lambda x: x + x.sum((1, 2))[:, None],
            (4, 4, 7),
            "RuntimeError",
            lambda dims: dims["B"] != dims["L"],
        ),
        (in_fours, (6,), "RuntimeError", lambda dims: dims["N"] == 4),
        (crashes_at_seven, (3,), "SIGSEGV", lambda dims: dims["N"] == 7),
    ],
)
@pytest.mark.filterwarnings("ignore:its BatchNorm1d is in training mode")
def test_a_fault_near_the_example_is_found(function, shape, cause, is_right):
    found = finding(function, randn(shape))
    assert cause in found.cause
    assert is_right(found.dims), found


@pytest.mark.parametrize("fault", REPORTED, ids=lambda fault: fault.name)
def test_a_reported_fault_is_found_from_one_example(fault):
    for is_faulty in (True, False):
        function, args, _ = fault.make(is_faulty)
        assert (
            bool(sf.find(function, sf.like(*args), **QUICK | {"cases": 40}).findings) == is_faulty
        )


def test_a_list_that_works_in_one_order_only():
    def first_is_longest(rows):
        return torch.stack(
            [torch.cat([one, one.new_zeros(len(rows[0]) - len(one))]) for one in rows]
        )

    found = finding(first_is_longest, [randn(7), randn(5), randn(3)])
    assert (found.dims["min_L"], found.dims["max_L"]) == (1, 2)


def test_labels_that_lack_a_class():
    def counts(labels):
        return labels.bincount().view(2, 2)

    assert finding(counts, torch.arange(24) % 4).cause == "RuntimeError"


def test_a_tree_is_no_set_of_labels():
    def depths(parents, x):
        depth = []
        for parent in parents.tolist():
            depth.append(0 if parent < 0 else depth[parent] + 1)
        return x * torch.tensor(depth)

    assert not sf.find(depths, sf.like(torch.tensor([-1, 0, 0, 1]), randn(2, 4)), **QUICK).findings


def test_a_second_sequence_that_is_reshaped_with_the_first_length():
    class Cross(nn.Linear):
        def forward(self, x, context):
            return x @ super().forward(context).view(x.shape).mT

    found = finding(Cross(5, 5), randn(2, 6, 5), randn(2, 6, 5))
    assert found.dims["L"] != found.dims["L2"]


def test_a_leak_from_the_padding_is_found_from_an_example_without_any():
    found = finding(lambda x, attention_mask: x.mean(1), randn(2, 6, 4), ALL_REAL)
    assert (found.cause, found.dims["L"]) == ("padding_independent", 2)


def test_a_reference_decides_which_sizes_are_valid():
    found = finding(lambda x: x.reshape(3, 4).sum(1), randn(3, 4), ref=lambda x: x.sum(1))
    assert found.cause == "RuntimeError"


def test_props_take_the_place_of_the_inferred_checks(capsys):
    found = finding(lambda x: x.softmax(0), randn(3, 4), props=[sf.batch_independent("B")])
    assert found.cause == "batch_independent"
    assert not row(capsys.readouterr().out, "props")


def test_a_function_that_returns_a_bool_judges_itself():
    assert finding(lambda x: len(x) != 9, randn(3)).dims["N"] == 9


@pytest.mark.parametrize(
    ("function", "kind"),
    [(lambda x: x @ x, "exception"), (lambda x: ctypes.string_at(0), "crash")],
)
def test_an_example_that_fails_is_a_finding(function, kind):
    found = finding(function, randn(2, 3))
    assert found.kind == kind
    assert "f32[2,3]" in found.report


def test_an_example_that_fails_only_once_is_no_pass(tmp_path):
    def flaky(x):
        if not (tmp_path / "called").exists():
            (tmp_path / "called").touch()
            raise OSError("not ready")

    with pytest.raises(RuntimeError, match=r"failed once \(not ready\)"):
        sf.find(flaky, sf.like(randn(3)))


def test_a_probe_that_hangs_ends():
    def slow(x):
        time.sleep(600 * (len(x) == 6))
        return x

    inferred = sf.like(randn(3))._infer(slow, None, {"timeout": 0.5}, wants_checks=False)
    assert signature_text(inferred).startswith("x: f32[N]; N in 1..")


def picky(x):
    if len(x) == 11:
        raise ValueError("not eleven")
    return (
        x.reshape(1, 1, -1) if len(x) != 9 else F.conv1d(x.reshape(1, 1, -1), x.new_ones(1, 1, 10))
    )


def test_refusals_and_bounds_that_the_search_meets_first_are_printed(capsys):
    result = sf.find(picky, sf.like(randn(3)), props=[sf.finite()])
    assert not result.findings
    assert result.discarded
    refused = "\n".join(row(capsys.readouterr().out, "refused"))
    assert "not eleven" in refused
    assert "Kernel size can't be greater" in refused
    assert not sf.find(sf.may_refuse(picky), "x: f32[N]; N in 1..12").findings
    assert len(sf.find(picky, "x: f32[N]; N in 1..12", explain_time=0).findings) == 2


def relu_in_place(x):
    return x.relu_()


@pytest.mark.parametrize(
    ("function", "x", "check", "why"),
    [
        (lambda x: x.softmax(0), randn(4, 5), 'batch_independent("B")', "for a sample alone"),
        (lambda x: x.cumsum(1), randn(2, 5), 'equivariant("D")', "in another order"),
        (nn.Dropout(), randn(4, 5), "repeatable", "a second call gives another result"),
        (relu_in_place, randn(4, 5), "inputs_unchanged", "it changes an argument"),
        (lambda x: x.log(), randn(4, 5), "finite", "a result is not finite"),
        (lambda x: x.float().exp(), randn(4, 5), "close_to_float64", "no more digits"),
        (
            lambda x: x.detach() * x,
            randn(4, requires_grad=True),
            "gradients_match",
            "autograd gives",
        ),
        (lambda x: x.unique(), rand(4, 5), "returns", "may depend on values"),
    ],
)
def test_a_check_that_fails_on_the_example_is_left(function, x, check, why, capsys):
    assert not sf.find(function, sf.like(x), cases=30, explain_time=0).findings
    output = capsys.readouterr().out
    assert any(one.startswith(check) and why in one for one in row(output, "left")), output
    assert f"sf.{check}" not in row(output, "props")[0]


def test_the_printed_text_gives_the_same_search(capsys):
    def pooled(x, mask, mode):
        return (x * mask[..., None]).sum(1) / x.shape[1]

    briefly = {"explain_time": 0, "fail_fast": True}
    own = sf.find(pooled, sf.like(randn(2, 6, 4), mask=ALL_REAL, mode="mean"), **briefly)
    output = capsys.readouterr().out
    (signature,), (props,), (cases,) = (row(output, one) for one in ("signature", "props", "cases"))
    pasted = sf.find(
        pooled, ast.literal_eval(signature), props=eval(props), cases=int(cases), **briefly
    )
    assert own.findings
    assert (own.findings, own.cases) == (pasted.findings, pasted.cases)


def test_the_command_line_searches_and_replays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test_mine.py").write_text(
        "import torch, shapefuzz as sf\n"
        "def test_pairs():\n"
        "    example = sf.like(torch.randn(8))\n"
        "    sf.check(lambda x: x[::2] + x[1::2], example, cases=50, explain_time=0)\n"
    )
    checked = shapefuzz("check", "test_mine.py", "--fail-fast")
    assert checked.returncode == 1, checked.stderr
    (saved,) = Path("out/findings").glob("*.json")
    replayed = shapefuzz("replay", "test_mine.py", saved)
    assert replayed.returncode == 1, replayed.stderr
    assert "FAIL" in replayed.stdout


def test_a_new_interpreter_infers_the_same():
    example, pool = sf.like(randn(2, 3, 8)), nn.MaxPool1d(4)
    inferred = example._infer(pool, None, {"isolate": "spawn"}, wants_checks=False)
    assert signature_text(inferred) == example.signature(pool)


def _fails_at_odd_lengths(x):
    if x.shape[1] % 2:
        sf.fail("odd", "wrong")
    return x


def _explains_its_error(x):
    try:
        return x.reshape(len(x), -1, 2)
    except RuntimeError as error:
        raise RuntimeError("in the block") from error


def _asserts_a_short_sum(x):
    assert torch.allclose(x[:, :12].sum(1), x.sum(1), atol=1e-3)


_TABLE = torch.arange(64.0)


@pytest.mark.parametrize(
    "function",
    [
        _fails_at_odd_lengths,
        _explains_its_error,
        _asserts_a_short_sum,
        lambda x: torch.stack([x[:, i] + x[:, i + 1] for i in range(0, x.shape[1], 2)]),
        lambda x: torch.stack([x.narrow(1, i, 4) for i in range(0, x.shape[1], 4)]),
        lambda x: x + _TABLE[: x.shape[1] // 2 * 2],
        lambda x: (len(x) < 20, True),
    ],
)
def test_a_fault_is_not_learnt_as_a_bound(function):
    assert sf.find(function, sf.like(torch.randn(3, 8)), fail_fast=True, explain_time=0).findings


def test_what_the_reference_takes_is_not_too_small():
    def slow(x):
        return x.sort(descending=True).values[:, :4].sum(1)

    example = sf.like(torch.randn(3, 8))
    result = sf.find(
        lambda x: x.topk(4).values.sum(1), example, ref=slow, fail_fast=True, explain_time=0
    )
    assert "out of range" in result.findings[0].message


def test_the_example_itself_meets_the_reference():
    example = sf.like(torch.tensor([[1.0, torch.nan], [2.0, 3.0]]))
    options = {"ref": lambda x: x.nansum(1), "cases": 30, "explain_time": 0}
    (finding,) = sf.find(lambda x: x.sum(1), example, **options).findings
    assert finding.property.endswith("/example")


def test_indices_are_found_where_self_loops_are_dropped():
    def messages(x, edges):
        source, target = edges[:, edges[0] != edges[1]]
        return torch.zeros_like(x).index_add(0, target, x[source])

    edges = torch.tensor([[0, 3, 8, 5, 1], [2, 7, 4, 8, 6]])
    assert "in 0..<B" in sf.like(torch.randn(9, 4), edges).signature(messages)


def test_one_packed_sample_keeps_the_check_on_batches():
    def reads_one_too_many(x, cu_seqlens):
        ends = cu_seqlens.tolist()
        return torch.stack([x[start : end + 1].mean(0) for start, end in itertools.pairwise(ends)])

    example = sf.like(torch.randn(7, 4), torch.tensor([0, 7]))
    result = sf.find(reads_one_too_many, example, fail_fast=True, explain_time=0)
    assert "batch_independent" in result.findings[0].report
