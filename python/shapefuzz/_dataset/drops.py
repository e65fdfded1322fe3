"""Whether a batch holds each of its items at all. Comparing fields cannot tell: a collate function
that keeps only the first item is right about every item alone."""

from __future__ import annotations

import contextlib
import random
import sys
from collections.abc import Iterator
from typing import Any

import torch

from shapefuzz._dataset.fields import Collate
from shapefuzz._outputs import Outputs
from shapefuzz._tensors import plain


@contextlib.contextmanager
def _same_random_numbers() -> Iterator[None]:
    """Otherwise noise would make every batch differ from every other."""
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        if (numpy_random := sys.modules.get("numpy.random")) is not None:
            undo.callback(numpy_random.set_state, numpy_random.get_state())
        yield


def _contents(collate: Collate, items: list[Any]) -> Outputs:
    with _same_random_numbers():
        return Outputs(collate(items))


def _is_equal(one: torch.Tensor, other: torch.Tensor) -> bool:
    if one.is_nested or other.is_nested:
        return False
    one, other = plain(one), plain(other)
    return one.shape == other.shape and bool(((one == other) | (one.isnan() & other.isnan())).all())


def _is_same(one: Outputs, other: Outputs) -> bool:
    return one.structure == other.structure and all(map(_is_equal, one.tensors, other.tensors))


def is_nothing(batch: object) -> bool:
    return batch is None or (isinstance(batch, list | tuple | dict) and not batch)


def _is_dropped(collate: Collate, items: list[Any], position: int, others: list[Any]) -> bool:
    batch, doubled = _contents(collate, items), _contents(collate, [items[position]] * 2)
    is_dropped = False
    for other in others:
        # It must differ in what the function reads.
        if other is None or _is_same(doubled, _contents(collate, [other] * 2)):
            continue
        # One alone proves nothing: padding can make two items look alike.
        if not _is_same(
            batch, _contents(collate, [*items[:position], other, *items[position + 1 :]])
        ):
            return False
        is_dropped = True
    return is_dropped


def _is_dropped_whatever_the_noise(
    collate: Collate, items: list[Any], position: int, others: list[Any]
) -> bool:
    """Dropout can hide all of a small item, but not under every seed."""
    with _same_random_numbers():
        for seed in range(16):
            if not _is_dropped(collate, items, position, others):
                return False
            torch.default_generator.manual_seed(seed)
            random.seed(seed)
            if (numpy_random := sys.modules.get("numpy.random")) is not None:
                numpy_random.seed(seed)
    return True


def first_dropped(collate: Collate, items: list[Any], others: list[Any]) -> int | None:
    """The position of an item that any of `others` can replace without changing the batch."""
    for position, item in enumerate(items):
        # None marks an item that failed to load, which is there to be dropped.
        if item is not None and _is_dropped_whatever_the_noise(collate, items, position, others):
            return position
    return None
