"""The tensor faults' inputs: for Hypothesis as sizes and a seed, and for shapefuzz."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import checks
import torch
from hypothesis import strategies as st

if TYPE_CHECKING:
    import shapefuzz as sf

Arguments = tuple[Any, ...]


@dataclass(frozen=True)
class Fault:
    check: Callable[..., bool]
    #: Tuples of what `make` takes.
    sizes: st.SearchStrategy[Arguments]
    #: The check's arguments, with values from torch's generator.
    make: Callable[..., Arguments]
    #: The sum of the sizes and list lengths, by which a shrunk case is judged.
    weight: Callable[..., int] = lambda *sizes: sum(sizes)
    #: For shapefuzz, where no signature describes the input.
    generator: Callable[[sf.Source], Arguments] | None = None
    crashes: bool = False


def up_to(*highest: int) -> st.SearchStrategy[Arguments]:
    return st.tuples(*(st.integers(1, one) for one in highest))


@st.composite
def trees(draw: st.DrawFn) -> list[int]:
    return [-1, *(draw(st.integers(0, joint - 1)) for joint in range(1, draw(st.integers(1, 24))))]


def make_skeleton(batch: int, parents: list[int]) -> Arguments:
    leaves = len(checks.leaves_of(parents))
    return parents, torch.randn(batch, len(parents), 3, 3), torch.randn(batch, leaves, 3, 3)


def draw_skeleton(source: sf.Source) -> Arguments:
    batch = source.dim("B", 1, 16)
    parents = source.list("joints", 1, 24, lambda joint: joint.earlier("parent"))
    leaves = len(checks.leaves_of(parents))
    return (
        parents,
        source.tensor("pose", "f32", (batch, len(parents), 3, 3), contiguous=True),
        source.tensor("leaf_pose", "f32", (batch, leaves, 3, 3), contiguous=True),
    )


def make_labels(classes: int, count: int) -> Arguments:
    return classes, *(torch.randint(classes, (count,), dtype=torch.uint8) for _ in range(2))


FAULTS = {
    "stack": Fault(
        checks.stack,
        st.tuples(st.lists(st.integers(1, 64), min_size=1, max_size=16)),
        lambda lengths: ([torch.randn(3, length) for length in lengths],),
        lambda lengths: len(lengths) + sum(lengths),
    ),
    "iou": Fault(
        checks.iou,
        st.tuples(up_to(4, 4, 16, 16), st.booleans()),
        lambda shape, channels_last: (torch.rand(shape), torch.rand(shape), channels_last),
        lambda shape, _: sum(shape),
    ),
    "leaves": Fault(
        checks.leaves,
        st.tuples(st.integers(1, 16), trees()),
        make_skeleton,
        lambda batch, parents: batch + len(parents),
        draw_skeleton,
    ),
    "adam": Fault(checks.adam, up_to(256), lambda size: (torch.randn(size),)),
    "cross": Fault(
        checks.cross, up_to(256), lambda rows: (torch.randn(rows, 3), torch.randn(rows, 3))
    ),
    "tail": Fault(checks.tail, up_to(8, 512), lambda *shape: (torch.randn(shape),)),
    "overflow": Fault(checks.overflow, up_to(64, 256), make_labels),
    "abort": Fault(checks.abort, up_to(8, 512), lambda *shape: (torch.randn(shape),), crashes=True),
}
