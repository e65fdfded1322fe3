"""Frozen: a user's pytest file. Add to it, but change no line."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import shapefuzz as sf

FORMAT_1 = Path(__file__).parents[1] / "compatibility" / "format1"


@sf.given("x: f32[B,L]", cases=20)
def test_given_leaves_fixtures_to_pytest(x, tmp_path):
    sf.assume(x.shape[1] > 1)
    assert tmp_path.is_dir()
    assert x.device == torch.device(sf.device())


def test_every_check_and_option(tmp_path):
    checks = [
        sf.batch_independent("B"),
        sf.layout_independent(),
        sf.device_independent(),
        sf.close_to_float64(rtol=1e-4, atol=1e-5),
        sf.gradients_match(),
        sf.inputs_unchanged(),
        sf.finite(),
        sf.repeatable(),
        sf.returns("f32[B,C]"),
    ]
    result = sf.find(
        torch.tanh,
        "x: f32[B,C] grad",
        ref=lambda x: -torch.tanh(-x),
        rtol=1e-4,
        atol=1e-5,
        props=checks,
        seed=3,
        cases=20,
        time="10m",
        timeout=60,
        explain_time=0,
        fail_fast=True,
        device="cpu",
        jobs=1,
        memory=2**32,
        isolate=True,
        out=tmp_path,
    )
    assert (result.status, result.findings, result.known) == ("pass", [], [])
    assert result.cases + result.discarded == 20
    assert result.seconds > 0


def test_a_failure_has_its_finding(tmp_path):
    with pytest.raises(sf.Failure) as raised:
        sf.check(lambda x: x.view(1), "x: f32[L] contiguous", out=tmp_path, explain_time=60)
    [finding] = raised.value.findings
    assert isinstance(raised.value, AssertionError)
    assert (finding.kind, finding.cause, finding.rate) == ("exception", "RuntimeError", 1)
    assert (finding.case, finding.dims["L"], finding.rule) == ({"L": 2}, 2, "L > 1")
    assert "size 2" in finding.message
    assert "view" in finding.op
    assert "import torch" in finding.repro
    assert finding.property in finding.report
    assert finding.calls_to_find > 0
    assert finding.calls_to_shrink > 0
    assert json.loads(Path(finding.file).read_text())["fingerprint"] == finding.fingerprint


def test_every_draw():
    def draw(source: sf.Source):
        source.real("real", 0, 1)
        source.flag("flag")
        source.choice("side", ["right", "left"])
        source.permutation("order", source.dim("N", 1, 4))
        source.group("group", lambda part: part.integer("integer", -5, 5))
        source.option("extra", lambda part: part.integer("", 0, 9))
        parents = source.list("nodes", 1, 8, lambda node: node.earlier("parent"))
        source.index("chosen", "nodes", len(parents))
        source.note("edges", len(parents) - 1)
        shape = source.shape("shape", 1, 3, 1, 4)
        return parents, source.tensor("x", torch.float32, shape, 0, 1, contiguous=True)

    def has_two_nodes_at_most(parents, _x):
        if len(parents) > 2:
            sf.fail("nodes", "too many")

    [finding] = sf.find(has_two_nodes_at_most, draw, explain_time=0).findings
    assert (finding.cause, finding.dims["edges"]) == ("nodes", 2)


def test_contracts():
    def train():
        weight = torch.ones(2, requires_grad=True)
        return [weight], lambda: weight.sum()

    def fails(contract: sf.Contract):
        return bool(sf.find(contract, cases=30, explain_time=0, fail_fast=True).findings)

    def sgd(groups):
        return torch.optim.SGD(groups, lr=0.1)

    padder = sf.collate(lambda samples: torch.nn.utils.rnn.pad_sequence(samples, batch_first=True))
    assert "round_trip" in padder.properties
    assert not fails(padder.only("round_trip"))
    assert not fails(sf.optimizer(sgd, ref=sgd))
    assert fails(sf.segmentation(lambda _pred, _target, classes: torch.zeros(classes)))
    assert fails(sf.kinematics(lambda _parents, rest, _pose, _twist, _leaf_rot: rest))
    assert fails(sf.train_step(train))


def test_a_dataset():
    items = [{"x": torch.zeros(3 if index == 30 else 2)} for index in range(40)]
    assert sf.check_dataset(items, limit=20, progress=False, ignore=()) == 20
    with pytest.raises(sf.DatasetFailure) as raised:
        sf.check_dataset(items, collate_fn=torch.utils.data.default_collate, progress=False)
    assert 30 in raised.value.indices
    assert "x" in raised.value.field


def test_stored_cases_replay_from_the_command_line():
    program = FORMAT_1.parent / "programs" / "targets.py"
    command = ["replay", program, "--corpus", FORMAT_1 / "python", "--json", "-"]
    run = subprocess.run(
        [sys.executable, "-m", "shapefuzz", *command], capture_output=True, text=True, check=False
    )
    statuses = [result["status"] for result in json.loads(run.stdout)["results"]]
    assert run.returncode == 0, run.stderr
    assert statuses == ["known"] * len(list((FORMAT_1 / "python").rglob("*.json")))
