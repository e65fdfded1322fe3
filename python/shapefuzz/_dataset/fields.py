"""An item or a batch as a tree of fields."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any, NamedTuple

import torch

Collate = Callable[[list[Any]], Any]
#: The keys and positions that lead to a field.
Path = tuple[object, ...]


class Form(NamedTuple):
    """What of a field decides whether it collates. The weightier differences come first."""

    kind: str
    dtype: str = ""
    rank: int = 0
    shape: tuple[int, ...] = ()

    def __str__(self) -> str:
        sizes = f"[{','.join(map(str, self.shape))}]" if self.rank or self.kind == "Tensor" else ""
        return f"{self.kind} {self.dtype}{sizes}".strip()


def _children(value: Any, is_top: bool) -> list[tuple[object, object]] | None:
    """None for a field. Below the top, a list of plain values, such as tokens, is one."""
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, tuple | list):
        is_plain = isinstance(value, list) and all(
            isinstance(one, int | float | str) for one in value
        )
        return (
            None
            if is_plain and not (is_top and len(set(map(type, value))) > 1)
            else list(enumerate(value))
        )
    if dataclasses.is_dataclass(value):
        return [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    return None


def fields_of(value: object, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    children = _children(value, not path)
    if not children:
        yield path, value
    for key, child in children or ():
        yield from fields_of(child, (*path, key))


def with_fields(value: Any, change: Callable[[Path, Any], object], path: Path = ()) -> Any:
    """A copy with `change(path, field)` for each field."""
    children = _children(value, not path)
    if not children:
        return change(path, value)
    changed: dict[Any, Any] = {
        key: with_fields(child, change, (*path, key)) for key, child in children
    }
    if isinstance(value, MutableMapping):
        same_kind = copy.copy(value)
        same_kind.update(changed)
        return same_kind
    if isinstance(value, Mapping):
        return changed
    if isinstance(value, tuple | list):
        return getattr(type(value), "_make", type(value))(changed.values())
    same_kind = copy.copy(value)
    for name, field in changed.items():
        object.__setattr__(same_kind, name, field)
    return same_kind


def form_of(field: Any) -> Form:
    kind = type(field).__name__
    if hasattr(field, "dtype") and hasattr(field, "shape"):
        dtype = str(field.dtype).removeprefix("torch.")
        if isinstance(field, torch.Tensor) and not field.is_cpu:
            dtype += f" on {field.device}"
        return Form(kind, dtype, len(field.shape), tuple(field.shape))
    if isinstance(field, list):
        return Form(kind, "|".join(sorted({type(one).__name__ for one in field})), 1, (len(field),))
    if isinstance(field, str):
        return Form(kind, "", 1, (len(field),))
    # A float32 cannot hold it, and perhaps an int64 cannot.
    if isinstance(field, int) and abs(field) > 2**24:
        return Form(kind, "past 2^63" if abs(field) >= 2**63 else "past 2^24")
    return Form(kind)


def forms_of(item: object) -> dict[Path, Form]:
    return {path: form_of(field) for path, field in fields_of(item)}


def name_of(path: Path) -> str:
    """As in "image", "1" or "target.boxes"; empty for an item that is one field."""
    return ".".join(map(str, path))
