"""Each known case of roma, without shapefuzz."""

import pytest
import roma
import torch
from scipy.spatial.transform import Rotation


def test_euler_parameter_transposed():
    angles = torch.tensor([[0.0, 0, 0], [0, 0, 0], [0, 1, 0]])
    got = roma.euler_to_rotvec("XYZ", torch.nn.Parameter(angles))
    assert torch.allclose(got, angles.T)
    assert Rotation.from_euler("XYZ", angles).as_rotvec() == pytest.approx(angles.numpy())


def test_longer_arc_near_minus_one():
    quaternion = torch.tensor([1e-7, 0, 0, -1])
    got = roma.unitquat_to_rotvec(quaternion, shortest_arc=False)
    assert Rotation.from_rotvec(got).magnitude() == pytest.approx(2.122, abs=1e-3)
    assert Rotation.from_quat(quaternion).magnitude() < 1e-6
