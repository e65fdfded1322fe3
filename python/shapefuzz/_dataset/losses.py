"""What a batch of two loses of its items. It must hold each as the item collates alone."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz._dataset.fields import Collate, Path, fields_of, name_of, with_fields
from shapefuzz._outputs import as_tensor

_DROPPED = "is dropped"
_COPIED = "has one item's values in the place of both"
_CHANGED = "has other values in the batch than alone"
_BROADCAST = "is broadcast"
#: Enough to see a mask that takes one token in ten.
_REPEATS = 32
_FIRST, _LAST = 0, 1


def _is_same(batch: torch.Tensor, alone: torch.Tensor) -> bool:
    if batch.shape != alone.shape:
        return False
    if batch.dtype == alone.dtype and not batch.is_floating_point():
        return torch.equal(batch, alone)
    epsilons = [torch.finfo(one.dtype).eps for one in (batch, alone) if one.is_floating_point()]
    # Rounding is no fault in a real number, but is in an integer.
    rtol = 8 * max(epsilons) if alone.is_floating_point() else 0
    sizes = alone.double().abs().nan_to_num(0, 0)
    atol = rtol * sizes.mean().item() if alone.numel() else 0
    return torch.allclose(batch.double(), alone.double(), rtol, atol, equal_nan=True)


@dataclass(frozen=True)
class _Row:
    """One field of an item that has been collated alone, to be looked for in a batch of two."""

    alone: torch.Tensor
    batch_axis: int

    def places_in(self, batch: torch.Tensor) -> set[int]:
        """First, last, both or neither. Along the other axes, padding may lie on any side."""
        if batch.dim() != self.alone.dim():
            return set()
        room = [have - need for have, need in zip(batch.shape, self.alone.shape, strict=True)]
        if min(room) < 0:
            return set()
        places = set()
        for place in (_FIRST, _LAST):
            windows = [batch]
            for axis, (size, spare) in enumerate(zip(self.alone.shape, room, strict=True)):
                starts = (
                    {place * spare}
                    if axis == self.batch_axis
                    else {0, spare // 2, -(-spare // 2), spare}
                )
                windows = [
                    window.narrow(axis, start, size) for window in windows for start in starts
                ]
            if any(_is_same(window, self.alone) for window in windows):
                places.add(place)
        return places

    def is_broadcast_in(self, batch: torch.Tensor) -> bool:
        """Whether an axis of size 1 has been repeated, and not padded."""
        for axis, size in enumerate(self.alone.shape):
            if axis != self.batch_axis and size == 1 < batch.shape[axis] and self.alone.numel() > 0:
                shape = list(self.alone.shape)
                shape[axis] = batch.shape[axis]
                # Wherever it seems to lie, since the other item may look like it.
                if _Row(self.alone.expand(shape), self.batch_axis).places_in(
                    batch
                ) >= self.places_in(batch):
                    return True
        return False


def _row_of(alone: torch.Tensor, twice: torch.Tensor) -> _Row | None:
    """None unless two copies of the item give two copies of the field, which offsets do not."""
    if alone.dim() != twice.dim():
        return None
    axes = [axis for axis in range(alone.dim()) if twice.shape[axis] != alone.shape[axis]]
    if len(axes) != 1 or not _is_same(twice, torch.cat([alone, alone], axes[0])):
        return None
    return _Row(alone, axes[0])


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


def _losses(collate: Collate, pair: list[Any]) -> dict[Path, str]:
    """By the batch's field."""
    batch = collate(pair)
    references = [(collate([item]), collate([item, item])) for item in pair]
    losses = {path: _DROPPED for reference in references for path in _dropped(batch, *reference)}
    tensors = [(_tensors_of(alone), _tensors_of(twice)) for alone, twice in references]
    first_in_order: dict[int, Path] = {}
    for path, field in _tensors_of(batch).items():
        rows = [
            _row_of(alone[path], twice[path])
            for alone, twice in tensors
            if path in alone and path in twice
        ]
        if len(rows) != 2 or rows[0] is None or rows[1] is None:
            continue
        places = rows[0].places_in(field), rows[1].places_in(field)
        if not all(places):
            is_copied = any(_is_same(field, twice[path]) for _, twice in tensors)
            losses[path] = _COPIED if is_copied else _CHANGED
        elif rows[0].is_broadcast_in(field) or rows[1].is_broadcast_in(field):
            losses[path] = _BROADCAST
        elif places in (({_FIRST}, {_LAST}), ({_LAST}, {_FIRST})):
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


def _random_fields(collate: Collate, pair: list[Any]) -> set[Path]:
    first, *others = (_tensors_of(collate(pair)) for _ in range(_REPEATS))
    return {
        path
        for path, field in first.items()
        for other in others
        if path not in other or not _is_same(other[path], field)
    }


def unmeant_losses(collate: Collate, pair: list[Any]) -> dict[Path, str]:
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
