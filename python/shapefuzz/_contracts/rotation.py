"""The contract of functions that convert, invert, compose, apply or compare rotations."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import Any, Literal

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, require_fit
from shapefuzz._contracts.laws import (
    Law,
    expect_unwritten,
    expect_within,
    float_dtypes,
    laid_out,
    require_among,
    with_laws,
)
from shapefuzz._contracts.rotation_forms import (
    angle_between,
    draw_rotations,
    form_named,
    improperness,
)
from shapefuzz._outputs import one_tensor
from shapefuzz._source import Source
from shapefuzz._tensors import DTypes
from shapefuzz._watching import watched

_Operation = Literal["convert", "invert", "compose", "apply", "distance"]
_ARGUMENTS = {
    "convert": ["rotation"],
    "invert": ["rotation"],
    "compose": ["first", "second"],
    "apply": ["rotation", "points"],
    "distance": ["first", "second"],
}
#: Of matrices, and of the points.
_REFERENCES: dict[str, Callable[..., torch.Tensor]] = {
    "convert": lambda matrix: matrix,
    "invert": lambda matrix: matrix.mT,
    "compose": torch.matmul,
    "apply": lambda matrix, points: (matrix @ points[..., None])[..., 0],
    "distance": angle_between,
}


def rotation(
    function: Callable[..., Any],
    takes: str,
    returns: str | None = None,
    *,
    does: _Operation = "convert",
    dtypes: DTypes = ("f32", "f64"),
    layouts: bool = True,
    batch_axes: int | tuple[int, int] = 1,
    empty_batch: bool = False,
    differentiable: bool = True,
    atol: float | None = None,
) -> Contract:
    """For a function of rotations, such as `rotation(f, "rotvec", "matrix")`: docs/kinematics.md.

    A form is "matrix", "rotvec", "xyzw", "wxyz", or Euler angles such as "euler_XYZ". It `returns`
    the form that it `takes`, unless it says otherwise. `batch_axes` is the number of leading axes,
    or the least and the most. `atol` is in radians.
    """
    require_among("does", does, _ARGUMENTS)
    if returns is not None and does in ("apply", "distance"):
        raise TypeError(f'with does="{does}" the result is no rotation; leave out returns')
    names = _ARGUMENTS[does]
    require_fit(function, [f"the {name}" for name in names])
    given, result = form_named("takes", takes), form_named("returns", returns or takes)
    floats = float_dtypes(dtypes, ["f32", "f64"])
    ranks = (batch_axes, batch_axes) if isinstance(batch_axes, int) else batch_axes
    if not 0 <= ranks[0] <= ranks[1]:
        raise ValueError(f"batch_axes: no number of axes lies in {batch_axes}")

    def draw(source: Source) -> tuple[torch.Tensor, ...]:
        dtype = floats[source.choice("dtype", list(floats))]
        longest = round(4096 ** (1 / max(ranks[1], 1)))
        batch = source.shape("batch", *ranks, 0 if empty_batch else 1, longest)
        source.note("rotations", math.prod(batch))

        def draw_argument(name: str) -> torch.Tensor:
            if name == "points":
                return source.tensor(name, dtype, (*batch, 3), contiguous=not layouts)
            return source.group(
                name,
                lambda part: laid_out(
                    part, "memory", draw_rotations(part, given, batch).to(dtype), layouts
                ),
            )

        return tuple(map(draw_argument, names))

    def matches_reference(*inputs: torch.Tensor) -> None:
        exact = [
            value.double().clone() if name == "points" else given.read(value.double().clone())
            for name, value in zip(names, inputs, strict=True)
        ]
        want = _REFERENCES[does](*exact)
        got = one_tensor(watched(function)(*inputs))
        shape = want.shape if does in ("apply", "distance") else (*want.shape[:-2], *result.shape)
        if got.shape != shape:
            _core.fail("shape", f"got the shape {list(got.shape)}, want {list(shape)}")
        if got.dtype != inputs[0].dtype:
            _core.fail("dtype", f"got {got.dtype}, want {inputs[0].dtype}")
        if not got.isfinite().all():
            _core.fail("finite", f"got {got[~got.isfinite()][0].item()} for a rotation")
        # The usual acos and square roots keep half the digits at the identity and at a half turn.
        # 2 acos(1 - 8 eps), after eight roundings, is 8 sqrt(eps).
        most = 8 * math.sqrt(torch.finfo(got.dtype).eps) if atol is None else atol
        got = got.double()
        if does == "distance":
            expect_within("angle", "the error of the angle at {}", (got - want).abs(), most)
        elif does == "apply":
            errors, lengths = (got - want).norm(dim=-1), want.norm(dim=-1)
            tiny = torch.finfo(inputs[0].dtype).tiny
            expect_within("point", "the error of the point at {}", errors, most * lengths + tiny)
        else:
            matrix = result.read(got)
            what = "the distance of the result at {} from any rotation"
            expect_within("proper", what, improperness(matrix), 2 * most)
            expect_within(
                "rotation",
                "the angle between the result at {} and the right one",
                angle_between(matrix, want),
                most,
            )

    def inputs_unchanged(*inputs: torch.Tensor) -> None:
        before = [value.clone() for value in inputs]
        watched(function)(*inputs)
        for name, now, old in zip(names, inputs, before, strict=True):
            expect_unwritten(name, now, old)

    def finite_gradients(*inputs: torch.Tensor) -> None:
        leaves = [value.detach().requires_grad_() for value in inputs]
        with torch.enable_grad():
            got = one_tensor(watched(function)(*[leaf.clone() for leaf in leaves]))
        if got.requires_grad:
            torch.autograd.backward(got, torch.randn_like(got))
        for name, leaf in zip(names, leaves, strict=True):
            if leaf.grad is None:
                _core.fail("no_gradient", f"no gradient reaches {name}")
            if not leaf.grad.isfinite().all():
                wrong = leaf.grad[~leaf.grad.isfinite()][0].item()
                _core.fail("gradient", f"the gradient of {name} holds {wrong}")

    laws = [
        Law("matches_reference", draw, matches_reference),
        Law("inputs_unchanged", draw, inputs_unchanged, cost=4),
    ]
    # A distance has no gradient at 0, and Euler angles have none in gimbal lock.
    if differentiable and does != "distance" and (does == "apply" or result.write is not None):
        laws.append(Law("finite_gradients", draw, finite_gradients, cost=2))
    shown = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
    )
    for law in laws:
        vars(law.check)["__signature__"] = shown
    return with_laws("kinematics", name_of(function), laws)
