"""Reads from an example's tensor which values it stands for.

Ranges are rounded outwards, so that another random example gives the same signature.
"""

from __future__ import annotations

import math

import torch

from shapefuzz._like.tree import Values

_MOST_READ = 1 << 18
#: What losses and metrics are told to ignore.
_IGNORED_LABELS = (-100, 255)


def readable(tensor: torch.Tensor) -> torch.Tensor:
    """As float64 on the CPU; of a huge one, only a corner."""
    tensor = tensor.detach()
    for axis in range(tensor.ndim):
        if tensor.numel() > _MOST_READ:
            size = max(1, tensor.shape[axis] * _MOST_READ // tensor.numel())
            tensor = tensor.narrow(axis, 0, size)
    return (
        (torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor)
        .cpu()
        .double()
    )


def _is_near(got: torch.Tensor, want: torch.Tensor | float, dtype: torch.dtype) -> bool:
    return bool(((got - want).abs() <= max(1e-5, 2 * torch.finfo(dtype).eps)).all())


def _matrix_form(x: torch.Tensor, dtype: torch.dtype) -> str:
    if x.ndim < 2 or x.shape[-1] != x.shape[-2] or not 2 <= x.shape[-1] <= 512:
        return ""
    identity = torch.eye(x.shape[-1], dtype=x.dtype)
    is_small = len(identity) <= 3
    if is_small and _is_near(x @ x.mT, identity, dtype) and bool((torch.linalg.det(x) > 0).all()):
        return "rotation"
    scaled = x / x.abs().max()
    is_spd = _is_near(scaled, scaled.mT, dtype) and not torch.linalg.cholesky_ex(x).info.any()
    return "spd" if is_spd else ""


def _is_sorted(x: torch.Tensor) -> bool:
    """And too long for that to be chance."""
    if x.ndim == 0 or not (x.diff() >= 0).all():
        return False
    steps = x.diff()
    is_even = (
        x.ndim == 1 and len(steps) > 1 and bool(steps[0] > 0) and steps.allclose(steps[:1], 1e-4)
    )
    return is_even or int((steps > 0).sum()) >= (6 if x.ndim == 1 else 16)


def _are_boxes(x: torch.Tensor, name: str) -> bool:
    """Sorted corners are a box: x1 <= x2 and y1 <= y2."""
    is_ordered = x.ndim > 1 and x.shape[-1] == 4 and bool((x[..., 2:] > x[..., :2]).all())
    return is_ordered and (x.numel() >= 24 or "box" in name)


def _real_range(x: torch.Tensor) -> tuple[float, float]:
    least, most = float(x.min()), float(x.max())
    reach = max(-least, most)
    if reach == 0:
        return (0, 1)
    top = 1 if reach <= 1 else max(8, 2 ** math.ceil(math.log2(reach)))
    if least < 0:
        # A few normal values may lie within 1, or below 0, by chance.
        return (-top, 0 if most <= 0 else top) if x.numel() >= 24 else (-max(top, 8), max(top, 8))
    # Values that keep away from zero, as a scale or a variance does, may have to.
    if least > most / 8 and (x.numel() >= 16 or x.numel() == 1 or most > 1 or least == most):
        return (10.0 ** math.floor(math.log10(least / 1.01)), top)
    return (0, 255 if top == 256 and most <= 255 else top)


def _real_values(x: torch.Tensor, dtype: torch.dtype, name: str) -> Values:
    ordinary = x[x.abs() < min(1e9, torch.finfo(dtype).max / 2)]
    if ordinary.numel() < x.numel():
        # An additive mask. Its other values are what can be drawn.
        return Values(*_real_range(ordinary)) if ordinary.any() else Values(0, 0)
    if x.ndim and x.shape[-1] > 1 and not dtype.is_complex and dtype.itemsize > 1:
        if form := _matrix_form(x, dtype):
            return Values(form=form)
        if x.min() >= 0 and _is_near(x.sum(-1), 1, dtype):
            return Values(form="probabilities")
        if _is_near(x.norm(dim=-1), 1, dtype):
            return Values(form="unit")
        if _is_sorted(x) or _are_boxes(x, name):
            lo, hi = _real_range(x)
            return Values(min(lo, 0) if _are_boxes(x, name) else lo, hi, form="sorted")
    return Values(*_real_range(x))


def _integer_values(x: torch.Tensor) -> Values:
    for label in _IGNORED_LABELS:
        others = x[x != label]
        # 255 may just be the brightest pixel, or a class among many.
        is_apart = 0 < others.numel() < x.numel() and (label < 0 or others.max() < 100)
        if is_apart and others.min() >= 0:
            return Values(int(others.min()), int(others.max()), ignored=label)
    form = (
        "sorted" if x.ndim == 1 and len(x) > 5 and (x.diff() >= 0).all() and x.diff().any() else ""
    )
    return Values(int(x.min()), int(x.max()), form)


def has_structure(integers: torch.Tensor) -> bool:
    """Whether they are a permutation, or the parents of a tree's nodes."""
    x = readable(integers)
    if x.ndim == 0 or x.numel() == 0:
        return False
    places = torch.arange(x.shape[-1])
    is_tree = (x[..., 1:] < places[1:]).all() and (x[..., 0] <= 0).all()
    return bool(is_tree or (x.sort().values == places).all())


def values_of(tensor: torch.Tensor, name: str) -> Values:
    is_real = tensor.dtype.is_floating_point or tensor.dtype.is_complex
    if tensor.dtype == torch.bool or tensor.is_meta or not tensor.numel():
        return Values() if is_real else Values(0, 1)
    x = readable(tensor)
    return _real_values(x, tensor.dtype, name) if is_real else _integer_values(x)


def narrower_ranges(tensor: torch.Tensor) -> list[Values]:
    """For when the rounded one is too wide."""
    x = readable(tensor)
    if not x.numel() or not x.isfinite().all() or not tensor.is_floating_point():
        return []
    least, most = float(x.min()), float(x.max())
    rounded = [Values(lo, hi) for lo, hi in ((-1, 1), (-8, 0)) if lo <= least < 0 and most <= hi]
    return [*rounded, Values(float(f"{least:.3g}"), float(f"{most:.3g}"))]
