"""Whether two items collate. A batch must hold each item as the item collates alone."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz._dataset.fields import Path, fields_of, forms_of, name_of, with_fields
from shapefuzz._outputs import as_tensor

Collate = Callable[[list[Any]], Any]


@dataclass(frozen=True)
class Fault:
    path: Path
    what: str
    error: Exception | None = None


def copied(item: Any) -> Any:
    return with_fields(
        item,
        lambda _, field: field.clone() if isinstance(field, torch.Tensor) else copy.copy(field),
    )


def collated(collate: Collate, items: list[Any]) -> Any:
    """From copies, since a collate function may change its items."""
    return collate([copied(item) for item in items])


def _error_of(collate: Collate, items: list[Any]) -> Exception | None:
    try:
        collated(collate, items)
    except Exception as error:
        return error
    return None


def _differences(one: Any, other: Any) -> list[Path]:
    """The fields whose forms differ, the weightiest first."""
    ones, others = forms_of(one), forms_of(other)

    def weight(path: Path) -> int:
        if path not in ones or path not in others:
            return -1
        return next(
            rank for rank, (a, b) in enumerate(zip(ones[path], others[path], strict=True)) if a != b
        )

    return sorted(
        (path for path in ones | others if ones.get(path) != others.get(path)), key=weight
    )


def _culprit(collate: Collate, one: Any, other: Any) -> Path:
    """The field that by itself makes the two raise, or else the likeliest."""
    differences = _differences(one, other)
    others = dict(fields_of(other))
    if others.keys() != dict(fields_of(one)).keys():
        return differences[0]
    for path in [*differences, *others]:
        mixed = with_fields(one, lambda at, field: others[at] if at == path else field)  # noqa: B023
        if _error_of(collate, [one, mixed]) or _error_of(collate, [mixed, one]):
            return path
    return differences[0] if differences else ()


def _windows(batch: torch.Tensor, alone: torch.Tensor) -> Iterator[torch.Tensor]:
    """Where one of two items can lie: at the start or the end of each axis."""
    windows = [batch]
    for axis, size in enumerate(alone.shape):
        starts = {0, batch.shape[axis] - size} if batch.shape[axis] >= size else set()
        # Padding may be on both sides.
        starts |= {(start + extra) // 2 for start in starts if start for extra in (0, 1)}
        windows = [window.narrow(axis, start, size) for window in windows for start in starts]
    yield from windows


def _holds(batch: torch.Tensor, alone: torch.Tensor) -> bool:
    if batch.dim() != alone.dim():
        return False
    if batch.dtype == alone.dtype and not batch.is_floating_point():
        return any(torch.equal(window, alone) for window in _windows(batch, alone))
    epsilon = max(
        (torch.finfo(one.dtype).eps for one in (batch, alone) if one.is_floating_point()), default=0
    )
    # Rounding is no fault in a real number, but is in an integer.
    rtol = 8 * epsilon if alone.is_floating_point() else 0
    return any(
        torch.allclose(window.double(), alone.double(), rtol, rtol / 8, equal_nan=True)
        for window in _windows(batch, alone)
    )


def _tensors_of(batch: object) -> dict[Path, torch.Tensor]:
    tensors = {path: as_tensor(field) for path, field in fields_of(batch)}
    return {
        path: tensor.detach()
        for path, tensor in tensors.items()
        if tensor is not None
        and tensor.dim() > 0
        and tensor.layout == torch.strided
        and not tensor.is_nested
        and not tensor.is_complex()
    }


def _broadcasts(batch: torch.Tensor, alone: torch.Tensor, twice: torch.Tensor) -> bool:
    """Whether an axis of size 1 that is not the batch's has been repeated, and not padded."""
    if batch.dim() != alone.dim() or twice.dim() != alone.dim():
        return False
    for axis, size in enumerate(alone.shape):
        if size == twice.shape[axis] == 1 and batch.shape[axis] > 1 and alone.numel() > 0:
            shape = list(alone.shape)
            shape[axis] = batch.shape[axis]
            if _holds(batch, alone.expand(shape)):
                return True
    return False


def _losses(collate: Collate, pair: list[Any]) -> dict[Path, str]:
    """By the batch's field."""
    batch = collated(collate, pair)
    present = {path[:depth] for path, _ in fields_of(batch) for depth in range(len(path) + 1)}
    tensors = _tensors_of(batch)
    losses = {}
    for item in pair:
        alone, twice = collated(collate, [item]), collated(collate, [item, item])
        doubled = _tensors_of(twice)
        # Where the two have other fields, the batch is a list with an entry for each item.
        if (
            dict(fields_of(alone)).keys() <= dict(fields_of(twice)).keys()
            and doubled.keys() == _tensors_of(alone).keys()
        ):
            losses |= {path: "is dropped" for path, _ in fields_of(alone) if path not in present}
        for path, tensor in _tensors_of(alone).items():
            if path not in tensors or path not in doubled or doubled[path].shape == tensor.shape:
                continue
            if not _holds(tensors[path], tensor):
                losses[path] = "has other values in the batch than alone"
            elif _broadcasts(tensors[path], tensor, doubled[path]):
                losses[path] = "is broadcast"
    return losses


def _with_other_values(item: Any, shift: int) -> Any:
    def change(_: Path, field: Any) -> Any:
        if isinstance(field, list):
            return [change((), one) for one in field]
        if as_tensor(field) is None:
            return field
        return (
            field ^ True if "bool" in str(getattr(field, "dtype", type(field))) else field + shift
        )

    return with_fields(item, change)


def _silent_fault(collate: Collate, pair: list[Any]) -> Fault | None:
    losses = _losses(collate, pair)
    if not losses:
        return None
    try:
        # What also happens to items of one form is meant: mixing, noise, offsets.
        meant = {
            path for item in pair for path in _losses(collate, [item, _with_other_values(item, 1)])
        }
        # A value may equal the padding or its neighbour by chance, but not once both have changed.
        again = _losses(collate, [_with_other_values(pair[0], 2), _with_other_values(pair[1], 5)])
    except Exception:
        meant, again = set(_losses(collate, [pair[0], pair[0]])), losses
    for path, what in losses.items():
        if path in meant or (what == "is broadcast" and again.get(path) != what):
            continue
        differences = _differences(*pair)
        own = next(
            (one for one in differences if one[: len(path)] == path or path[: len(one)] == one),
            None,
        )
        if own is not None:
            return Fault(own, what)
        if differences and path not in forms_of(pair[0]):
            return Fault(differences[0], f'becomes "{name_of(path)}", which {what}')
    return None


def fault_of(collate: Collate, one: Any, other: Any) -> Fault | None:
    """In either order, since a collate function often trusts the first item."""
    for pair in ([one, other], [other, one]):
        if (error := _error_of(collate, pair)) is not None:
            return Fault(
                _culprit(collate, one, other), f"raises {type(error).__name__}: {error}", error
            )
        # A function that needs several items, as mixup does, has nothing to be compared with.
        if not any(_error_of(collate, [item]) for item in pair) and (
            fault := _silent_fault(collate, pair)
        ):
            return fault
    return None
