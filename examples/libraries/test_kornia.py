"""kornia's conversions of rotations, and its functions that give a result for each sample."""

from functools import partial
from operator import attrgetter

import pytest
import torch

import shapefuzz as sf

ROTATIONS = {
    "axis_angle_to_rotation_matrix": ("rotvec", "matrix"),
    "axis_angle_to_quaternion": ("rotvec", "wxyz"),
    "quaternion_to_axis_angle": ("wxyz", "rotvec"),
    "quaternion_to_rotation_matrix": ("wxyz", "matrix"),
    "rotation_matrix_to_axis_angle": ("matrix", "rotvec"),
    "rotation_matrix_to_quaternion": ("matrix", "wxyz"),
}
IMAGES = "a: f32[B,C,H,W] in 0..1 grad; b: f32[B,C,H,W] in 0..1; C in 1..3; H in 3..9; W in 3..9"
LOGITS = "pred: f32[B,C,H,W] grad; target: i64[B,H,W] in 0..<C; C in 2..4; H in 1..6; W in 1..6"
LABELS = "pred: i64|u8[B,H,W] in 0..<17; target: i64|u8[B,H,W] in 0..<17; H in 1..6; W in 1..6"
#: Each gives a result for each sample: its signature, and its further arguments.
BATCHED = {
    "losses.cauchy_loss": (IMAGES, {}),
    "losses.welsch_loss": (IMAGES, {}),
    "losses.js_div_loss_2d": (IMAGES, {"reduction": "none"}),
    "losses.focal_loss": (LOGITS, {"alpha": 0.25}),
    "metrics.ssim": (IMAGES, {"window_size": 3}),
    "metrics.confusion_matrix": (LABELS, {"num_classes": 17}),
    "metrics.mean_iou": (LABELS, {"num_classes": 17}),
    "metrics.angle_error_mat": ("a: f32[B,3,3] rotation grad; b: f32[B,3,3] rotation", {}),
    "geometry.transform_points": ("a: f32[B,3,3] rotation; b: f32[B,N,2]; N in 1..4", {}),
    "geometry.point_line_distance": ("a: f32[B,3,2] grad; b: f32[B,3,3] in 0.1..1", {}),
}


@pytest.fixture
def kornia():
    return pytest.importorskip("kornia")


@pytest.mark.parametrize("name", ROTATIONS)
def test_rotation(kornia, name):
    function = getattr(kornia.geometry, name)
    sf.check(sf.rotation(function, *ROTATIONS[name], batch_axes=(0, 2)), cases=50)


def test_euler(kornia):
    def to_euler(wxyz):
        return torch.stack(kornia.geometry.euler_from_quaternion(*wxyz.unbind(-1)), -1)

    sf.check(sf.rotation(to_euler, "wxyz", "euler_xyz", batch_axes=(0, 2)), cases=100)


def test_from_euler(kornia):
    def from_euler(angles):
        return torch.stack(kornia.geometry.quaternion_from_euler(*angles.unbind(-1)), -1)

    sf.check(sf.rotation(from_euler, "euler_xyz", "wxyz", batch_axes=(0, 2)), cases=50)


def test_quaternion_exp(kornia):
    def exp(rotvec):
        return kornia.geometry.quaternion_log_to_exp(rotvec / 2)

    sf.check(sf.rotation(exp, "rotvec", "wxyz", batch_axes=(0, 2)), cases=50)


@pytest.mark.parametrize("name", BATCHED)
def test_batched(kornia, name):
    signature, arguments = BATCHED[name]
    function = partial(attrgetter(name)(kornia), **arguments)
    checks = [sf.inputs_unchanged(), sf.batch_independent("B"), sf.layout_independent()]
    sf.check(function, f"{signature}; B in 1..4", props=checks, cases=25)
