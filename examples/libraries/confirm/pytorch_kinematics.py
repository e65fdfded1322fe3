"""Each known case of pytorch-kinematics, without shapefuzz."""

import math

import pytest
import pytorch_kinematics as pk
import torch
from scipy.spatial.transform import Rotation

LIMIT = '<limit lower="-2" upper="2" effort="1" velocity="1"/>'
Z = '<axis xyz="0 0 1"/>'


def arm(*joints):
    """Each joint is its type and its further elements."""
    elements = "".join(
        f'<link name="l{n + 1}"/><joint name="j{n}" type="{kind}"><parent link="l{n}"/>'
        f'<child link="l{n + 1}"/>{more}</joint>'
        for n, (kind, more) in enumerate(joints)
    )
    text = f'<robot name="arm"><link name="l0"/>{elements}</robot>'
    return pk.build_serial_chain_from_urdf(text, f"l{len(joints)}")


def sdf_tip(link_pose, joint_pose, angle):
    inertia = "".join(f"<i{axes}>1</i{axes}>" for axes in ("xx", "xy", "xz", "yy", "yz", "zz"))
    inertial = f"<inertial><mass>1</mass><inertia>{inertia}</inertia></inertial>"
    text = (
        f'<sdf version="1.6"><model name="arm"><link name="a">{inertial}</link>'
        f'<link name="b"><pose>{link_pose}</pose>{inertial}</link>'
        '<joint name="j" type="revolute"><parent>a</parent><child>b</child>'
        f"<pose>{joint_pose}</pose><axis><xyz>0 0 1</xyz></axis></joint></model></sdf>"
    )
    return pk.build_serial_chain_from_sdf(text, "b").forward_kinematics([angle]).get_matrix()[0]


def rotvec(matrix):
    return Rotation.from_matrix(matrix[:3, :3].double()).as_rotvec().tolist()


def near(*values):
    return pytest.approx(list(values), abs=1e-3)


def test_sdf_roll_and_yaw_swapped():
    assert rotvec(sdf_tip("0 0 0 0 0 1", "0 0 0 0 0 0", 0.0)) == near(1, 0, 0)
    assert Rotation.from_euler("xyz", [0, 0, 1]).as_rotvec().tolist() == near(0, 0, 1)


def test_sdf_joint_pose_ignored():
    assert sdf_tip("0 0 0 0 0 0", "0 1 0 0 0 0", math.pi)[:3, 3].tolist() == near(0, 0, 0)
    about_joint = Rotation.from_rotvec([0, 0, math.pi]).apply([0, -1, 0]) - [0, -1, 0]
    assert about_joint.tolist() == near(0, 2, 0)


def test_urdf_default_axis():
    def turn(axis):
        return rotvec(arm(("revolute", axis + LIMIT)).forward_kinematics([1.0]).get_matrix()[0])

    assert turn("") == near(0, 0, 1)
    assert turn('<axis xyz="1 0 0"/>') == near(1, 0, 0)  # The default, by URDF's specification.


def test_continuous_joint_locked():
    assert arm(("continuous", Z + '<limit effort="1" velocity="1"/>')).clamp([1.0]).item() == 0
    assert arm(("continuous", Z)).clamp([1.0]).item() == 1


def solved(chain, values, **options):
    solver = pk.PseudoInverseIK(chain, retry_configs=values, **options)
    return solver.solve(chain.forward_kinematics(values)).solutions


def test_ik_nan_with_continuous_joint():
    chain = arm(("revolute", Z + LIMIT), ("continuous", Z))
    assert solved(chain, torch.zeros(1, 2)).isnan().all()
    assert solved(chain, torch.zeros(1, 2), enforce_joint_limits=False).abs().max() == 0


def test_ik_singular_at_goal():
    chain = arm(("revolute", Z + LIMIT + '<origin rpy="0 0.375 0"/>'))
    with pytest.raises(torch.linalg.LinAlgError, match="singular"):
        solved(chain, torch.zeros(1, 1))
    assert solved(chain, torch.zeros(1, 1), regularlization=1e-4).abs().max() < 1e-5


def test_fixed_joints_never_listed():
    chain = arm(("revolute", Z + LIMIT), ("fixed", ""))
    assert chain.get_joint_parameter_names(exclude_fixed=False) == ["j0"]
    assert chain.find_joint("j1").joint_type == "fixed"


def test_serial_fk_of_dict():
    chain = arm(("revolute", Z + LIMIT))
    with pytest.raises(IndexError):
        chain.forward_kinematics({"j0": 1.0})
    assert rotvec(pk.Chain.forward_kinematics(chain, {"j0": 1.0})["l1"].get_matrix()[0]) == near(
        0, 0, 1
    )


def test_jacobian_of_dict():
    chain = arm(("revolute", Z + LIMIT))
    with pytest.raises(TypeError, match="not dict"):
        chain.jacobian({"j0": 1.0})
    assert chain.jacobian([1.0]).flatten().tolist() == [0, 0, 0, 0, 0, 1]


def test_inverse_of_scaled():
    transform = pk.Transform3d().scale(2.0)
    assert transform.inverse().get_matrix()[0, 0, 0] == 2
    assert transform.get_matrix().inverse()[0, 0, 0] == 0.5


def test_rotate_axis_angle_drops_dtype():
    cosine = pk.RotateAxisAngle(1.0, "X", dtype=torch.float64).get_matrix()[0, 1, 1]
    assert cosine.dtype == torch.float32
    assert abs(cosine.item() - math.cos(math.radians(1))) > 1e-9


def test_from_euler_halves_input():
    angles = torch.tensor([0.0, 0, 1])
    pk.quaternion_from_euler(angles)
    assert angles.tolist() == [0, 0, 0.5]


def test_slerp_negates_input():
    second = torch.tensor([[-0.6, 0.8, 0, 0]])
    pk.quaternion_slerp(torch.tensor([[1.0, 0, 0, 0]]), second, 0.5)
    assert second[0].tolist() == near(0.6, -0.8, 0, 0)


def test_slerp_nan_in_batch():
    first, second = torch.eye(4)[[0, 0]], torch.eye(4)[[0, 1]]
    assert pk.quaternion_slerp(first, second, 0.5)[0].isnan().all()
    assert pk.quaternion_slerp(first[:1], second[:1], 0.5).tolist() == [[1, 0, 0, 0]]


def test_small_distance_is_zero():
    first = torch.eye(4, dtype=torch.float64)[[0, 0]]
    second = torch.tensor([[math.cos(0.009), math.sin(0.009), 0, 0], [0, 1, 0, 0]], dtype=float)
    assert pk.quaternion_angular_distance(first[:1], second[:1]) == 0
    assert pk.quaternion_angular_distance(first, second)[0].item() == pytest.approx(0.018)


def test_axis_angle_nan_gradient():
    def gradient(size):
        vector = torch.full((3,), size, requires_grad=True)
        return torch.autograd.grad(pk.axis_angle_to_quaternion(vector).sum(), vector)[0]

    assert gradient(0.0).isnan().all()
    assert gradient(1e-5).tolist() == near(0.5, 0.5, 0.5)


def test_axis_angle_near_minus_one():
    got = pk.quaternion_to_axis_angle(torch.tensor([-1, 1e-7, 0, 0]))
    assert Rotation.from_rotvec(got).magnitude() == pytest.approx(2.122, abs=1e-3)
    assert Rotation.from_quat([1e-7, 0, 0, -1]).magnitude() < 1e-6


def test_euler_in_gimbal_lock():
    matrix = torch.tensor([[0.0, -1, 0], [0, 0, 1], [-1, 0, 0]])
    got = Rotation.from_euler("ZYX", pk.matrix_to_euler_angles(matrix, "ZYX"))
    assert (got.inv() * Rotation.from_matrix(matrix)).magnitude() == pytest.approx(math.pi / 2)


def test_euler_nan_past_one():
    matrix = pk.quaternion_to_matrix(torch.tensor([0.0, 1, 0, 1], dtype=torch.float64))
    matrix[2, 0] = math.nextafter(1, 2)  # As after a product of rotations.
    assert pk.matrix_to_euler_angles(matrix, "ZYX")[1].isnan()
    assert rotvec(matrix) == near(math.pi / 2**0.5, 0, math.pi / 2**0.5)


def test_log_map_of_half_turn():
    matrix = torch.tensor([1.0, -1, -1]).diag()
    assert pk.so3_log_map(matrix[None]).tolist() == [[0, 0, 0]]
    assert rotvec(matrix) == near(math.pi, 0, 0)
