"""Finds the shapes that break tensor code, and shrinks each to the smallest."""

from importlib import metadata as _metadata

from shapefuzz._checks import (
    Check,
    batch_independent,
    close_to_float64,
    device_independent,
    equivariant,
    finite,
    gradients_match,
    inputs_unchanged,
    layout_independent,
    matches_compiled,
    matches_exported,
    no_index_overflow,
    opcheck,
    padding_independent,
    repeatable,
    returns,
)
from shapefuzz._contract import Contract
from shapefuzz._contracts.collate import collate
from shapefuzz._contracts.kinematics import kinematics
from shapefuzz._contracts.optimizer import optimizer
from shapefuzz._contracts.rotation import rotation
from shapefuzz._contracts.scheduler import scheduler
from shapefuzz._contracts.segmentation import segmentation
from shapefuzz._contracts.train_step import train_step
from shapefuzz._dataset.scan import DatasetFailure, check_dataset
from shapefuzz._given import given, target
from shapefuzz._like.example import like
from shapefuzz._like.guard import may_refuse
from shapefuzz._options import Options
from shapefuzz._results import Failure, Finding, Result
from shapefuzz._search import check, find
from shapefuzz._source import Source
from shapefuzz._verdicts import assume, device, fail, use_config

__version__ = _metadata.version("shapefuzz")

__all__ = [
    "Check",
    "Contract",
    "DatasetFailure",
    "Failure",
    "Finding",
    "Options",
    "Result",
    "Source",
    "assume",
    "batch_independent",
    "check",
    "check_dataset",
    "close_to_float64",
    "collate",
    "device",
    "device_independent",
    "equivariant",
    "fail",
    "find",
    "finite",
    "given",
    "gradients_match",
    "inputs_unchanged",
    "kinematics",
    "layout_independent",
    "like",
    "matches_compiled",
    "matches_exported",
    "may_refuse",
    "no_index_overflow",
    "opcheck",
    "optimizer",
    "padding_independent",
    "repeatable",
    "returns",
    "rotation",
    "scheduler",
    "segmentation",
    "target",
    "train_step",
    "use_config",
]
