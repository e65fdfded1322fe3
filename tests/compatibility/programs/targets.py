"""Frozen: a user's file for `python -m shapefuzz`. The cases in format1/python come from it."""

import torch

import shapefuzz as sf

sf.target("collate/stack", sf.collate(torch.stack).only("round_trip"))


@sf.given("prediction: f32[B,1]; target: f32[B]")
def test_errors(prediction, target):
    assert (prediction - target).numel() == len(target)
