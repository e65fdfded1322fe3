from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, require_fit
from shapefuzz._contracts.joint_angles import DEFAULT_MAX_BATCH, Limits, joint_angle_contract
from shapefuzz._core import Array
from shapefuzz._outputs import one_tensor
from shapefuzz._tensors import DTypes, Staging, dtype_names, to_array
from shapefuzz._watching import watched

_Trees = Literal["forests", "any_numbering"]


@dataclass(frozen=True)
class _Executor:
    function: Callable[..., Any]
    orientations: bool = False

    def __call__(
        self, parents: list[int], arrays: list[Array], weights: Array | None
    ) -> list[Array | None]:
        """The results, or with `weights` the gradients."""
        staging = Staging()
        inputs = [staging.tensor(array).requires_grad_(weights is not None) for array in arrays]
        result, *others = self._tensors(watched(self.function)(parents, *inputs))
        staging.write_back()
        if weights is None:
            return [to_array(one) for one in (result, *others)]
        if result.requires_grad:
            torch.autograd.backward(result, staging.tensor(weights))
        return [to_array(tensor.grad) for tensor in inputs]

    def _tensors(self, result: object) -> list[torch.Tensor]:
        if not self.orientations:
            return [one_tensor(result)]
        if not isinstance(result, tuple | list) or len(result) != 2:
            _core.fail("result", f"got a {type(result).__name__}, want (positions, orientations)")
        return [one_tensor(part) for part in result]


def kinematics(
    ik: Callable[..., Any] | None = None,
    *,
    fk: Callable[..., Any] | None = None,
    dtypes: DTypes | None = None,
    layouts: bool = True,
    trees: _Trees | Iterable[_Trees] = (),
    unreachable_poses: bool = False,
    scaled_twists: bool = False,
    empty_batch: bool = False,
    max_batch: int = DEFAULT_MAX_BATCH,
    orientations: bool = False,
    differentiable: bool = True,
    limits: Limits | None = None,
    position_tolerance: float = 1e-3,
    angle_tolerance: float = 1e-2,
) -> Contract:
    """For a solver, forward kinematics or both: docs/kinematics.md.

    `ik(parents, rest, pose, twist, leaf_rot)` returns rotations [B,J,3,3], and
    `fk(parents, rest, rotations)` positions [B,J,3]. `parents` is a list, with -1 for a root.

    With `limits`, which is `(lows, highs)`, they work on one robot's joint angles: `fk(angles)`
    returns a pose, and `ik(pose)` angles that reach it within the two tolerances.
    """
    if ik is None and fk is None:
        raise TypeError("kinematics needs an ik function, an fk function or both")
    if limits is not None:
        if fk is None:
            raise TypeError("a solver of joint angles needs fk=, which judges its solutions")
        if trees or unreachable_poses or scaled_twists or orientations:
            raise TypeError(
                "trees, unreachable_poses, scaled_twists and orientations do not go with limits"
            )
        batches = (0 if empty_batch else 1, max_batch)
        tolerances = (position_tolerance, angle_tolerance)
        return joint_angle_contract(
            ik, fk, limits, dtypes, batches, tolerances, layouts, differentiable
        )
    if ik is not None:
        require_fit(ik, ["parents", "rest", "pose", "twist", "leaf_rot"])
    if fk is not None:
        require_fit(fk, ["parents", "rest", "rotations"])
    options = {
        "dtypes": dtype_names(("f32", "f64") if dtypes is None else dtypes),
        "layouts": layouts,
        "trees": [trees] if isinstance(trees, str) else list(trees),
        "unreachable_poses": unreachable_poses,
        "scaled_twists": scaled_twists,
        "empty_batch": empty_batch,
        "max_batch": max_batch,
        "orientations": orientations,
        "differentiable": differentiable,
    }
    solve = None if ik is None else _Executor(ik)
    pose = None if fk is None else _Executor(fk, orientations)
    return Contract("kinematics", name_of(ik or fk), lambda: _core.kinematics(solve, pose, options))
