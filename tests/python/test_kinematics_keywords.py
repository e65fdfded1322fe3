"""Robots and rotations: each passes when right, and fails with a mistake."""

import math
from functools import partial
from types import SimpleNamespace

import pytest
import torch
from test_contracts import positions
from test_optimizer_laws import failures

import shapefuzz as sf

pytestmark = pytest.mark.usefixtures("few_cases")

LIMITS = ([-3, 0.2], [3, 2.5])


class Transform:
    def __init__(self, matrix):
        self.matrix = matrix

    def get_matrix(self):
        return self.matrix


def arm(angles, mistake=None):
    """Two links of length 1, in a plane."""
    if mistake == "writes":
        return arm(angles.cumsum_(1).diff(prepend=angles[:, :1] * 0))
    if mistake == "first_row":
        angles = torch.stack([angles[:, 0], angles[:1, 1].expand(len(angles))], 1)
    turns = angles.cumsum(1)
    reaching = turns.detach() if mistake == "detaches" else turns
    matrix = torch.eye(4, dtype=angles.dtype).repeat(len(angles), 1, 1)
    cosine, sine = turns[:, 1].cos(), turns[:, 1].sin()
    matrix[:, 0, 0] = matrix[:, 1, 1] = cosine
    matrix[:, 1, 0], matrix[:, 0, 1] = sine, sine if mistake == "shears" else -sine
    matrix[:, 0, 3], matrix[:, 1, 3] = reaching.cos().sum(1), reaching.sin().sum(1)
    return Transform(matrix)


def solve(goal, mistake=None):
    matrix = goal.get_matrix()
    tip = torch.atan2(matrix[:, 1, 0], matrix[:, 0, 0])
    shoulder = torch.atan2(matrix[:, 1, 3] - tip.sin(), matrix[:, 0, 3] - tip.cos())
    elbow = tip - shoulder if mistake == "unwrapped" else (tip - shoulder) % math.tau
    if mistake == "short":
        shoulder = shoulder * 0.99
    angles = torch.stack([shoulder.clamp(-3, 3), elbow], 1)
    if mistake != "unwrapped":
        angles[:, 1].clamp_(0.2, 2.5)
    # The second try is given up, so nothing is asked of it.
    converged = torch.tensor([mistake != "gives_up", False]).expand(len(angles), 2)
    return SimpleNamespace(solutions=torch.stack([angles, angles + 9], 1), converged=converged)


@pytest.mark.parametrize(
    ("mistake", "found"),
    [
        (None, set()),
        ("unwrapped", {("reaches_goal", "limits")}),
        ("short", {("reaches_goal", "position")}),
    ],
)
def test_a_solution_reaches_the_goal_within_the_limits(mistake, found):
    assert failures(sf.kinematics(partial(solve, mistake=mistake), fk=arm, limits=LIMITS)) == found


def test_a_solution_has_the_orientation_of_the_goal():
    def wrist(angles):
        matrix = arm(angles).get_matrix()
        matrix[:, :3, 3] = 0
        return {"tool": matrix}

    contract = sf.kinematics(lambda goal: torch.ones(len(goal["tool"]), 2), fk=wrist, limits=LIMITS)
    assert failures(contract) == {("reaches_goal", "orientation")}


def test_a_solver_that_always_gives_up_does_not_pass():
    contract = sf.kinematics(partial(solve, mistake="gives_up"), fk=arm, limits=LIMITS)
    with pytest.raises(RuntimeError, match=r"discard|accepted"):
        sf.find(contract.only("reaches_goal"), cases=20)


@pytest.mark.parametrize(
    ("mistake", "law"),
    [
        ("shears", "fk_rigid"),
        ("first_row", "fk_batch_independent"),
        ("writes", "fk_inputs_unchanged"),
        ("detaches", "fk_gradient_matches"),
    ],
)
def test_a_law_of_forward_kinematics(mistake, law):
    def contract(mistake):
        fk = partial(arm, mistake=mistake)
        return sf.kinematics(fk=fk, limits=LIMITS, dtypes=["f32", "f64"]).only(law)

    ((_, cause),) = failures(contract(mistake))
    assert cause in ("rigid", "row", "inputs_unchanged", "gradient")
    assert not failures(contract(None))


def test_a_tree_may_return_orientations():
    def posed(parents, rest, rotations, chains=True):
        turns = []
        for joint, parent in enumerate(parents):
            own = rotations[:, joint]
            turns.append(turns[parent] @ own if chains and parent >= 0 else own)
        return positions(parents, rest, rotations), torch.stack(turns, 1)

    def contract(fk):
        options = {"orientations": True, "empty_batch": True, "max_batch": 4}
        return sf.kinematics(fk=fk, **options).only("fk_matches_reference")

    assert not failures(contract(posed), cases=40)
    assert failures(contract(partial(posed, chains=False))) == {
        ("fk_matches_reference", "orientation")
    }


def skew(vector):
    return torch.linalg.cross(
        torch.eye(3).to(vector).expand(*vector.shape, 3), vector[..., None, :]
    )


def exponential(rotvec):
    return torch.linalg.matrix_exp(skew(rotvec))


def rodrigues(rotvec):
    angle = rotvec.square().sum(-1).sqrt()[..., None, None]
    cross = skew(rotvec) / angle.clamp_min(1e-12)
    return torch.eye(3) + angle.sin() * cross + (1 - angle.cos()) * cross @ cross


def product(p, q):
    vector = (
        p[..., 3:] * q[..., :3] + q[..., 3:] * p[..., :3] + p[..., :3].cross(q[..., :3], dim=-1)
    )
    scalar = p[..., 3:] * q[..., 3:] - (p[..., :3] * q[..., :3]).sum(-1, keepdim=True)
    return torch.cat([vector, scalar], -1)


def by_trace(matrix):
    w = (1 + matrix.diagonal(dim1=-2, dim2=-1).sum(-1, keepdim=True)).clamp_min(1e-12).sqrt() / 2
    return torch.cat([w, (matrix - matrix.mT)[..., [2, 0, 1], [1, 2, 0]] / (4 * w)], -1)


def from_euler(angles):
    x, y, z = (exponential(angles * axis) for axis in torch.eye(3))
    return z @ y @ x


def distance(p, q, folds=True):
    dot = (p * q).sum(-1)
    return 2 * (dot.abs() if folds else dot).clamp(-1, 1).acos()


def turn(matrix, points):
    return (matrix * points[..., None, :]).sum(-1)


@pytest.mark.parametrize(
    ("function", "forms", "does", "causes"),
    [
        (exponential, ["rotvec", "matrix"], "convert", set()),
        (rodrigues, ["rotvec", "matrix"], "convert", {"gradient"}),
        (lambda rotvec: exponential(rotvec).mT, ["rotvec", "matrix"], "convert", {"rotation"}),
        (by_trace, ["matrix", "wxyz"], "convert", {"proper"}),
        (lambda xyzw: xyzw.roll(1, -1), ["xyzw", "wxyz"], "convert", set()),
        (from_euler, ["euler_xyz", "matrix"], "convert", set()),
        (from_euler, ["euler_XYZ", "matrix"], "convert", {"rotation"}),
        (torch.neg, ["rotvec"], "invert", set()),
        (torch.Tensor.neg_, ["rotvec"], "invert", {"inputs_unchanged"}),
        (product, ["xyzw"], "compose", set()),
        (lambda p, q: product(q, p), ["xyzw"], "compose", {"rotation"}),
        (distance, ["xyzw"], "distance", set()),
        (partial(distance, folds=False), ["xyzw"], "distance", {"angle"}),
        (turn, ["matrix"], "apply", set()),
        (lambda matrix, points: turn(matrix.mT, points), ["matrix"], "apply", {"point"}),
    ],
)
def test_rotations(function, forms, does, causes):
    contract = sf.rotation(function, *forms, does=does, batch_axes=(0, 2), empty_batch=True)
    assert {cause for _, cause in failures(contract, cases=100)} == causes


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sf.kinematics(solve, limits=LIMITS), "needs fk="),
        (lambda: sf.kinematics(fk=arm, limits=([0, 2], [1, 1])), "joint 1 has its low above"),
        (lambda: sf.kinematics(fk=arm, limits=([0], [1, 1])), "one low and one high"),
        (lambda: sf.rotation(exponential, "rotvex"), 'did you mean "rotvec"'),
        (lambda: sf.rotation(exponential, "rotvec", does="compose"), "cannot take"),
    ],
)
def test_keywords_that_do_not_fit_say_why(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
