"""What a batch of two loses of its items. It must hold each as the item collates alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from shapefuzz._dataset.fields import Path, fields_of, name_of, with_fields
from shapefuzz._dataset.rows import FIRST, LAST, is_same, row_of
from shapefuzz._outputs import as_tensor

_Collate = Callable[[list[Any]], Any]

_DROPPED = "is dropped"
_COPIED = "has one item's values in the place of both"
_CHANGED = "has other values in the batch than alone"
_BROADCAST = "is broadcast"
#: Enough to see a mask that takes one token in ten.
_REPEATS = 32


def _as_values(field: object) -> torch.Tensor | None:
    """A list of ids or paths must keep its items' order too."""
    if isinstance(field, list) and field and all(isinstance(one, str) for one in field):
        return torch.tensor([hash(one) for one in field])
    return as_tensor(field)


def _tensors_of(batch: object) -> dict[Path, torch.Tensor]:
    tensors = {path: _as_values(field) for path, field in fields_of(batch)}
    return {
        path: tensor.detach()
        for path, tensor in tensors.items()
        if tensor is not None
        and tensor.layout == torch.strided
        and not tensor.is_nested
        and not tensor.is_complex()
    }


def _dropped(batch: object, alone: object, twice: object) -> list[Path]:
    own = dict(fields_of(alone)).keys()
    # Otherwise the batch is a list with an entry for each item, and paths say nothing.
    if (
        not own <= dict(fields_of(twice)).keys()
        or _tensors_of(alone).keys() != _tensors_of(twice).keys()
    ):
        return []
    present = {path[:depth] for path, _ in fields_of(batch) for depth in range(len(path) + 1)}
    return [path for path in own if path not in present]


def _losses(collate: _Collate, pair: list[Any]) -> dict[Path, str]:
    """By the batch's field."""
    batch = collate(pair)
    references = [(collate([item]), collate([item, item])) for item in pair]
    losses = {path: _DROPPED for reference in references for path in _dropped(batch, *reference)}
    tensors = [(_tensors_of(alone), _tensors_of(twice)) for alone, twice in references]
    first_in_order: dict[int, Path] = {}
    for path, field in _tensors_of(batch).items():
        rows = [
            row_of(alone[path], twice[path])
            for alone, twice in tensors
            if path in alone and path in twice
        ]
        if len(rows) != 2 or rows[0] is None or rows[1] is None:
            continue
        places = rows[0].places_in(field), rows[1].places_in(field)
        if not all(places):
            is_copied = any(is_same(field, twice[path]) for _, twice in tensors)
            losses[path] = _COPIED if is_copied else _CHANGED
        elif rows[0].is_broadcast_in(field) or rows[1].is_broadcast_in(field):
            losses[path] = _BROADCAST
        elif places in (({FIRST}, {LAST}), ({LAST}, {FIRST})):
            (order,) = places[0]
            first_in_order.setdefault(order, path)
            if len(first_in_order) == 2:
                losses[path] = (
                    f'has the items in another order than "{name_of(first_in_order[1 - order])}"'
                )
    return losses


def with_other_values(item: Any, shift: int) -> Any:
    def change(_: Path, field: Any) -> Any:
        if isinstance(field, list):
            return [change((), one) for one in field]
        if as_tensor(field) is None:
            return field
        return (
            field ^ True if "bool" in str(getattr(field, "dtype", type(field))) else field + shift
        )

    return with_fields(item, change)


def _random_fields(collate: _Collate, pair: list[Any]) -> set[Path]:
    first, *others = (_tensors_of(collate(pair)) for _ in range(_REPEATS))
    return {
        path
        for path, field in first.items()
        for other in others
        if path not in other or not is_same(other[path], field)
    }


def unmeant_losses(collate: _Collate, pair: list[Any]) -> dict[Path, str]:
    """Without noise, and the mixing that also happens to two items of one form."""
    losses = _losses(collate, pair)
    if not losses:
        return losses
    noisy = _random_fields(collate, pair)
    try:
        mixed = {
            path
            for item in pair
            for path, what in _losses(collate, [item, with_other_values(item, 1)]).items()
            if what == _CHANGED
        }
        # A value may equal the padding or its neighbour by chance, but not once both have changed.
        again = _losses(collate, [with_other_values(pair[0], 2), with_other_values(pair[1], 5)])
    except Exception:
        mixed, again = set(), losses
    return {
        path: what
        for path, what in losses.items()
        if path not in noisy | mixed
        and (what in (_DROPPED, _CHANGED, _COPIED) or again.get(path) == what)
    }
