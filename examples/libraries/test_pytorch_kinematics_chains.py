"""The chains of pytorch-kinematics, for drawn robots in URDF and SDF."""

import math
from dataclasses import dataclass
from functools import partial

import pytest
import torch

import shapefuzz as sf

AXES = {"z": (0, 0, 1), "y": (0, 1, 0), "oblique": (0.6, 0, -0.8)}


@dataclass(frozen=True)
class Joint:
    kind: str
    #: None leaves it to the format.
    axis: tuple | None
    xyz: list
    rpy: list
    #: In URDF, a continuous joint may limit its effort and velocity.
    has_limit: bool
    #: In SDF, where the joint lies in its child link.
    anchor: list


def joints_of(source, formats=("urdf",)):
    is_urdf = formats == ("urdf",)

    def triple(part, name):
        return part.tensor(name, "f64", (3,), -1, 1, contiguous=True).tolist()

    def joint(part):
        kind = part.choice("kind", ["revolute", "prismatic", "fixed", *["continuous"] * is_urdf])
        axis = AXES.get(part.choice("axis", [*AXES, *["default"] * is_urdf]))
        has_limit = kind != "continuous" or part.flag("has_limit")
        anchor = triple(part, "anchor") if not is_urdf and part.flag("anchored") else [0, 0, 0]
        return Joint(kind, axis, triple(part, "xyz"), triple(part, "rpy"), has_limit, anchor)

    joints = source.list("joints", 1, 4, joint)
    sf.assume(moving(joints))
    source.note("default_axis", any(one.axis is None for one in moving(joints)))
    source.note("unlimited", any(not one.has_limit for one in joints))
    source.note("effort_only", any(one.kind == "continuous" and one.has_limit for one in joints))
    source.note("turned", any(any(one.rpy) for one in joints))
    source.note("anchored", any(any(one.anchor) for one in joints))
    source.note("moving", len(moving(joints)))
    return joints


def moving(joints):
    return [one for one in joints if one.kind != "fixed"]


def posed(source, **keywords):
    joints = joints_of(source, **keywords)
    shape = source.dim("batch", 1, 4), len(moving(joints))
    return joints, source.tensor("values", "f32", shape, -2, 2)


def words(numbers):
    return " ".join(map(str, numbers))


def urdf(joints):
    def element(n, joint):
        axis = f'<axis xyz="{words(joint.axis)}"/>' if joint.axis else ""
        bounds = "" if joint.kind == "continuous" else 'lower="-2" upper="2"'
        limit = f'<limit {bounds} effort="1" velocity="1"/>' if joint.has_limit else ""
        return (
            f'<link name="link{n + 1}"/><joint name="joint{n}" type="{joint.kind}">'
            f'<parent link="link{n}"/><child link="link{n + 1}"/>{axis}{limit}'
            f'<origin xyz="{words(joint.xyz)}" rpy="{words(joint.rpy)}"/></joint>'
        )

    elements = "".join(element(*one) for one in enumerate(joints))
    return f'<robot name="arm"><link name="link0"/>{elements}</robot>'


def sdf(joints):
    """Its poses are in the model's frame."""
    inertia = "".join(f"<i{axes}>1</i{axes}>" for axes in ("xx", "xy", "xz", "yy", "yz", "zz"))
    inertial = f"<inertial><mass>1</mass><inertia>{inertia}</inertia></inertial>"
    elements = "".join(
        f'<link name="link{n + 1}"><pose>{words(joint.xyz + joint.rpy)}</pose>{inertial}</link>'
        f'<joint name="joint{n}" type="{joint.kind}"><parent>link{n}</parent>'
        f"<child>link{n + 1}</child><pose>{words(joint.anchor)} 0 0 0</pose>"
        f"<axis><xyz>{words(joint.axis)}</xyz></axis></joint>"
        for n, joint in enumerate(joints)
    )
    root = f'<link name="link0">{inertial}</link>'
    return f'<sdf version="1.6"><model name="arm">{root}{elements}</model></sdf>'


def motion(turn=(0, 0, 0), shift=(0, 0, 0)):
    x, y, z = turn
    twist = [[0, -z, y, shift[0]], [z, 0, -x, shift[1]], [-y, x, 0, shift[2]], [0, 0, 0, 0]]
    return torch.linalg.matrix_exp(torch.tensor(twist, dtype=torch.float64))


def tip(joints, values, in_model_frame=False):
    """By the two formats' specifications: an axis is x by default, and rpy is about fixed axes."""
    pose, parent, values = motion(), motion(), iter(values)
    for joint in joints:
        roll, pitch, yaw = joint.rpy
        turn = motion((0, 0, yaw)) @ motion((0, pitch, 0)) @ motion((roll, 0, 0))
        origin = motion(shift=joint.xyz) @ turn
        pose = pose @ (parent.inverse() if in_model_frame else motion()) @ origin
        parent = origin
        if joint.kind != "fixed":
            value = next(values)
            along = [value * one for one in joint.axis or (1, 0, 0)]
            step = motion(shift=along) if joint.kind == "prismatic" else motion(along)
            pose = pose @ motion(shift=joint.anchor) @ step @ motion(shift=joint.anchor).inverse()
    return pose.float()


@pytest.fixture
def pk():
    return pytest.importorskip("pytorch_kinematics")


def arm(pk, joints):
    return pk.build_serial_chain_from_urdf(urdf(joints), f"link{len(joints)}")


def expect_tips(chain, joints, values, **keywords):
    want = torch.stack([tip(joints, row, **keywords) for row in values.tolist()])
    got = chain.forward_kinematics(values).get_matrix()
    assert torch.allclose(got, want, atol=1e-4), f"got {got}, want {want}"


@sf.given(posed, cases=40)
def test_urdf(case, pk):
    expect_tips(arm(pk, case[0]), *case)


@sf.given(partial(posed, formats=("sdf",)), cases=400)
def test_sdf(case, pk):
    chain = pk.build_serial_chain_from_sdf(sdf(case[0]), f"link{len(case[0])}")
    expect_tips(chain, *case, in_model_frame=True)


@sf.given(joints_of, cases=40)
def test_joints(joints, pk):
    chain = arm(pk, joints)
    highs = [math.inf if one.kind == "continuous" else 2 for one in moving(joints)]
    assert chain.get_joint_limits()[1] == highs
    names = chain.get_joint_parameter_names(exclude_fixed=False)
    assert {f"joint{n}" for n in range(len(joints))} <= set(names), names


@sf.given(posed, cases=20)
def test_jacobian(case, pk):
    chain, values = arm(pk, case[0]), case[1][:1].clone().requires_grad_()
    position = chain.forward_kinematics(values).get_matrix()[0, :3, 3]
    rows = [torch.autograd.grad(one, values, retain_graph=True)[0] for one in position]
    assert torch.allclose(chain.jacobian(values)[0, :3], torch.cat(rows), atol=1e-4)


@pytest.mark.parametrize("method", ["forward_kinematics", "jacobian"])
@sf.given(posed, cases=10)
def test_values_by_name(case, method, pk):
    """Both take "a dict, list, numpy array, or torch tensor", "possibly batched"."""
    chain, values = arm(pk, case[0]), case[1][0].tolist()
    by_name = dict(zip(chain.get_joint_parameter_names(), values, strict=True))
    assert len(getattr(chain, method)(by_name)) == 1


@sf.given(posed, cases=30)
def test_inverse_kinematics(case, pk):
    chain, values = arm(pk, case[0]), case[1]
    goal = chain.forward_kinematics(values)
    solver = pk.PseudoInverseIK(chain, retry_configs=values, max_iterations=3)
    found = solver.solve(goal)
    assert found.solutions.isfinite().all(), found.solutions
    assert found.converged_any.all(), "one of the tries starts at the goal"
