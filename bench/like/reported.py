"""The four reported faults in Python, each with a correct form and one example call."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import default_collate


class Fault(NamedTuple):
    name: str
    make: Callable[[bool], tuple]


def collate(is_faulty):
    """The example's samples have one length, so it passes."""

    def padded(samples):
        ids = pad_sequence([one["ids"] for one in samples], batch_first=True)
        return {"ids": ids, "label": torch.tensor([one["label"] for one in samples])}

    samples = [{"ids": torch.randint(100, (12,)), "label": label} for label in (0, 1, 1)]
    return default_collate if is_faulty else padded, (samples,), {}


def segmentation(is_faulty):
    """Outputs of [B,1,H,W] meet masks of [B,H,W]. The example has one image, so it passes."""

    def iou(pred, mask):
        pred = pred > 0.5 if is_faulty else pred[:, 0] > 0.5
        both, either = (pred & mask).flatten(1), (pred | mask).flatten(1)
        return both.sum(1) / either.sum(1).clamp(min=1)

    return iou, (torch.rand(1, 1, 16, 16), torch.rand(1, 16, 16) > 0.5), {}


def kinematics(is_faulty):
    """No signature draws trees, so the example has one that fails: leaves at two depths."""

    def solve(parents, rest, leaf_rot):
        depths = []
        for parent in parents:
            depths.append(0 if parent < 0 else depths[parent] + 1)
        leaves = [joint for joint in range(len(parents)) if joint not in parents]
        if is_faulty:
            leaves = [joint for joint, depth in enumerate(depths) if depth == max(depths)]
        rotations = torch.eye(3, dtype=rest.dtype).repeat(len(rest), len(parents), 1, 1)
        return rotations.index_copy(1, torch.tensor(leaves), rotations[:, leaves] @ leaf_rot)

    return solve, ([-1, 0, 0, 1], torch.randn(2, 4, 3), torch.eye(3).repeat(2, 2, 1, 1)), {}


def optimizer(is_faulty):
    """The example returns without an error, and with the pose that it was given."""

    def track_frame(pose, points):
        pose = pose.clone().requires_grad_()
        steps = torch.optim.SGD([pose], lr=0.1)
        with torch.set_grad_enabled(not is_faulty):
            loss = (points - pose).square().mean()
        loss.requires_grad_().backward()
        steps.step()
        return pose.detach()

    return track_frame, (torch.randn(3), torch.randn(20, 3)), {}


REPORTED = [Fault(one.__name__, one) for one in (collate, segmentation, kinematics, optimizer)]
