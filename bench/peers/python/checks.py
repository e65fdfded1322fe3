"""The tensor faults, each beside its fix. ../fault_checks.cpp calls the same operators.

Each returns whether its property holds. An exception counts as a failure.
"""

from __future__ import annotations

import os

import torch
from torch import Tensor


def stack(faulty: bool, samples: list[Tensor]) -> bool:
    longest = max(sample.shape[1] for sample in samples)
    if not faulty:
        samples = [torch.constant_pad_nd(one, (0, longest - one.shape[1])) for one in samples]
    return torch.stack(samples).shape == (len(samples), 3, longest)


def _iou(pred: Tensor, target: Tensor) -> float:
    both = (pred * target).sum().item()
    return (both + 1) / (pred.sum().item() + target.sum().item() + 1)


def iou(faulty: bool, pred: Tensor, target: Tensor, channels_last: bool) -> bool:
    given = target.permute(0, 2, 3, 1).contiguous() if channels_last else target
    if channels_last and not faulty:
        given = given.permute(0, 3, 1, 2)
    return abs(_iou(pred, given) - _iou(pred, target)) < 1e-4


def leaves_of(parents: list[int]) -> list[int]:
    return [joint for joint in range(len(parents)) if joint not in parents]


def leaves(faulty: bool, parents: list[int], pose: Tensor, leaf_pose: Tensor) -> bool:
    depths: list[int] = []
    for parent in parents:
        depths.append(0 if parent < 0 else depths[parent] + 1)
    all_leaves = leaves_of(parents)
    result = pose.clone()
    for depth in sorted({depths[leaf] for leaf in all_leaves}):
        slots = [slot for slot, leaf in enumerate(all_leaves) if depths[leaf] == depth]
        own = leaf_pose if faulty else leaf_pose.index_select(1, torch.tensor(slots))
        result.index_copy_(1, torch.tensor([all_leaves[slot] for slot in slots]), own)
    return torch.equal(result.index_select(1, torch.tensor(all_leaves)), leaf_pose)


def adam(faulty: bool, start: Tensor) -> bool:
    weights = start.clone().requires_grad_()
    optimizer = torch.optim.Adam([weights], lr=0.1)
    with torch.set_grad_enabled(not faulty):
        weights.sum().backward()
        optimizer.step()
    return not torch.equal(weights, start)


def cross(faulty: bool, a: Tensor, b: Tensor) -> bool:
    return torch.equal(torch.cross(a, b, dim=None if faulty else 1), torch.linalg.cross(a, b))


def tail(faulty: bool, x: Tensor) -> bool:
    length = x.shape[1]
    blocks = max(1, (length + (30 if faulty else 31)) // 32)
    total = x.narrow(1, 0, min(length, 32 * blocks)).sum(1)
    return torch.equal(total, x.sum(1))


def overflow(faulty: bool, classes: int, pred: Tensor, target: Tensor) -> bool:
    cells = (target if faulty else target.long()) * classes + pred
    confusion = torch.bincount(cells, minlength=classes * classes).view(classes, classes)
    return torch.equal(confusion.sum(1), torch.bincount(target, minlength=classes))


def abort(faulty: bool, x: Tensor) -> bool:
    if faulty and x.shape[0] > 1 and x.shape[1] > 8:
        os.abort()
    return x.sum(1).shape[0] == x.shape[0]
