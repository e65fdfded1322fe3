"""Tries what the example does not show: negative values, and an empty sample.

A function need not take those, so a failure is no finding. The user is told of it.
"""

from __future__ import annotations

from dataclasses import replace

from shapefuzz._like.probes import Outcome, Probes
from shapefuzz._like.subject import Subject
from shapefuzz._like.tree import Tensor, name_at
from shapefuzz._like.values import readable


def _trouble(outcome: Outcome) -> str:
    if not outcome:
        return outcome.message
    return "" if outcome.is_finite else "a result is not finite"


def _is_positive_by_habit(node: Tensor, subject: Subject) -> bool:
    """As what `torch.rand` gives is, unlike a mask or a scale."""
    values, example = node.values, subject.at(node.path)
    if node.is_integer or values.form or (values.lo, values.hi) != (0, 1):
        return False
    return example.is_meta or len(readable(example).unique()) > 8


def try_negative_values(probes: Probes, subject: Subject) -> None:
    """Values that a reference takes are valid, so with one the range grows."""
    model = probes.model
    if _trouble(probes.varied()):
        return
    for node in [one for one in model.tensors if _is_positive_by_habit(one, subject)]:
        wider = replace(node.values, lo=-1)
        tried = (probes.varied(values={node: one}) for one in (wider, replace(wider, hi=0)))
        if why := next(filter(None, map(_trouble, tried)), ""):
            model.limits.append(f"negative values in {name_at(node.path)}: {why}")
        elif subject.reference is not None:
            node.values = wider


def try_an_empty_sample(probes: Probes) -> None:
    if not probes.model.lengths or _trouble(probes.varied()):
        return
    if why := _trouble(probes.varied(has_empty_sample=True)):
        probes.model.limits.append(f"a sample of length 0: {why}")
