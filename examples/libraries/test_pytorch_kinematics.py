"""The rotations and transforms of pytorch-kinematics."""

import math
from functools import partial

import pytest
import torch

import shapefuzz as sf

ANY = {"batch_axes": (0, 2)}
#: The function, its further arguments, and what `sf.rotation` is told.
ROTATIONS = {
    "quaternion_to_matrix": ({}, "wxyz", "matrix", ANY),
    "matrix_to_quaternion": ({}, "matrix", "wxyz", ANY),
    "axis_angle_to_quaternion": ({}, "rotvec", "wxyz", ANY),
    "quaternion_to_axis_angle": ({}, "wxyz", "rotvec", ANY),
    "matrix_to_axis_angle": ({}, "matrix", "rotvec", ANY),
    "euler_angles_to_matrix": ({"convention": "ZYX"}, "euler_ZYX", "matrix", ANY),
    "matrix_to_euler_angles": ({"convention": "ZYX"}, "matrix", "euler_ZYX", ANY),
    "quaternion_from_euler": ({}, "euler_xyz", "wxyz", ANY),
    "quaternion_multiply": ({}, "wxyz", None, {"does": "compose", **ANY}),
    "quaternion_apply": ({}, "wxyz", None, {"does": "apply", **ANY}),
    "quaternion_angular_distance": ({}, "wxyz", None, {"does": "distance"}),
    # These two say that they clamp near 0, by an eps that is 0.01 radians.
    "so3_exp_map": ({}, "rotvec", "matrix", {"atol": 0.02}),
    "so3_log_map": ({}, "matrix", "rotvec", {"atol": 0.02}),
}


@pytest.fixture
def pk():
    return pytest.importorskip("pytorch_kinematics")


@pytest.mark.parametrize("name", ROTATIONS)
def test_rotation(pk, name):
    arguments, takes, returns, keywords = ROTATIONS[name]
    function = partial(getattr(pk, name), **arguments)
    sf.check(sf.rotation(function, takes, returns, **keywords), cases=60)


def arcs(source):
    """Pairs of quaternions, and how far to go from the first to the second."""
    count = source.dim("count", 1, 8)
    axes = source.tensor("axes", "f64", (count, 3), 0.1, 1, contiguous=True)
    half_angles = source.tensor("half_angles", "f64", (count, 1), -3, 3, contiguous=True)
    half_angles = torch.where(half_angles.cos().abs() < 0.01, 0, half_angles)  # No shorter arc.
    source.note("negated", (half_angles.cos() < 0).any())
    source.note("equal", (half_angles.abs() < 1e-7).any())
    return axes / axes.norm(dim=1, keepdim=True), half_angles, source.real("share", 0, 1)


@sf.given(arcs, cases=100)
def test_slerp(arc, pk):
    axes, half_angles, share = arc

    def turned(half):
        return torch.cat([half.cos(), half.sin() * axes], 1)

    first, second = turned(0 * half_angles), turned(half_angles)
    got = pk.quaternion_slerp(first, second, share)
    shorter = half_angles - math.pi * (half_angles / math.pi).round()
    assert torch.allclose(got, turned(share * shorter), atol=1e-5), f"got {got}"
    assert torch.equal(second, turned(half_angles)), "q2 was overwritten"


TRANSFORM = (
    "rotation: f32[B,3,3] rotation contiguous; shift: f32[B,3]; size: 1|2|3; points: f32[B,P,3]; "
    "B in 1..5; P in 1..5"
)


@sf.given(TRANSFORM, cases=60)
def test_transform(rotation, shift, size, points, pk):
    transform = pk.Transform3d(rot=rotation, pos=shift).scale(float(size))
    moved = transform.transform_points(points)
    assert torch.allclose(moved, size * points @ rotation.mT + shift[:, None], atol=1e-3)
    assert torch.allclose(transform.inverse().transform_points(moved), points, atol=1e-3)


@sf.given('degrees: f64[B] in -360..360; axis: "X"|"Y"|"Z"; B in 1..5', cases=30)
def test_rotate_axis_angle(degrees, axis, pk):
    matrix = pk.RotateAxisAngle(degrees, axis, dtype=torch.float64).get_matrix()
    cosines = (matrix.diagonal(dim1=1, dim2=2).sum(1).double() - 2) / 2
    assert torch.allclose(cosines, degrees.deg2rad().cos(), rtol=0, atol=1e-12), matrix.dtype
