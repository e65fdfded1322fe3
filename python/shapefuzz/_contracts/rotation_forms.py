"""The ways to write a rotation, in float64, to and from unit quaternions with w last."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import torch

from shapefuzz._contracts.laws import require_among
from shapefuzz._source import Source

Tensor = torch.Tensor


def from_rotvec(rotvec: Tensor) -> Tensor:
    half = rotvec.norm(dim=-1, keepdim=True) / 2
    return torch.cat([rotvec * torch.sinc(half / math.pi) / 2, half.cos()], -1)


def _to_rotvec(quaternion: Tensor) -> Tensor:
    """Up to a full turn long, where w is negative."""
    sine = quaternion[..., :3].norm(dim=-1, keepdim=True)
    angle = 2 * torch.atan2(sine, quaternion[..., 3:])
    return torch.where(sine > 0, quaternion[..., :3] * angle / sine, 0)


def to_matrix(quaternion: Tensor) -> Tensor:
    x, y, z, w = quaternion.unbind(-1)
    zero = torch.zeros_like(x)
    cross = torch.stack([zero, -z, y, z, zero, -x, -y, x, zero], -1).unflatten(-1, (3, 3))
    return torch.add(torch.eye(3).to(cross), w[..., None, None] * cross + cross @ cross, alpha=2)


def _euler_matrix(axes: str, angles: Tensor) -> Tensor:
    """Capitals turn about the moving axes, and small letters about the fixed ones."""
    turns = [
        to_matrix(from_rotvec(angle[..., None] * torch.eye(3).to(angle)["xyz".index(axis)]))
        for axis, angle in zip(axes.lower(), angles.unbind(-1), strict=True)
    ]
    first, second, third = turns if axes.isupper() else reversed(turns)
    return first @ second @ third


def angle_between(one: Tensor, other: Tensor) -> Tensor:
    """Of two rotation matrices; accurate near 0 and near a half turn."""
    turn = one.mT @ other
    sine = (turn - turn.mT).flatten(-2).norm(dim=-1) / math.sqrt(8)
    return torch.atan2(sine, (turn.diagonal(dim1=-2, dim2=-1).sum(-1) - 1) / 2)


def improperness(matrix: Tensor) -> Tensor:
    """How far it is from being orthonormal and no reflection."""
    skew = (matrix.mT @ matrix - torch.eye(3).to(matrix)).abs().amax((-2, -1))
    rows = matrix.unbind(-2)
    return skew.maximum(((torch.linalg.cross(rows[0], rows[1]) * rows[2]).sum(-1) - 1).abs() / 2)


@dataclass(frozen=True)
class Form:
    #: The last axes.
    shape: tuple[int, ...]
    #: As a matrix, which is no rotation if the value is none.
    read: Callable[[Tensor], Tensor]
    #: From a quaternion. Euler angles have none, and are drawn as they are.
    write: Callable[[Tensor], Tensor] | None


def _quaternion_matrix(quaternion: Tensor) -> Tensor:
    length = quaternion.norm(dim=-1, keepdim=True)
    return torch.mul(to_matrix(quaternion / length), length[..., None])


_FORMS = {
    "matrix": Form((3, 3), lambda matrix: matrix, to_matrix),
    "rotvec": Form((3,), lambda rotvec: to_matrix(from_rotvec(rotvec)), _to_rotvec),
    "xyzw": Form((4,), _quaternion_matrix, lambda quaternion: quaternion),
    "wxyz": Form(
        (4,),
        lambda wxyz: _quaternion_matrix(wxyz.roll(-1, -1)),
        lambda quaternion: quaternion.roll(1, -1),
    ),
}


def form_named(keyword: str, name: str) -> Form:
    euler = re.fullmatch(r"euler_([xyz]{3}|[XYZ]{3})", str(name))
    if euler and euler[1][0] != euler[1][1] != euler[1][2]:
        axes = euler[1]
        return Form((3,), lambda angles: _euler_matrix(axes, angles), None)
    require_among(keyword, name, [*_FORMS, "euler_XYZ", "euler_zyz"])
    return _FORMS[name]


def _near(source: Source, values: Tensor, step: float) -> Tensor:
    """Perhaps on the multiples of `step`, or just beside them, where formulas break down."""
    if not source.flag("degenerate"):
        return values
    bits = source.option("miss_bits", lambda part: part.integer("", 1, 60))
    return (values / step).round() * step + (0 if bits is None else 2.0**-bits)


def draw_rotations(source: Source, form: Form, batch: tuple[int, ...]) -> Tensor:
    def draw(name: str, shape: tuple[int, ...], most: float) -> Tensor:
        return source.tensor(name, "f64", (*batch, *shape), -most, most, contiguous=True)

    if form.write is None:
        return _near(source, draw("quarter_turns", (3,), 2) * math.pi / 2, math.pi / 2)
    axis = draw("axis", (3,), 4)
    axis = torch.where(axis.norm(dim=-1, keepdim=True) > 1e-6, axis, torch.eye(3).to(axis)[0])
    # Turns beyond a half give the quaternions with a negative w.
    angle = _near(source, draw("half_turns", (1,), 2) * math.pi, math.pi)
    return form.write(from_rotvec(axis / axis.norm(dim=-1, keepdim=True) * angle))
