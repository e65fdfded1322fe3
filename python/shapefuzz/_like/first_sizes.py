"""Finds sizes at which an annotated function works, since annotations give only their names."""

from __future__ import annotations

import itertools
import re

import torch

from shapefuzz._like.probes import Outcome, Probes
from shapefuzz._like.subject import Function

_MOST_PROBES = 400


def _starts(names: list[str]) -> list[dict[str, int]]:
    distinct = dict(zip(names, itertools.count(2)))
    return [
        distinct,
        dict(zip(names, itertools.count(len(names) + 1, -1))),
        *({name: times * size for name, size in distinct.items()} for times in (4, 16)),
        *(dict.fromkeys(names, size) for size in (2, 4, 16, 64)),
    ]


def _hinted_sizes(function: Function, outcome: Outcome) -> list[int]:
    """From the error, the operator that failed, and the module's own numbers."""
    sizes = [int(one) for one in re.findall(r"(?<![a-z]{2})\d+", outcome.message)]
    sizes += [size for shape in outcome.operator.shapes[::-1] for size in shape]
    owner = getattr(function, "__self__", function)
    if isinstance(owner, torch.nn.Module):
        sizes += [one for one in vars(owner).values() if type(one) is int]
        sizes += [size for one in itertools.islice(owner.parameters(), 4) for size in one.shape]
    return [size for size in dict.fromkeys([*sizes, 3, 4, 2, 8, 1]) if 0 < size <= 1 << 16][:14]


def _merit(outcome: Outcome) -> tuple[bool, int]:
    return bool(outcome), outcome.progress


def find_first_sizes(probes: Probes, function: Function) -> Outcome:
    """Sets each dim's base. If no sizes work, gives the outcome of the call that came furthest."""
    names = list(probes.model.dims)
    tried: list[tuple[dict[str, int], Outcome]] = []
    expanded: set[tuple[int, str]] = set()
    waiting = _starts(names)
    while waiting and len(tried) < _MOST_PROBES:
        values = waiting.pop(0)
        tried.append((values, probes.with_dims(values)))
        if tried[-1][1]:
            break
        # Each new failure suggests sizes, and the one that came furthest goes first.
        for values, outcome in [] if waiting else sorted(tried, key=lambda one: -one[1].progress):
            key = outcome.progress, re.sub(r"\d+", "", outcome.message)
            if key not in expanded:
                expanded.add(key)
                hints = _hinted_sizes(function, outcome)
                waiting = [values | {name: size} for size in hints for name in reversed(names)]
                # A weight may meet a sum of sizes, or a multiple of one.
                waiting += [
                    values | {name: size}
                    for got, want in itertools.permutations(hints[:4], 2)
                    for name, value in values.items()
                    for size in (value + want - got, value * want // got)
                    if size > 0
                ]
                waiting += [
                    values | dict.fromkeys(pair, size)
                    for size in hints[:4]
                    for pair in itertools.combinations(names, 2)
                ]
                break
    values, outcome = max(tried, key=lambda one: _merit(one[1]))
    for name, dim in probes.model.dims.items():
        dim.base = values[name]
    for slot, size in probes.model.sizes().items():
        slot.size = slot.fixed = size
    return outcome
