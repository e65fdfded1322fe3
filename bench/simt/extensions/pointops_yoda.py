"""PointNet++'s operators: tree reductions in shared memory, local arrays and atomics.

Coordinates are integers, so that distances are exact however they are summed.
"""

from collections.abc import Callable

import torch
from pointops.functions import pointops
from subject import Subject
from torch import Tensor

from extensions.wrappers import on_cpu, with_gradients


def squared_distances(xyz: Tensor, centres: Tensor) -> Tensor:
    """[B,M,N], from each centre to each point."""
    return (centres[:, :, None] - xyz[:, None]).square().sum(3)


def nearest(xyz: Tensor, centres: Tensor, k: int) -> tuple[Tensor, Tensor]:
    distances, indices = squared_distances(xyz, centres).sort(stable=True)
    return distances[..., :k], indices[..., :k].int()


def in_ball(xyz: Tensor, centres: Tensor, radius: int, k: int | None = None) -> Tensor:
    inside = squared_distances(xyz, centres) < radius**2
    return inside if k is None else inside & (inside.cumsum(2) <= k)


def ball_query(xyz: Tensor, centres: Tensor, radius: int, k: int) -> Tensor:
    """The first `k` points in each ball, padded with the first, or with 0."""
    inside = torch.nn.functional.pad(in_ball(xyz, centres, radius).int(), (0, k))
    found, indices = inside.sort(descending=True, stable=True)
    return torch.where(found.bool(), indices, indices[..., :1])[..., :k].int()


def label_counts(chosen: Tensor, labels: Tensor) -> Tensor:
    return (chosen[..., None] * labels[:, None]).sum(2).int()


def take(features: Tensor, indices: Tensor) -> Tensor:
    """[B,C,N] at [B,...] gives [B,C,...]."""
    return torch.stack([one[:, at.long()] for one, at in zip(features, indices, strict=True)])


def heap_distances(xyz: Tensor, centres: Tensor, k: int) -> Tensor:
    """A heap orders equally near points as it likes, so compare distances."""
    indices = pointops.knnquery_heap(k, xyz.float(), centres.float())
    return squared_distances(xyz, centres).gather(2, indices.long())


def furthest_shortfall(xyz: Tensor, m: int) -> Tensor:
    """By how much each sample is nearer to the earlier ones than the furthest point is."""
    indices = pointops.furthestsampling(xyz.float(), m).long()
    samples = xyz.gather(1, indices[..., None].expand(-1, -1, 3))
    gaps = squared_distances(xyz, samples).cummin(1).values[:, :-1]
    return gaps.amax(2) - gaps.gather(2, indices[:, 1:, None])[..., 0]


def named(name: str, function: Callable[..., object]) -> Callable[..., object]:
    def wrapper(*arguments: object) -> object:
        return function(*arguments)

    wrapper.__name__ = wrapper.__qualname__ = name
    return wrapper


def subject(
    folder: str, name: str, function: Callable[..., object], inputs: str, ref: Callable[..., object]
) -> Subject:
    file = f"pointops/src/{folder}/{folder}_cuda_kernel.cu"
    return Subject("pointops-yoda", file, named(name, function), inputs, on_cpu(ref))


def gather_subject(folder: str, name: str, indices: str) -> Subject:
    function = with_gradients(getattr(pointops, name))
    return subject(folder, name, function, f"{FEATURES}; {indices}", with_gradients(take))


SIZES = "B in 1..2; N in 1..70; M in 1..260"
CLOUDS = (
    f"xyz: i32[B,N,3] in -50..50 contiguous; centres: i32[B,M,3] in -50..50 contiguous; {SIZES}"
)
NEIGHBOURS = f"{CLOUDS}; k: int in 1..16; where k <= N"
BALLS = f"{CLOUDS}; radius: int in 1..100"
LABELS = "labels: i32[B,N,C] in 0..9 contiguous; C in 1..4"
FEATURES = f"features: f32[B,C,N] contiguous; C in 1..5; {SIZES}"
SINGLES = "indices: i32[B,M] in 0..<N contiguous"
GROUPS = "indices: i32[B,M,K] in 0..<N contiguous; K in 1..5"

SUBJECTS = [
    subject(
        "ballquery",
        "ballquery",
        lambda xyz, centres, radius, k: pointops.ballquery(radius, k, xyz.float(), centres.float()),
        f"{BALLS}; k: int in 1..16",
        ball_query,
    ),
    subject(
        "knnquery",
        "knnquery",
        lambda xyz, centres, k: pointops.knnquery(k, xyz.float(), centres.float()),
        NEIGHBOURS,
        lambda xyz, centres, k: nearest(xyz, centres, k)[1],
    ),
    subject(
        "knnquery_heap",
        "knnquery_heap",
        heap_distances,
        NEIGHBOURS,
        lambda xyz, centres, k: nearest(xyz, centres, k)[0],
    ),
    gather_subject("grouping", "grouping", GROUPS),
    subject(
        "grouping_int",
        "grouping_int",
        pointops.grouping_int,
        f"features: i64[B,C,N] in any contiguous; C in 1..5; {SIZES}; {GROUPS}",
        take,
    ),
    subject(
        "interpolation",
        "nearestneighbor",
        lambda xyz, centres: pointops.nearestneighbor(centres.float(), xyz.float()),
        f"{CLOUDS}; where N >= 3",
        lambda xyz, centres: (nearest(xyz, centres, 3)[0].sqrt(), nearest(xyz, centres, 3)[1]),
    ),
    subject(
        "interpolation",
        "interpolation",
        with_gradients(pointops.interpolation),
        f"{FEATURES}; indices: i32[B,M,3] in 0..<N contiguous;"
        "weights: f32[B,M,3] in 0..1 contiguous",
        with_gradients(lambda x, indices, weights: (take(x, indices) * weights[:, None]).sum(3)),
    ),
    gather_subject("sampling", "gathering", SINGLES),
    subject(
        "sampling",
        "furthestsampling",
        furthest_shortfall,
        "xyz: i32[B,N,3] contiguous; m: int in 2..8; B in 1..2; N in 3..1100; where m < N",
        lambda xyz, m: torch.zeros(len(xyz), m - 1, dtype=torch.int64),
    ),
    subject(
        "labelstat",
        "labelstat_ballrange",
        lambda xyz, centres, radius, labels: pointops.labelstat_ballrange(
            radius, xyz.float(), centres.float(), labels
        ),
        f"{BALLS}; {LABELS}",
        lambda xyz, centres, radius, labels: label_counts(in_ball(xyz, centres, radius), labels),
    ),
    subject(
        "labelstat",
        "labelstat_and_ballquery",
        lambda xyz, centres, radius, k, labels: pointops.labelstat_and_ballquery(
            radius, k, xyz.float(), centres.float(), labels
        ),
        f"{BALLS}; k: int in 1..16; {LABELS}",
        lambda xyz, centres, radius, k, labels: (
            label_counts(in_ball(xyz, centres, radius, k), labels),
            ball_query(xyz, centres, radius, k),
        ),
    ),
    subject(
        "labelstat",
        "labelstat_idx",
        lambda labels, indices: pointops.labelstat_idx(indices.shape[2], labels, indices),
        f"{LABELS}; {GROUPS}; {SIZES}",
        lambda labels, indices: take(labels.mT, indices).sum(3).mT.int(),
    ),
    subject(
        "featuredistribute",
        "featuredistribute",
        lambda xyz, centres: pointops.featuredistribute(xyz.float(), centres.float()),
        CLOUDS,
        lambda xyz, centres: nearest(xyz, centres, 1)[1][..., 0],
    ),
    gather_subject("featuredistribute", "featuregather", SINGLES),
]
