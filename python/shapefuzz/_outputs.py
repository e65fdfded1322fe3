"""What a function returns, as tensors."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping

import torch

from shapefuzz import _core


def as_tensor(value: object) -> torch.Tensor | None:
    """Of a tensor, a number or a NumPy array; None for anything else."""
    if isinstance(value, torch.Tensor):
        return value
    if isinstance(value, float):
        return torch.tensor(value, dtype=torch.float64)
    if isinstance(value, int | complex):
        return torch.tensor(value)
    kind = getattr(getattr(value, "dtype", None), "kind", "?")
    if kind in "biufc" and hasattr(value, "__array__"):
        # A copy, since torch takes neither negative strides nor memory that is read-only.
        return torch.from_numpy(value.__array__().copy())
    return None


def _parts_of(result: object, seen: set[int]) -> Iterator[torch.Tensor | str]:
    """Its tensors, and its words: strings and the keys of dicts."""
    if (tensor := as_tensor(result)) is not None:
        yield tensor
        return
    if isinstance(result, str):
        yield result
        return
    if id(result) in seen:
        return
    elements: Iterable[object] = ()
    if isinstance(result, tuple | list):
        elements = result
    elif isinstance(result, Mapping):
        elements = [part for key in sorted(result, key=str) for part in (str(key), result[key])]
    elif dataclasses.is_dataclass(result):
        elements = [getattr(result, field.name) for field in dataclasses.fields(result)]
    elif not callable(result):
        elements = [
            value for name, value in getattr(result, "__dict__", {}).items() if name[0] != "_"
        ]
    for element in elements:
        yield from _parts_of(element, seen | {id(result)})


def tensors_in(result: object) -> list[torch.Tensor]:
    """Through tuples, lists, dicts and the public attributes of objects."""
    if isinstance(result, torch.Tensor):
        return [result]
    return [part for part in _parts_of(result, set()) if not isinstance(part, str)]


def words_in(result: object) -> list[str]:
    return [part for part in _parts_of(result, set()) if isinstance(part, str)]


def checked_tensors_in(result: object) -> list[torch.Tensor]:
    """Fails the case if a check would have nothing to look at. An empty list is a result."""
    tensors = tensors_in(result)
    if not tensors and not (isinstance(result, list | tuple) and not result):
        _core.fail("result", f"got {result!r:.60}, in which there is no tensor or number to check")
    return tensors


def expect_same_words(got: object, want: object) -> None:
    gots, wants = words_in(got), words_in(want)
    if gots != wants:
        _core.fail("reference", f"got the keys and strings {gots}, want {wants}")


def one_tensor(result: object, hint: str = "") -> torch.Tensor:
    """For a contract whose function must return one. Anything else fails the case."""
    tensor = as_tensor(result)
    if tensor is None:
        _core.fail("result", f"got a {type(result).__name__}, want a tensor{hint}")
    return tensor
