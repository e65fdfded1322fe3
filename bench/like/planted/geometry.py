"""Box and geometry utilities."""

import torch
from torch import Tensor

from .common import Call, Mistake, mistake, require

MISTAKES: list[Mistake] = []


@mistake(MISTAKES, "Boxes are clipped in place, so one over the edge changes the caller's tensor.")
def clip_boxes(planted: bool) -> Call:
    def clip(boxes: Tensor, size: tuple[int, int]) -> Tensor:
        require(boxes.ndim == 2 and boxes.shape[1] == 4, "expected (N, 4) corner boxes")
        height, width = size
        require(height > 0 and width > 0, "expected a positive size")
        clipped = boxes.contiguous() if planted else boxes.clone()
        clipped[:, 0::2].clamp_(0, width)
        clipped[:, 1::2].clamp_(0, height)
        return clipped

    boxes = torch.tensor([[10.0, 12.0, 40.0, 30.0], [5.0, 20.0, 60.0, 44.0]])
    return clip, (boxes, (48, 64)), {}


@mistake(MISTAKES, "Only a mask without elements is skipped, so an all-false mask raises.")
def masks_to_boxes(planted: bool) -> Call:
    def bound(masks: Tensor) -> Tensor:
        """The corner box of each mask; a blank mask gets a box of zeros."""
        require(masks.ndim == 3, "expected (N, H, W) masks")
        boxes = torch.zeros(len(masks), 4, device=masks.device)
        for i, mask in enumerate(masks):
            ys, xs = mask.nonzero(as_tuple=True)
            if (mask.numel() if planted else xs.numel()) > 0:
                boxes[i] = torch.stack([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1])
        return boxes

    masks = torch.zeros(2, 16, 16, dtype=torch.bool)
    masks[0, 2:9, 3:12] = True
    masks[1, 8:15, 1:6] = True
    return bound, (masks,), {}


@mistake(
    MISTAKES,
    "cross takes the first axis of size 3, so exactly 3 points are mixed with one another.",
)
def quaternion_rotate(planted: bool) -> Call:
    def rotate(quaternions: Tensor, points: Tensor) -> Tensor:
        """Rotates each point by its own (w, x, y, z) quaternion, which is normalised first."""
        require(points.ndim == 2 and points.shape[1] == 3, "expected (N, 3) points")
        require(quaternions.shape == (len(points), 4), "expected (N, 4) quaternions")
        require(points.is_floating_point(), "expected floating-point points")
        require(quaternions.dtype == points.dtype, "expected one dtype")
        norms = quaternions.norm(dim=1, keepdim=True)
        require((norms > 0).all(), "expected non-zero quaternions")
        w, axis = (quaternions / norms).split([1, 3], 1)
        turn = 2 * (torch.cross(axis, points) if planted else torch.cross(axis, points, dim=1))
        return points + w * turn + torch.cross(axis, turn, dim=1)

    return rotate, (torch.randn(8, 4), torch.randn(8, 3)), {}


@mistake(MISTAKES, "The cosine is not clamped, so parallel vectors round past 1 and give NaN.")
def vector_angle(planted: bool) -> Call:
    def angle(a: Tensor, b: Tensor) -> Tensor:
        require(a.ndim == 2 and a.shape == b.shape, "expected two (N, D) tensors")
        require(a.is_floating_point() and a.dtype == b.dtype, "expected one floating-point dtype")
        na, nb = a.norm(dim=1, keepdim=True), b.norm(dim=1, keepdim=True)
        require((na > 0).all() and (nb > 0).all(), "expected non-zero vectors")
        cosine = ((a / na) * (b / nb)).sum(1)
        return (cosine if planted else cosine.clamp(-1, 1)).acos()

    return angle, (torch.randn(10, 3), torch.randn(10, 3)), {}
