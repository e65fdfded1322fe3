"""Hands out the watched sizes of _watched_sizes.py where a function asks for a tensor's."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


class WatchedShapes(TorchFunctionMode):
    """Makes `shape`, `size` and `numel` give such sizes."""

    def __init__(self, shapes: dict[int, Sequence[int]], sizes: Sequence[int]) -> None:
        """`shapes` are those of the arguments, by `id`. `sizes` are all that are watched."""
        super().__init__()
        self._shapes = shapes
        # A size of any other tensor is taken for the size, or the product of two, that it equals.
        pairs = [a * b for a, b in itertools.combinations(sizes, 2) if int(a) > 1 and int(b) > 1]
        self._by_value = {int(size): size for size in reversed([*sizes, *pairs])}

    def _shape_of(self, tensor: torch.Tensor) -> Sequence[int]:
        known = self._shapes.get(id(tensor))
        if known is not None and tuple(map(int, known)) == tensor.shape:
            return known
        return [self._by_value.get(size, size) if size > 1 else size for size in tensor.shape]

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> object:
        result = func(*args, **(kwargs or {}))
        name = getattr(func, "__name__", "")
        if name == "__get__":
            name = getattr(getattr(func, "__self__", None), "__name__", "")
        if name not in ("shape", "size", "numel", "nelement") or args[0].is_nested:
            return result
        shape = self._shape_of(args[0])
        if isinstance(result, torch.Size):
            return torch.Size(shape)
        if name == "size":
            return shape[[*args[1:], *(kwargs or {}).values()][0]]
        return [1, *itertools.accumulate(shape, operator.mul)][-1]
