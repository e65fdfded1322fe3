"""kornia's Lie groups, quaternions and rigid transforms, against products of matrices."""

import pytest
import torch
import torch.nn.functional as F
from torch.linalg import inv, matrix_exp

import shapefuzz as sf

#: The shape of a tangent vector, and the size of a point.
GROUPS = {"So2": ("", 2), "Se2": (",3", 2), "So3": (",3", 3), "Se3": (",6", 3)}
groups = pytest.mark.parametrize("name", GROUPS)
SIZES = "T in f32|f64; B in 1..5"


@pytest.fixture
def geometry():
    return pytest.importorskip("kornia.geometry")


def check(function, signature, reference):
    """The reference gets float64, and tensors marked `grad` must get its gradients."""

    def expected(*args):
        return reference(*(x.double() if torch.is_tensor(x) else x for x in args))

    checks = [sf.inputs_unchanged()]
    sf.check(function, f"{signature}; {SIZES}", ref=expected, props=checks, cases=60)


def skew(v):
    return torch.linalg.cross(torch.eye(3, dtype=v.dtype).expand(*v.shape, 3), v[..., None, :])


def hat(name, v):
    if name == "So2":
        return v[..., None, None] * v.new_tensor([[0, -1], [1, 0]])
    if name == "So3":
        return skew(v)
    turn = hat("So2", v[..., 2]) if name == "Se2" else skew(v[..., 3:])
    return F.pad(torch.cat([turn, v[..., : turn.shape[-1], None]], -1), (0, 0, 0, 1))


def exp(name, v):
    return matrix_exp(hat(name, v).contiguous())


def tangent(name, batch="B"):
    return f"T[{batch}{GROUPS[name][0]}] in -4..4 grad"


def rigid(turn, shift):
    top = torch.cat([turn, shift[..., None]], -1)
    return torch.cat([top, torch.eye(top.shape[-1]).to(top)[-1:].expand_as(top[..., :1, :])], -2)


def moved(matrix, points):
    size = points.shape[-1]
    return (matrix @ F.pad(points, (0, matrix.shape[-1] - size), value=1)[..., None])[..., :size, 0]


@groups
def test_group(geometry, name):
    group = getattr(geometry.liegroup, name)

    def results(a, b, points):
        first, second = group.exp(a), group.exp(b)
        product = first * second.inverse()
        again = group.exp(product.log()), group.from_matrix(product.matrix())
        return group.vee(group.hat(a)), [x.matrix() for x in (product, *again)], first * points

    def reference(a, b, points):
        return a, [exp(name, a) @ exp(name, -b)] * 3, moved(exp(name, a), points)

    points = f"points: T[B|1,{GROUPS[name][1]}] grad"
    check(results, f"a: {tangent(name, 'B|1')}; b: {tangent(name, 'B|1')}; {points}", reference)


@groups
def test_from_matrix(geometry, name):
    """The matrices come from other code, and so have its rounding."""
    size = GROUPS[name][1]

    def matrix(a, b, shift):
        turn = inv(a) @ b
        return turn if name.startswith("So") else rigid(turn, shift)

    check(
        lambda *args: getattr(geometry.liegroup, name).from_matrix(matrix(*args)).matrix(),
        f"a: T[B,{size},{size}] rotation; b: T[B,{size},{size}] rotation; shift: T[B,{size}]",
        matrix,
    )


@pytest.mark.parametrize("name", ["Se2", "So3", "Se3"])
def test_adjoint(geometry, name):
    group = getattr(geometry.liegroup, name)
    check(
        lambda a, b: group.hat((group.exp(a).adjoint() @ b[..., None])[..., 0]),
        f"a: {tangent(name)}; b: {tangent(name)}",
        lambda a, b: exp(name, a) @ hat(name, b) @ exp(name, -a),
    )


def test_jacobians(geometry):
    def left(v):
        """The sum of `skew(v)^n / (n + 1)!` is a corner of this exponential."""
        identity = torch.eye(3, dtype=v.dtype).expand(len(v), 3, 3)
        return matrix_exp(F.pad(torch.cat([skew(v), identity], -1), (0, 0, 0, 3)))[:, :3, 3:]

    check(
        lambda v: (geometry.So3.left_jacobian(v), geometry.So3.right_jacobian(v)),
        f"v: {tangent('So3')}",
        lambda v: (left(v), left(-v)),
    )


@pytest.mark.parametrize("name", ["Se2", "Se3"])
def test_named_pose(geometry, name):
    def results(a, b, points):
        group = getattr(geometry.liegroup, name)
        first = geometry.pose.NamedPose(group.exp(a), "tool", "world")
        second = geometry.pose.NamedPose.from_matrix(group.exp(b).matrix(), "camera", "world")
        return (second.inverse() * first).transform_points(points)

    check(
        results,
        f"a: {tangent(name)}; b: {tangent(name)}; points: T[B,{GROUPS[name][1]}] grad",
        lambda a, b, points: moved(exp(name, -b) @ exp(name, a), points),
    )


def multiplier(q):
    """The matrix that multiplies by `q` from the left."""
    w, x, y, z = q.unbind(-1)
    rows = [w, -x, -y, -z, x, w, -z, y, y, z, w, -x, z, -y, x, w]
    return torch.stack(rows, -1).unflatten(-1, (4, 4))


def test_quaternion_arithmetic(geometry):
    def results(a, b, length, scalar):
        p, q = geometry.Quaternion(a), geometry.Quaternion(b * length)
        return [x.data for x in (p * q, p / q, q**3, q**-1, scalar - p, p * scalar, p / scalar)]

    def reference(a, b, length, scalar):
        p, q = multiplier(a), multiplier(b * length)
        s = scalar[..., None, None] * torch.eye(4)
        return [x[..., 0] for x in (p @ q, p @ inv(q), q @ q @ q, inv(q), s - p, p @ s, p @ inv(s))]

    # The docs promise tensors of scalars only for the quaternions' own batch.
    signature = """a: T[B,4] grad; b: T[B|1,4] unit grad; length: T[1] in 0.1..4;
        scalar: T[B|1] in 0.1..4 grad"""
    check(results, signature, reference)


def test_slerp(geometry):
    """The second rotation is less than a half turn from the first, so there is one shorter arc."""

    def between(start, turn, sign, share):
        first = geometry.Quaternion.from_axis_angle(start)
        second = first * geometry.Quaternion.from_axis_angle(turn) * sign
        return first.slerp(second, share).matrix()

    check(
        between,
        f"""start: {tangent("So3")}; turn: T[B,3] in -1.8..1.8 grad; sign: 1|-1;
        share: T[B] in -1..2""",
        lambda start, turn, _, share: exp("So3", start) @ exp("So3", turn * share[:, None]),
    )


def test_average(geometry):
    """Several rotations may fit equally well, so the fits are compared."""

    def fit(quaternions, weights):
        mean = geometry.quaternion.average_quaternions(geometry.Quaternion(quaternions), weights)
        return weights @ (quaternions @ mean.data[0]).square()

    check(
        fit,
        "quaternions: T[B,4] unit; weights: T[B] in 0.01..4",
        lambda quaternions, weights: torch.linalg.eigvalsh(quaternions.T * weights @ quaternions)[
            3
        ],
    )


def test_transformations(geometry):
    def results(a, b):
        a, b = (geometry.Se3.exp(v).matrix() for v in (a, b))
        back = geometry.camtoworld_to_worldtocam_Rt(*geometry.matrix4x4_to_Rt(a))
        return (
            geometry.compose_transformations(a, b),
            geometry.relative_transformation(a, b),
            geometry.inverse_transformation(a),
            geometry.Rt_to_matrix4x4(*back),
        )

    def reference(a, b):
        a, b = (geometry.Se3.exp(v).matrix() for v in (a, b))
        return a @ b, inv(a) @ b, inv(a), inv(a)

    check(results, f"a: {tangent('Se3', 'B|1')}; b: {tangent('Se3', 'B|1')}", reference)


def test_transform_points(geometry):
    """Its docs pair matrices `[1,M]` with the first axis of the points: that is no broadcast."""
    check(
        lambda turn, shift, points: geometry.transform_points(rigid(turn, shift), points),
        """turn: T[B,P,D,D] grad; shift: T[B,P,D] grad; points: T[B,M,N,D] grad;
        P in 1..3; M in 1..3; N in 0..4; D in 2..3; where P == 1 or P == M""",
        lambda turn, shift, points: moved(rigid(turn, shift)[:, :, None], points),
    )


def test_arkit(geometry):
    def pose(quaternion, shift):
        return rigid(geometry.quaternion_to_rotation_matrix(quaternion), shift[..., 0])

    def results(*args):
        colmap = geometry.ARKitQTVecs_to_ColmapQTVecs(*args)
        return pose(*colmap), pose(*geometry.conversions.ColmapQTVecs_to_ARKitQTVecs(*colmap))

    check(
        results,
        "quaternion: T[B,4] unit grad; shift: T[B,3,1] grad",
        lambda *args: (inv(pose(*args) * torch.tensor([1, -1, -1, 1])), pose(*args)),
    )
