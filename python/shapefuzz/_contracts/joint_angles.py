"""The contract of one robot's forward kinematics, and of a solver for its joint angles."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, require_fit
from shapefuzz._contracts.laws import (
    Law,
    expect_unwritten,
    expect_within,
    float_dtypes,
    laid_out,
    with_laws,
)
from shapefuzz._contracts.rotation_forms import angle_between, improperness
from shapefuzz._outputs import one_tensor
from shapefuzz._source import Source
from shapefuzz._tensors import DTypes
from shapefuzz._verdicts import assume
from shapefuzz._watching import watched

Tensor = torch.Tensor
#: It only keeps cases cheap, so very large ones go beyond it.
DEFAULT_MAX_BATCH = 300
#: The lows and the highs, or a tensor [N,2].
Limits = tuple[Sequence[float] | Tensor, Sequence[float] | Tensor] | Tensor


def _poses(result: Any, rows: int) -> Tensor:
    """[rows, links, 4, 4] of transforms, or [rows, links, 1, 2 or 3] of positions."""
    if isinstance(result, Mapping) and result:
        return torch.cat([_poses(link, rows) for link in result.values()], 1)
    # Those of pytorch-kinematics and of roma.
    for method in ("get_matrix", "to_homogeneous"):
        if hasattr(result, method):
            result = getattr(result, method)()
    poses = one_tensor(result, " of positions or 4x4 transforms")
    is_transform = poses.dim() > 2 and poses.shape[-2:] == (4, 4)
    if poses.dim() < 2 or len(poses) != rows or not (is_transform or poses.shape[-1] in (2, 3)):
        _core.fail("shape", f"fk gave {list(poses.shape)}, want [{rows},4,4] or [{rows},3]")
    return (poses if is_transform else poses.unsqueeze(-2)).unsqueeze(1).flatten(1, -3)


def _positions(poses: Tensor) -> Tensor:
    return poses[..., :3, 3] if poses.shape[-1] == 4 else poses[..., 0, :]


def _solutions(result: Any, rows: int, joints: int) -> tuple[Tensor, Tensor]:
    """[rows, tries, joints], and which of them the solver claims."""
    converged = None
    if hasattr(result, "solutions"):
        result, converged = result.solutions, getattr(result, "converged", None)
    elif isinstance(result, tuple) and len(result) == 2:
        result, converged = result
    angles = one_tensor(result, " of angles, or (angles, converged)")
    claimed = angles.new_ones(angles.shape[:-1]) if converged is None else one_tensor(converged)
    if angles.dim() not in (2, 3) or (len(angles), angles.shape[-1]) != (rows, joints):
        _core.fail("shape", f"ik gave {list(angles.shape)}, want [{rows},{joints}]")
    if claimed.shape != angles.shape[:-1]:
        _core.fail("shape", f"ik gave {list(claimed.shape)} flags for {list(angles.shape)} angles")
    if angles.dim() == 2:
        angles, claimed = angles[:, None], claimed[:, None]
    return angles.detach(), claimed.to(angles.device, torch.bool)


@dataclass(frozen=True)
class _Robot:
    fk: Callable[..., Any]
    lows: Tensor
    highs: Tensor

    def poses(self, angles: Tensor) -> Tensor:
        return _poses(watched(self.fk)(angles), len(angles))

    def rounding(self, poses: Tensor) -> float:
        """Each joint multiplies by one transform, and its error is carried to the tip."""
        reach = max(1.0, poses.abs().max().item()) if poses.numel() else 1.0
        return 32 * len(self.lows) * torch.finfo(poses.dtype).eps * reach

    def rigid(self, angles: Tensor) -> None:
        poses = self.poses(angles)
        if not poses.isfinite().all():
            _core.fail("finite", f"fk gave {poses[~poses.isfinite()][0].item()}")
        if poses.shape[-1] == 4:
            last_rows = (poses[..., 3, :] - torch.eye(4).to(poses)[3]).abs().amax(-1)
            errors = improperness(poses[..., :3, :3].double()).maximum(last_rows)
            what = "the distance of [row, link] {} from a rigid transform"
            expect_within("rigid", what, errors, self.rounding(poses[..., :3, :3]))

    def batch_independent(self, angles: Tensor, row: int) -> None:
        alone = self.poses(angles[row : row + 1].clone(memory_format=torch.contiguous_format))
        together = self.poses(angles)[row : row + 1]
        assume(alone.isfinite().all())
        errors = (together - alone).abs().flatten(1).amax(1)[0]
        what = f"the change in the pose of row {row}, when it is alone and contiguous,"
        expect_within("row", what, errors, self.rounding(alone))

    def inputs_unchanged(self, angles: Tensor) -> None:
        before = angles.clone()
        watched(self.fk)(angles)
        expect_unwritten("angles", angles, before)

    def gradient_matches(self, angles: Tensor) -> None:
        leaf = angles.detach().requires_grad_()
        with torch.enable_grad():
            poses = self.poses(leaf.clone())
        assume(poses.isfinite().all())
        weights = torch.rand_like(poses) - 0.5
        if poses.requires_grad:
            torch.autograd.backward(poses, weights)
        if leaf.grad is None:
            _core.fail("no_gradient", "no gradient reaches the angles")
        # This step balances rounding against the third derivative, which the reach bounds too.
        step = torch.finfo(angles.dtype).eps ** (1 / 3)
        slopes = []
        for nudge in step * torch.eye(len(self.lows)).to(angles):
            above, below = angles.detach() + nudge, angles.detach() - nudge
            moves = (self.poses(above) - self.poses(below)).detach() * weights
            slopes.append(moves.flatten(1).sum(1) / (above - below).sum(1))
        most = self.rounding(poses.detach()) / step * math.sqrt(math.prod(poses.shape[1:]))
        what = "the gap between the gradient of [row, joint] {} and a central difference"
        expect_within("gradient", what, (leaf.grad - torch.stack(slopes, 1)).abs(), most)

    def solves(
        self, ik: Callable[..., Any], tolerances: tuple[float, float], angles: Tensor
    ) -> None:
        goal = watched(self.fk)(angles)
        want = _poses(goal, len(angles)).detach().clone()
        solutions, claimed = _solutions(watched(ik)(goal), *angles.shape)
        expect_unwritten("the goal", _poses(goal, len(angles)).detach(), want)
        # A solver that gives up is honest, and one that always does has had nothing checked.
        assume(claimed.any() or len(angles) == 0)
        found, want = solutions[claimed], want[claimed.nonzero()[:, 0]].double()
        if len(found) == 0:
            return
        if not found.isfinite().all():
            _core.fail("finite", f"ik gave {found[~found.isfinite()][0].item()} as a solution")
        beyond = (self.lows.to(found) - found).maximum(found - self.highs.to(found))
        what = "the distance of [solution, joint] {} beyond its limits"
        expect_within("limits", what, beyond, 4 * torch.finfo(found.dtype).eps * found.abs())
        got = self.poses(found.to(angles.dtype)).detach()
        slack = self.rounding(got)
        misses = (_positions(got.double()) - _positions(want)).norm(dim=-1)
        expect_within(
            "position",
            "the distance of [solution, link] {} from the goal",
            misses,
            tolerances[0] + slack,
        )
        if got.shape[-1] == 4:
            turns = angle_between(got[..., :3, :3].double(), want[..., :3, :3])
            what = "the angle between [solution, link] {} and the goal"
            expect_within("orientation", what, turns, tolerances[1] + slack)


def _bounds(limits: Limits) -> tuple[Tensor, Tensor]:
    sides = limits.mT if isinstance(limits, Tensor) and limits.dim() == 2 else limits
    try:
        lows, highs = (torch.as_tensor(side, dtype=torch.float64).cpu() for side in sides)
    except (TypeError, ValueError):
        raise ValueError(
            f"limits takes (lows, highs) or a tensor [N,2]; got {limits!r:.60}"
        ) from None
    if lows.dim() != 1 or lows.shape != highs.shape or len(lows) == 0:
        raise ValueError("limits needs one low and one high for each joint")
    if not (lows <= highs).all():
        raise ValueError(
            f"limits: joint {(~(lows <= highs)).nonzero()[0].item()} has its low above its high"
        )
    return lows, highs


def joint_angle_contract(
    ik: Callable[..., Any] | None,
    fk: Callable[..., Any],
    limits: Limits,
    dtypes: DTypes | None,
    batches: tuple[int, int],
    tolerances: tuple[float, float],
    layouts: bool,
    differentiable: bool,
) -> Contract:
    require_fit(fk, ["angles"])
    robot = _Robot(fk, *_bounds(limits))
    # A robot's own tensors have one dtype.
    floats = float_dtypes("f32" if dtypes is None else dtypes, ["f32", "f64"])
    # A joint that has no limit is drawn within a full turn.
    lows = robot.lows.where(
        robot.lows.isfinite(), robot.highs.nan_to_num(posinf=math.pi) - math.tau
    )
    highs = robot.highs.where(robot.highs.isfinite(), lows + math.tau)

    def draw(source: Source, fewest: int = batches[0]) -> Tensor:
        dtype = floats[source.choice("dtype", list(floats))]
        is_default = batches[1] == DEFAULT_MAX_BATCH
        shape = source.dim("batch", fewest, batches[1], or_more=is_default), len(lows)
        # 0 is the rest pose, which is often singular, and -1 and 1 are the limits.
        shares = source.tensor("shares", "f64", shape, -1, 1, contiguous=True)
        low, high = lows.to(shares), highs.to(shares)
        rest = torch.zeros_like(low).clamp(low, high)
        angles = rest + shares * torch.where(shares < 0, rest - low, high - rest)
        return laid_out(source, "memory", angles.to(dtype), layouts)

    def draw_row(source: Source) -> tuple[Tensor, int]:
        angles = draw(source, 1)
        return angles, source.integer("row", 0, len(angles) - 1)

    laws = [
        Law("fk_rigid", draw, robot.rigid, cost=2),
        Law("fk_batch_independent", draw_row, robot.batch_independent, cost=2),
        Law("fk_inputs_unchanged", draw, robot.inputs_unchanged, cost=4),
    ]
    if differentiable:
        laws.append(Law("fk_gradient_matches", draw, robot.gradient_matches, cost=8))
    if ik is not None:
        require_fit(ik, ["goal"])

        def reaches_goal(angles: Tensor) -> None:
            robot.solves(ik, tolerances, angles)

        laws.insert(0, Law("reaches_goal", draw, reaches_goal, cost=8))
    return with_laws("kinematics", name_of(ik or fk), laws)
