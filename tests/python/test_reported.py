"""The four reported faults, in Python, shrink to the cases that the C++ targets give."""

import json
from pathlib import Path

import torch
from torch.utils.data import default_collate

import shapefuzz as sf

CORPUS = Path(__file__).parents[2] / "corpus"


def expect_cases_of_corpus(domain, contract, count):
    kept = [
        json.loads(path.read_text())["case"] for path in (CORPUS / domain / "reported").iterdir()
    ]
    findings = sf.find(contract, explain_time=0).findings
    assert len([finding for finding in findings if finding.case in kept]) >= count, findings


def test_collate():
    contract = sf.collate(default_collate, ragged="any_axis", fields=True, scalars=True)
    expect_cases_of_corpus("collate", contract.only("round_trip"), 1)


def unchecked_iou(pred, target, _classes):
    intersection = (target * pred).sum()
    return intersection / (target.sum() + pred.sum() - intersection)


def test_segmentation():
    masks = ["one_hot", "one_hot_last", "index", "rgb_wrapped", "rgb_last"]
    options = {
        "task": "binary",
        "dtypes": "f32",
        "reduction": "macro",
        "max_batch": 8,
        "max_side": 224,
    }
    contract = sf.segmentation(unchecked_iou, pred="one_hot", labels=masks, **options)
    expect_cases_of_corpus("segmentation", contract.only("perfect_prediction"), 2)


def level_by_level(parents, rest, _pose, _twist, leaf_rot):
    """Only the part of a solver that has the fault: it takes the deepest level for the leaves."""
    depths = []
    for parent in parents:
        depths.append(0 if parent < 0 else depths[parent] + 1)
    deepest = torch.tensor([joint for joint, depth in enumerate(depths) if depth == max(depths)])
    rotations = torch.eye(3, dtype=rest.dtype).repeat(len(rest), len(parents), 1, 1)
    return rotations.index_copy(1, deepest, rotations[:, deepest] @ leaf_rot)


def test_kinematics():
    expect_cases_of_corpus("kinematics", sf.kinematics(level_by_level).only("round_trip"), 2)


def track_frame(_pose, rendering_loss):
    with torch.no_grad():
        rendering_loss().requires_grad_().backward()


def test_optimizer():
    contract = sf.optimizer(torch.optim.Adam, backward=track_frame)
    expect_cases_of_corpus("optimizer", contract.only("matches_reference"), 1)
