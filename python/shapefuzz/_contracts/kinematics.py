from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, require_fit
from shapefuzz._core import Array
from shapefuzz._outputs import one_tensor
from shapefuzz._tensors import DTypes, Staging, dtype_names, to_array

_Trees = Literal["forests", "any_numbering"]


@dataclass(frozen=True)
class _Executor:
    function: Callable[..., Any]

    def __call__(
        self, parents: list[int], arrays: list[Array], weights: Array | None
    ) -> list[Array | None]:
        """The result, or with `weights` the gradients."""
        staging = Staging()
        inputs = [staging.tensor(array).requires_grad_(weights is not None) for array in arrays]
        result = one_tensor(self.function(parents, *inputs))
        staging.write_back()
        if weights is None:
            return [to_array(result)]
        if result.requires_grad:
            torch.autograd.backward(result, staging.tensor(weights))
        return [to_array(tensor.grad) for tensor in inputs]


def kinematics(
    ik: Callable[..., Any] | None = None,
    *,
    fk: Callable[..., Any] | None = None,
    dtypes: DTypes = ("f32", "f64"),
    layouts: bool = True,
    trees: _Trees | Iterable[_Trees] = (),
    unreachable_poses: bool = False,
    scaled_twists: bool = False,
    differentiable: bool = True,
) -> Contract:
    """For a solver, forward kinematics or both: docs/kinematics.md.

    `ik(parents, rest, pose, twist, leaf_rot)` returns rotations [B,J,3,3], and
    `fk(parents, rest, rotations)` positions [B,J,3]. `parents` is a list, with -1 for a root.
    """
    if ik is None and fk is None:
        raise TypeError("kinematics needs an ik function, an fk function or both")
    if ik is not None:
        require_fit(ik, ["parents", "rest", "pose", "twist", "leaf_rot"])
    if fk is not None:
        require_fit(fk, ["parents", "rest", "rotations"])
    options = {
        "dtypes": dtype_names(dtypes),
        "layouts": layouts,
        "trees": [trees] if isinstance(trees, str) else list(trees),
        "unreachable_poses": unreachable_poses,
        "scaled_twists": scaled_twists,
        "differentiable": differentiable,
    }
    solve, pose = (None if function is None else _Executor(function) for function in (ik, fk))
    return Contract("kinematics", name_of(ik or fk), lambda: _core.kinematics(solve, pose, options))
