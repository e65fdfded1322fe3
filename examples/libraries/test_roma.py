"""The rotations of roma."""

from functools import partial

import pytest
import torch

import shapefuzz as sf

#: For `sf.rotation`: what it takes, returns and does.
ROTATIONS = {
    "rotvec_to_unitquat": ("rotvec", "xyzw", "convert"),
    "rotvec_to_rotmat": ("rotvec", "matrix", "convert"),
    "unitquat_to_rotvec": ("xyzw", "rotvec", "convert"),
    "unitquat_to_rotmat": ("xyzw", "matrix", "convert"),
    "rotmat_to_rotvec": ("matrix", "rotvec", "convert"),
    "special_procrustes_unitquat": ("matrix", "xyzw", "convert"),
    "quat_product": ("xyzw", None, "compose"),
    "quat_action": ("xyzw", None, "apply"),
    "rotmat_geodesic_distance": ("matrix", None, "distance"),
    "rotvec_geodesic_distance": ("rotvec", None, "distance"),
}


@pytest.fixture
def roma():
    return pytest.importorskip("roma")


def check_rotation(function, takes, returns, does="convert"):
    sf.check(sf.rotation(function, takes, returns, does=does, batch_axes=(0, 3)), cases=50)


@pytest.mark.parametrize("name", ROTATIONS)
def test_rotation(roma, name):
    check_rotation(getattr(roma, name), *ROTATIONS[name])


def test_longer_arc(roma):
    check_rotation(partial(roma.unitquat_to_rotvec, shortest_arc=False), "xyzw", "rotvec")


@pytest.mark.parametrize("axes", ["xyz", "ZYZ"])
def test_to_euler(roma, axes):
    check_rotation(partial(roma.rotmat_to_euler, axes), "matrix", f"euler_{axes}")


@sf.given('angles: f32[...,3] contiguous; axes: "XYZ"|"xyz"|"ZYZ"', cases=100)
def test_learned_angles(angles, axes, roma):
    """A parameter is a tensor like any other."""
    got = roma.euler_to_rotmat(axes, torch.nn.Parameter(angles))
    assert torch.equal(got, roma.euler_to_rotmat(axes, angles))


@sf.given("matrix: f64[B,3,3]; B in 1..8", cases=200)
def test_procrustes(matrix, roma):
    """Several rotations may fit equally well, so the fits are compared."""
    got, want = roma.special_procrustes(matrix), roma.special_procrustes_naive(matrix)
    assert roma.is_rotation_matrix(got)
    gap = ((want - got) * matrix).sum((1, 2))
    assert (gap.abs() <= 1e-6 * matrix.norm(dim=(1, 2))).all()


@sf.given("first: f64[B,4] unit; second: f64[B,4] unit; share: f64[] in 0..1; B in 1..8", cases=100)
def test_slerp(first, second, share, roma):
    distance = roma.unitquat_geodesic_distance
    between = roma.unitquat_slerp(first, second, share)
    assert torch.allclose(distance(first, between), share * distance(first, second), atol=1e-6)


def test_registration(roma):
    signature = "x: f64[B,N,3]; y: f64[B,N,3]; weights: f64[B,N] in 0.1..1; B in 1..5; N in 1..9"
    checks = [sf.finite(), sf.inputs_unchanged(), sf.batch_independent("B")]
    sf.check(roma.rigid_points_registration, signature, props=checks, cases=60)
