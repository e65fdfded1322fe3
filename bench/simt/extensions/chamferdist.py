"""Four nearest-neighbour kernels, with local arrays and unrolled heaps, and an atomic backward."""

import torch
from chamferdist.chamfer import knn_points
from subject import Subject
from torch import Tensor

from extensions.wrappers import on_cpu, with_gradients


def nearest(
    p1: Tensor, p2: Tensor, lengths1: Tensor, lengths2: Tensor, k: int, version: int
) -> tuple[Tensor, ...]:
    # Either of two equally near points is right. One more coordinate rules out ties, and the
    # distances stay exact in float32.
    rank = (torch.arange(p2.shape[1], device=p2.device) / 64).expand(p2.shape[:2])
    p1 = torch.nn.functional.pad(p1.float(), (0, 1))
    p2 = torch.cat([p2.float(), rank[..., None]], 2)
    indices = []

    def distances(p1: Tensor, p2: Tensor) -> Tensor:
        found = knn_points(p1, p2, lengths1, lengths2, K=k, version=version)
        indices.append(found.idx)
        return found.dists

    return *with_gradients(distances, 2)(p1, p2), *indices


def clouds(version: int, most_dims: int, most_k: int) -> str:
    return f"""
        p1: i32[B,P,D] in -5..5; p2: i32[B,Q,D] in -5..5;
        lengths1: i64[B] in 0..P contiguous; lengths2: i64[B] in 0..Q contiguous;
        k: int in 1..{most_k}; version: int in {version}..{version};
        B in 1..3; P in 1..260; Q in 1..64; D in 1..{most_dims - 1}"""


SUBJECTS = [
    Subject("chamferdist", "chamferdist/knn.cu", nearest, clouds(*limits), on_cpu(nearest))
    for limits in [(0, 34, 8), (1, 32, 8), (2, 8, 32), (3, 8, 4)]
]
