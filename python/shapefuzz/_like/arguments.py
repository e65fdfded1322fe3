"""Makes the arguments of one probe."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import torch

from shapefuzz._like.model import Sizes
from shapefuzz._like.subject import Subject, copied
from shapefuzz._like.tree import (
    Group,
    Integer,
    Kept,
    Lengths,
    Node,
    Path,
    Samples,
    Scalar,
    Slot,
    Tensor,
    Values,
)


@dataclass
class Recipe:
    root: Group
    sizes: Sizes
    #: The sizes of every second element of a list, where they differ.
    other_sizes: Sizes = field(default_factory=dict)
    #: In place of a tensor's own.
    values: dict[Tensor, Values] = field(default_factory=dict)
    #: The tensors and lists that are taken from the example.
    given: set[Path] = field(default_factory=set)
    #: The tensors that are not contiguous.
    strided: set[Path] = field(default_factory=set)
    seed: int = 0
    #: The last of the padded or packed samples has the length 0.
    has_empty_sample: bool = False


def _reals(shape: list[int], values: Values, chance: torch.Generator) -> torch.Tensor:
    x = torch.rand(shape, generator=chance, dtype=torch.float64)
    if values.form == "probabilities":
        return x / x.sum(-1, keepdim=True)
    if values.form == "unit":
        return torch.nn.functional.normalize(x - 0.5, dim=-1)
    if values.form == "rotation":
        return torch.matrix_exp(x - x.mT)
    if values.form == "spd":
        return x @ x.mT + torch.eye(shape[-1])
    return values.lo + x * (values.hi - values.lo)


class _Builder:
    def __init__(self, subject: Subject, recipe: Recipe) -> None:
        self._subject, self._recipe = subject, recipe
        self._sizes = recipe.sizes
        self._chance = torch.Generator().manual_seed(recipe.seed)

    def _lengths(self, lengths: Lengths, count: int) -> list[int]:
        """Longest first, which is what any function accepts."""
        limit = (
            min(5, lengths.limit) if isinstance(lengths.limit, int) else self._sizes[lengths.limit]
        )
        numbers = [max(1, limit - index) for index in range(count)]
        return [*numbers[:-1], 0] if self._recipe.has_empty_sample else numbers

    def _size(self, slot: Slot) -> int:
        if not slot.derived:
            return self._sizes[slot]
        function, lengths = slot.derived
        if lengths.count.path in self._recipe.given:
            return slot.size
        numbers = self._lengths(lengths, self._sizes[lengths.count])
        return sum(numbers) if function == "sum" else max(numbers)

    def _padding(self, shape: list[int], values: Values, lengths: Lengths) -> torch.Tensor:
        numbers = torch.tensor(self._lengths(lengths, shape[0]))
        if values.form == "offsets":
            return torch.cat([numbers.new_zeros(1), numbers.cumsum(0)])
        if values.form == "lengths":
            return numbers
        mask = (torch.arange(shape[1]) < numbers[:, None]) != values.inverted
        return mask.flip(1) if values.left else mask

    def _tensor(self, node: Tensor) -> torch.Tensor:
        shape = [self._size(slot) for slot in node.slots]
        values = self._recipe.values.get(node, node.values)
        if values.lengths:
            x = self._padding(shape, values, values.lengths)
        elif node.is_integer:
            hi = int(values.hi) + (self._size(values.below) - 1 if values.below else 0)
            x = torch.randint(
                int(values.lo), max(hi, int(values.lo)) + 1, shape, generator=self._chance
            )
        else:
            x = _reals(shape, values, self._chance)
        if values.form == "sorted":
            x = x.sort().values
        x = x.to(self._subject.device, node.dtype)
        if node.path in self._recipe.strided:
            x = torch.stack([x, x], -1)[..., 0]
        return x.requires_grad_(node.grad)

    def _samples(self, node: Samples) -> list[object]:
        samples = []
        for index in range(self._sizes[node.slot]):
            self._sizes = self._recipe.sizes | (self._recipe.other_sizes if index % 2 else {})
            samples.append(self.value(node.element))
        self._sizes = self._recipe.sizes
        return samples

    def value(self, node: Node) -> Any:
        if isinstance(node, Scalar):
            return node.value
        if isinstance(node, Integer):
            return self._size(node.slot)
        if isinstance(node, Group):
            parts = {key: self.value(part) for key, part in node.parts.items()}
            return parts if node.kind is dict else node.kind(parts.values())
        path = node.slot.path if isinstance(node, Samples) else node.path
        if isinstance(node, Kept) or path in self._recipe.given:
            return copied(self._subject.at(path))
        return self._samples(node) if isinstance(node, Samples) else self._tensor(node)


def arguments_of(subject: Subject, recipe: Recipe | None) -> dict[str, Any]:
    """With no recipe, the example's."""
    made: dict[str, Any] = (
        _Builder(subject, recipe).value(recipe.root) if recipe else copied(subject.arguments)
    )
    return made
