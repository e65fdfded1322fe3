"""Whether two items collate, and if not, which field is to blame."""

from __future__ import annotations

import copy
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz._dataset.fields import Collate, Path, fields_of, forms_of, name_of, with_fields
from shapefuzz._dataset.losses import unmeant_losses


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


def _silent_fault(collate: Collate, pair: list[Any], ignored: Collection[str]) -> Fault | None:
    differences = _differences(*pair)
    for path, what in unmeant_losses(lambda items: collated(collate, items), pair).items():
        if name_of(path) in ignored:
            continue
        related = (
            one for one in differences if one[: len(path)] == path or path[: len(one)] == one
        )
        if (own := next(related, None)) is not None:
            return Fault(own, what)
        if path in forms_of(pair[0]) or not differences:
            return Fault(path, what)
        return Fault(differences[0], f'becomes "{name_of(path)}", which {what}')
    return None


def fault_of(collate: Collate, one: Any, other: Any, ignored: Collection[str]) -> Fault | None:
    """In either order, since a collate function often trusts the first item."""
    for pair in ([one, other], [other, one]):
        if (error := _error_of(collate, pair)) is not None:
            return Fault(
                _culprit(collate, one, other), f"raises {type(error).__name__}: {error}", error
            )
        # A function that needs several items, as mixup does, has nothing to be compared with.
        if not any(_error_of(collate, [item]) for item in pair) and (
            fault := _silent_fault(collate, pair, ignored)
        ):
            return fault
    return None
