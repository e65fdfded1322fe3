"""The rotations of roma, and the chains and rotations of pytorch-kinematics."""

import pytorch_kinematics as pk
import roma
import torch
from subject import Fault, Subject

import shapefuzz as sf

#: For each joint: its type, origin, axis and limits.
JOINTS = [
    ("revolute", "0 0 0.3", "0 0 1", -2.9, 2.9),
    ("revolute", "0 0 0.1", "0 1 0", -2.0, 2.0),
    ("prismatic", "0 0 0.4", "0 0 1", 0.0, 0.3),
    ("revolute", "0.1 0 0.2", "0 1 0", -2.5, -0.1),
    ("revolute", "0 0 0.3", "0 0 1", -2.9, 2.9),
    ("revolute", "0 0 0.1", "1 0 0", -2.0, 2.0),
]
URDF = "".join(
    f'<link name="link{n + 1}"/><joint name="joint{n}" type="{kind}"><parent link="link{n}"/>'
    f'<child link="link{n + 1}"/><origin xyz="{origin}"/><axis xyz="{axis}"/>'
    f'<limit lower="{low}" upper="{high}" effort="1" velocity="1"/></joint>'
    for n, (kind, origin, axis, low, high) in enumerate(JOINTS)
)
ROBOT = f'<robot name="arm"><link name="link0"/>{URDF}</robot>'

torch.manual_seed(0)
tree = pk.build_chain_from_urdf(ROBOT)
arm = pk.build_serial_chain_from_urdf(ROBOT, "link6")
limits = torch.tensor(arm.get_joint_limits()).T
solver = pk.PseudoInverseIK(arm, num_retries=4, joint_limits=limits, max_iterations=30)


def has_no_gradient_at_the_identity():
    matrix = torch.eye(3)[None].requires_grad_()
    pk.matrix_to_axis_angle(matrix).sum().backward()
    return matrix.grad.isnan().any()


SUBJECTS = [
    Subject(
        "pytorch-kinematics",
        "PseudoInverseIK.solve",
        sf.kinematics(solver.solve, fk=arm.forward_kinematics, limits=limits),
    ),
    Subject(
        "pytorch-kinematics",
        "Chain.forward_kinematics",
        sf.kinematics(fk=tree.forward_kinematics, limits=tree.get_joint_limits()),
    ),
    Subject(
        "pytorch-kinematics",
        "matrix_to_axis_angle",
        sf.rotation(pk.matrix_to_axis_angle, "matrix", "rotvec"),
        [
            Fault(
                "its gradient at the identity is NaN",
                "finite_gradients gradient",
                has_no_gradient_at_the_identity,
            )
        ],
    ),
    Subject(
        "roma",
        "rotvec_to_rotmat",
        sf.rotation(roma.rotvec_to_rotmat, "rotvec", "matrix", batch_axes=(0, 3)),
    ),
    Subject(
        "roma",
        "rotmat_to_rotvec",
        sf.rotation(roma.rotmat_to_rotvec, "matrix", "rotvec", batch_axes=(0, 3)),
    ),
    Subject("roma", "quat_product", sf.rotation(roma.quat_product, "xyzw", does="compose")),
    Subject(
        "roma",
        "rotmat_geodesic_distance",
        sf.rotation(roma.rotmat_geodesic_distance, "matrix", does="distance"),
    ),
]
