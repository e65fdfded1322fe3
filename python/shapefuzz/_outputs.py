"""What a function returns, as tensors."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping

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


def tensors_in(result: object) -> Iterator[torch.Tensor]:
    """Through tuples, lists, dicts and dataclasses. Anything else is passed over."""
    if (tensor := as_tensor(result)) is not None:
        yield tensor
    elif isinstance(result, tuple | list):
        for element in result:
            yield from tensors_in(element)
    elif isinstance(result, Mapping):
        for key in sorted(result, key=str):
            yield from tensors_in(result[key])
    elif dataclasses.is_dataclass(result):
        for field in dataclasses.fields(result):
            yield from tensors_in(getattr(result, field.name))


def one_tensor(result: object, hint: str = "") -> torch.Tensor:
    """For a contract whose function must return one. Anything else fails the case."""
    tensor = as_tensor(result)
    if tensor is None:
        _core.fail("result", f"got a {type(result).__name__}, want a tensor{hint}")
    return tensor
