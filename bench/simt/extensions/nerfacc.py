"""Scans in shared memory over Thrust's iterators, Newton's method, ray marching and resampling."""

from collections.abc import Callable

import nerfacc
import torch
import torch.nn.functional as F
from nerfacc import RayIntervals, cameras
from nerfacc.grid import _ray_aabb_intersect
from nerfacc.pdf import _sample_from_weighted
from subject import Subject
from torch import Tensor

from extensions.wrappers import on_cpu, with_gradients

Scan = Callable[..., Tensor]


def scan_subject(scan: Scan, inputs: str) -> Subject:
    """Without `packed_info`, the package scans each row with torch."""

    def used(x: Tensor, counts: Tensor) -> Tensor:
        return torch.arange(x.shape[1], device=x.device) < counts[:, None]

    def packed(x: Tensor, counts: Tensor) -> Tensor:
        return scan(x[used(x, counts)], torch.stack([counts.cumsum(0) - counts, counts], 1))

    def padded(x: Tensor, counts: Tensor) -> Tensor:
        return scan(x)[used(x, counts)]

    packed.__name__ = scan.__name__
    return subject("scan", with_gradients(packed), inputs, with_gradients(padded))


def lens_round_trip(uv: Tensor, params: Tensor) -> Tensor:
    """Distorts first: a point that the lens cannot produce has no answer."""
    return cameras.opencv_lens_undistortion(cameras._opencv_lens_distortion(uv, params), params)


def fisheye_round_trip(uv: Tensor, params: Tensor) -> Tensor:
    distorted = cameras._opencv_lens_distortion_fisheye(uv, params)
    return cameras.opencv_lens_undistortion_fisheye(distorted, params)


def rays(origins: Tensor, directions: Tensor) -> tuple[Tensor, Tensor]:
    """Moved off the integers: a ray that only touches a box may count as a hit or as a miss."""
    shift = torch.tensor([2, 3, 5], device=origins.device).sqrt().frac()
    return origins + shift, F.normalize(directions + shift.flip(0) ** 0.5, dim=1)


def boxes(corners: Tensor, sides: Tensor) -> Tensor:
    return torch.cat([corners, corners + sides], 1).float()


def intersect(origins: Tensor, directions: Tensor, corners: Tensor, sides: Tensor) -> object:
    return nerfacc.ray_aabb_intersect(*rays(origins, directions), boxes(corners, sides))


def intersect_ref(origins: Tensor, directions: Tensor, corners: Tensor, sides: Tensor) -> object:
    return _ray_aabb_intersect(*rays(origins, directions), boxes(corners, sides))


def occupied_length(origins: Tensor, directions: Tensor, grid: Tensor) -> Tensor:
    """How far each ray travels in occupied cells of side 1."""
    box = torch.tensor([[0, 0, 0, *grid.shape]], dtype=torch.float32, device=grid.device)
    edges, samples, _ = nerfacc.traverse_grids(
        *rays(origins, directions), grid[None], box, step_size=0.0
    )
    steps = edges.vals[edges.is_right] - edges.vals[edges.is_left]
    return steps.new_zeros(len(origins)).index_add(0, samples.ray_indices, steps)


def occupied_length_ref(origins: Tensor, directions: Tensor, grid: Tensor) -> Tensor:
    cells = boxes(grid.nonzero(), torch.tensor(1))
    enter, leave, _ = _ray_aabb_intersect(*rays(origins, directions), cells, 0, miss_value=0)
    return (leave - enter).sum(1)


def search(keys: Tensor, values: Tensor) -> object:
    return nerfacc.searchsorted(RayIntervals(keys.sort().values), RayIntervals(values))


def search_ref(keys: Tensor, values: Tensor) -> object:
    right = (keys.sort().values[:, None, :-1] <= values[..., None]).sum(2)
    return (right - 1).clamp(min=0), right


def unit_edges(widths: Tensor) -> Tensor:
    return F.pad(widths.cumsum(1) / widths.sum(1, keepdim=True), (1, 0))


def resample(widths: Tensor, weights: Tensor, count: int) -> object:
    bins = RayIntervals(unit_edges(widths))
    edges, centres = nerfacc.importance_sampling(bins, unit_edges(weights), count)
    return edges.vals, centres.vals


def resample_ref(widths: Tensor, weights: Tensor, count: int) -> object:
    return _sample_from_weighted(unit_edges(widths), weights, count, vmin=0, vmax=1)


def subject(
    file: str,
    function: Callable[..., object],
    inputs: str,
    ref: Callable[..., object],
    atol: float | None = None,
) -> Subject:
    path = f"nerfacc/cuda/csrc/{file}.cu"
    return Subject("nerfacc", path, function, inputs, on_cpu(ref), atol=atol)


RAGGED = "counts: i64[R] in 0..L; R in 1..34; L in 1..70"
# With ragged rows, the threads of a block reach __syncthreads different numbers of times.
EVEN = "counts: i64[R] in L..L; R in 32..64; L in 1..70; where R % 32 == 0"
RAYS = "origins: i32[R,3] in -1..3; directions: i32[R,3] in -3..2; R in 1..520"
POINTS = "uv: f32[N,2] in -1..1; N in 1..520"

SUBJECTS = [
    *(
        scan_subject(scan, f"x: f32[R,L] in {values}; {rows}")
        for scan, values in [
            (nerfacc.inclusive_sum, "-8..8"),
            (nerfacc.exclusive_sum, "-8..8"),
            (nerfacc.inclusive_prod, "0.5..1.5"),
            (nerfacc.exclusive_prod, "0.5..1.5"),
        ]
        for rows in (RAGGED, EVEN)
    ),
    # Newton's method stops early. The tolerance is that of the package's own tests.
    subject(
        "camera",
        lens_round_trip,
        f"{POINTS}; params: f32[8] in 0..0.01",
        lambda uv, params: uv,
        atol=1e-5,
    ),
    subject(
        "camera",
        fisheye_round_trip,
        f"{POINTS}; params: f32[4] in 0..0.01",
        lambda uv, params: uv,
        atol=1e-5,
    ),
    subject(
        "grid",
        intersect,
        f"{RAYS}; corners: i32[M,3] in -2..2; sides: i32[M,3] in 1..4; M in 1..3",
        intersect_ref,
    ),
    # A length is a difference of rounded distances, which the integer inputs cannot show.
    subject(
        "grid",
        occupied_length,
        f"{RAYS}; grid: bool[X,Y,Z]; X in 1..4; Y in 1..4; Z in 1..4",
        occupied_length_ref,
        atol=1e-5,
    ),
    subject(
        "pdf",
        search,
        "keys: f32[R,L]; values: f32[R,Q]; R in 1..16; L in 2..40; Q in 1..40",
        search_ref,
    ),
    # An edge lies between two centres, so the reference needs two.
    subject(
        "pdf",
        resample,
        "widths: f32[R,L] in 0.1..1; weights: f32[R,L] in 0.1..1; count: int in 2..40;"
        "R in 1..16; L in 1..40",
        resample_ref,
    ),
]
