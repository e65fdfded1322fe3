"""Where in a batch of two a tensor lies, as its item collates alone."""

from __future__ import annotations

from dataclasses import dataclass

import torch

FIRST, LAST = 0, 1


def is_same(batch: torch.Tensor, alone: torch.Tensor) -> bool:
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
class Row:
    """One field of an item that has been collated alone."""

    alone: torch.Tensor
    batch_axis: int

    def places_in(self, batch: torch.Tensor) -> set[int]:
        """FIRST, LAST, both or neither. Along the other axes, padding may lie on any side."""
        if batch.dim() != self.alone.dim():
            return set()
        room = [have - need for have, need in zip(batch.shape, self.alone.shape, strict=True)]
        if min(room) < 0:
            return set()
        places = set()
        for place in (FIRST, LAST):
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
            if any(is_same(window, self.alone) for window in windows):
                places.add(place)
        return places

    def is_broadcast_in(self, batch: torch.Tensor) -> bool:
        """Whether an axis of size 1 has been repeated, and not padded."""
        for axis, size in enumerate(self.alone.shape):
            if axis != self.batch_axis and size == 1 < batch.shape[axis] and self.alone.numel() > 0:
                shape = list(self.alone.shape)
                shape[axis] = batch.shape[axis]
                # Wherever it seems to lie, since the other item may look like it.
                if Row(self.alone.expand(shape), self.batch_axis).places_in(
                    batch
                ) >= self.places_in(batch):
                    return True
        return False


def row_of(alone: torch.Tensor, twice: torch.Tensor) -> Row | None:
    """None unless two copies of the item give two copies of the field, which offsets do not."""
    if alone.dim() != twice.dim():
        return None
    axes = [axis for axis in range(alone.dim()) if twice.shape[axis] != alone.shape[axis]]
    if len(axes) != 1 or not is_same(twice, torch.cat([alone, alone], axes[0])):
        return None
    return Row(alone, axes[0])
