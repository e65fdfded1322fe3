"""Tries the checks that cut, permute or pad an axis on the example. See trials.py."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch

from shapefuzz._like.tree import Tensor
from shapefuzz._like.trials import Example, Results, difference

Axes = list[list[int]]


def _axes_of(node: Tensor, dim: str) -> list[int]:
    return [slot.axis for slot in node.slots if slot.formula == dim]


def _selected(example: Example, dim: str, indices: list[int]) -> dict[str, Any]:
    def select(node: Tensor, tensor: torch.Tensor) -> torch.Tensor:
        for axis in _axes_of(node, dim):
            tensor = tensor.index_select(axis, torch.tensor(indices, device=tensor.device))
        return tensor

    return example.arguments(
        select,
        lambda node, samples: (
            [samples[one] for one in indices] if node.slot.formula == dim else samples
        ),
    )


def _shares(
    whole: torch.Tensor, part: torch.Tensor, is_last: bool, is_list: bool
) -> Iterator[torch.Tensor]:
    """Where the first or the last samples may lie. Those of a list may be padded."""
    axes = [axis for axis in range(whole.ndim) if whole.shape[axis] != part.shape[axis]]
    if any(part.shape[axis] > whole.shape[axis] for axis in axes) or (
        len(axes) > 1 and not is_list
    ):
        return
    for batch in axes:
        for is_padded_in_front in (False, True):
            share = whole
            for axis in axes:
                size = part.shape[axis]
                at_end = is_last if axis == batch else is_padded_in_front
                share = share.narrow(axis, whole.shape[axis] - size if at_end else 0, size)
            yield share


def _compare_part(whole: Results, part: Results, is_last: bool, is_list: bool) -> str:
    if len(whole) != len(part):
        return difference(whole[len(whole) - len(part) :] if is_last else whole[: len(part)], part)
    pairs = [
        (one, other) for one, other in zip(whole, part, strict=True) if one.shape != other.shape
    ]
    if not pairs:
        return "no result has an axis for the samples"
    for one, other in pairs:
        if one.ndim < other.ndim:
            return "the results have other shapes"
        # A sample alone may have lost its axis, which is for the search to report.
        if one.ndim > other.ndim:
            continue
        whys = [difference([share], [other]) for share in _shares(one, other, is_last, is_list)]
        if "" not in whys:
            return f"{whys[0]} for a sample alone" if whys else "two axes of a result follow it"
    return ""


def batch_independent(example: Example, dim: str, size: int, least: int, is_list: bool) -> str:
    whole = example.results(example.arguments())
    for is_last in (False, True):
        first = size - least if is_last else 0
        try:
            part = example.results(_selected(example, dim, list(range(first, first + least))))
        except Exception:
            if least > 1 or size == 2:
                raise
            return batch_independent(example, dim, size, 2, is_list)
        if why := _compare_part(whole, part, is_last, is_list):
            return why
    return ""


def equivariant(example: Example, dim: str, size: int, following: Axes) -> str:
    want = example.results(example.arguments())
    # Neither a rotation nor a reversal, which a circular or a symmetric function allows.
    order = [*range(1, size, 2), *range(0, size, 2)]
    for index, axes in enumerate(following):
        if not want[index].is_floating_point():
            return "a result holds integers, which ties may change"
        for axis in axes:
            want[index] = want[index].index_select(
                axis, torch.tensor(order, device=want[index].device)
            )
    why = difference(example.results(_selected(example, dim, order)), want)
    return why and f"{why} in another order"


class _Padding:
    def __init__(self, example: Example, mask: Tensor, batch: str, length: str) -> None:
        self._example, self._batch, self._length = example, batch, length
        self._is_left = mask.values.left
        seen: dict[Tensor, torch.Tensor] = {}
        example.arguments(seen.setdefault)
        self.size = next(
            one.shape[axis] for node, one in seen.items() for axis in _axes_of(node, length)
        )
        real = seen[mask].cpu()
        if mask.values.form == "lengths":
            self.real = torch.arange(self.size) < real[:, None]
        else:
            self.real = real.bool() != mask.values.inverted

    def real_places(self, tensor: torch.Tensor, batch: int, lengths: list[int]) -> torch.Tensor:
        places = torch.ones(tensor.shape, dtype=torch.bool)
        for axis in lengths:
            places.movedim((batch, axis), (-2, -1)).logical_and_(self.real)
        return places.to(tensor.device)

    def scrambled(self, node: Tensor, tensor: torch.Tensor) -> torch.Tensor:
        batch, lengths = _axes_of(node, self._batch), _axes_of(node, self._length)
        if node.values.lengths or not batch or not lengths:
            return tensor
        other = tensor.roll(1, lengths[0]).roll(1, batch[0])
        if node.is_integer and not node.values.below:
            other = torch.where(other == tensor, other.new_tensor(node.values.hi), other)
        elif not node.is_integer and not node.values.form:
            other = (other + node.values.hi) / 2
        return torch.where(self.real_places(tensor, batch[0], lengths), tensor, other)

    def longer(self, node: Tensor, tensor: torch.Tensor) -> torch.Tensor:
        for axis in _axes_of(node, self._length):
            more = tensor.narrow(axis, 0, 1)
            if node.values.form == "mask":
                more = torch.full_like(more, node.values.inverted)
            tensor = torch.cat([more, tensor] if self._is_left else [tensor, more], axis)
        return tensor

    def real_parts(self, results: Results, batch_axes: Axes, length_axes: Axes) -> Results:
        parts = []
        for result, batch, lengths in zip(results, batch_axes, length_axes, strict=True):
            for axis in lengths:
                result = result.narrow(
                    axis, (result.shape[axis] - self.size) * self._is_left, self.size
                )
            parts.append(result[self.real_places(result, batch[0], lengths)] if lengths else result)
        return parts


def padding_independent(
    example: Example,
    mask_path: object,
    dims: tuple[str, str],
    axes: tuple[Axes, Axes] | None,
    may_grow: bool,
) -> str:
    nodes: dict[Tensor, torch.Tensor] = {}
    example.arguments(nodes.setdefault)
    padding = _Padding(example, next(one for one in nodes if one.path == mask_path), *dims)
    if padding.real.all():
        return ""
    if axes is None:
        return "no axes of its result have the sizes of the batch and the padded length"
    want = padding.real_parts(example.results(example.arguments()), *axes)
    changes = {"other values under the padding": padding.scrambled, "more padding": padding.longer}
    for words, change in list(changes.items())[: 1 + may_grow]:
        got = padding.real_parts(example.results(example.arguments(change)), *axes)
        if why := difference(got, want):
            return f"{why} with {words}"
    return ""
