"""Each kernel's work in plain torch, as one would write it for `torch.compile`.

A function returns a tuple of tensors, or else writes its first argument. Where the fastest way
depends on the size, the device or the threads, `FORMS` has several.
"""

import torch
import torch.nn.functional as F


def pad(samples):
    sizes = [len(sample) for sample in samples]
    longest = max(sizes)
    others = (0, 0) * (samples[0].dim() - 1)
    data = torch.stack([F.pad(sample, (*others, 0, longest - len(sample))) for sample in samples])
    lengths = torch.tensor(sizes, device=data.device)
    return data, lengths, torch.arange(longest, device=data.device) < lengths[:, None]


def cells_of(pred, target, classes, class_axis):
    guesses = pred if class_axis is None else pred.argmax(class_axis)
    return (target * classes + guesses).flatten()


def confusion_by_bincount(pred, target, classes, class_axis):
    cells = cells_of(pred, target, classes, class_axis).short()
    return (torch.bincount(cells, minlength=classes**2).view(classes, classes),)


def confusion_by_index_put(pred, target, classes, class_axis):
    """Unlike `bincount`, this joins the loop of the argmax."""
    cells = cells_of(pred, target, classes, class_axis)
    counts = cells.new_zeros(classes**2).index_put((cells,), cells.new_ones(()), accumulate=True)
    return (counts.view(classes, classes),)


def product(a, b):
    """`a @ b` for small matrices. Inductor fuses this, where `@` would call a library."""
    return (a[..., None] * b[..., None, :, :]).sum(-2)


def turned(rotation, vector):
    return (rotation * vector[..., None, :]).sum(-1)


def outer(a, b):
    return a[..., None] * b[..., None, :]


def bones_of(parents, positions):
    """Joint 0 is the root, and parents come before their children."""
    return positions - positions[:, [0, *parents[1:]]]


def fk_by_joint(parents, rest, rotations):
    positions, orientations = [rest[:, 0]], [rotations[:, 0]]
    for joint, parent in enumerate(parents[1:], start=1):
        bone = rest[:, joint] - rest[:, parent]
        positions.append(positions[parent] + turned(orientations[parent], bone))
        orientations.append(product(orientations[parent], rotations[:, joint]))
    return torch.stack(positions, 1), torch.stack(orientations, 1)


def fk_by_level(parents, rest, rotations):
    """Joints are numbered level by level."""
    bones = bones_of(parents, rest)
    positions, orientations = [rest[:, :1]], [rotations[:, :1]]
    upper = [0]
    while level := [joint for joint, parent in enumerate(parents) if parent in upper]:
        places = [upper.index(parents[joint]) for joint in level]
        above = orientations[-1][:, places]
        positions.append(positions[-1][:, places] + turned(above, bones[:, level]))
        orientations.append(product(above, rotations[:, level]))
        upper = level
    return torch.cat(positions, 1), torch.cat(orientations, 1)


def unit(vector):
    return F.normalize(vector, dim=-1)


def best_rotation(correlation):
    u, _, vh = torch.linalg.svd(correlation)
    (u0, u1, _), (v0, v1, _) = u.unbind(-1), vh.unbind(-2)
    # With these last columns, neither factor is a reflection.
    u2, v2 = torch.linalg.cross(u0, u1), torch.linalg.cross(v0, v1)
    return outer(u0, v0) + outer(u1, v1) + outer(u2, v2)


def ik(parents, rest, pose, twist, leaf_rot):
    """It does not handle zero or reversed bones, and so does less than the fused kernel."""
    joints = range(len(parents))
    children = [[child for child in joints if parents[child] == joint] for joint in joints]
    leaves = [joint for joint in joints if not children[joint]]
    limbs = [joint for joint in joints if len(children[joint]) == 1]
    forks = [joint for joint in joints if len(children[joint]) > 1]
    bones, posed = bones_of(parents, rest), bones_of(parents, pose)
    identity = torch.eye(3, device=rest.device)

    # A fork's orientation depends on the pose alone, so one SVD serves all.
    sums = [sum(outer(posed[:, end], bones[:, end]) for end in children[fork]) for fork in forks]
    fitted = best_rotation(torch.stack(sums, 1))

    # Each limb's twist, and then the first of the two reflections that make its swing.
    ends = [children[limb][0] for limb in limbs]
    axes, aims = unit(bones[:, ends]), unit(posed[:, ends])
    cos, sin = twist[:, limbs, :, None, None].unbind(2)
    skew = torch.linalg.cross(identity[None, None], axes[:, :, None])
    starts = cos * identity - (1 + cos) * outer(axes, axes) + sin * skew

    rotations, orientations = [], {-1: identity}
    for joint, parent in enumerate(parents):
        above = orientations[parent]
        if joint in leaves:
            rotations.append(leaf_rot[:, leaves.index(joint)])
        elif joint in forks:
            orientations[joint] = fitted[:, forks.index(joint)]
            rotations.append(product(above.mT, orientations[joint]))
        else:
            limb = limbs.index(joint)
            start = starts[:, limb]
            halfway = unit(axes[:, limb] + turned(above.mT, aims[:, limb]))
            rotations.append(start - 2 * outer(halfway, turned(start.mT, halfway)))
            orientations[joint] = product(above, rotations[joint])
    return (torch.stack(rotations, 1),)


def adam(parameters, gradients, averages, squares, step_size, root_scale, beta1, beta2, eps):
    """The two corrections of bias are tensors, so that the next step needs no new compilation."""
    for parameter, gradient, average, square in zip(
        parameters, gradients, averages, squares, strict=True
    ):
        new_average = beta1 * average + (1 - beta1) * gradient
        new_square = beta2 * square + (1 - beta2) * gradient * gradient
        parameter -= step_size * new_average / (new_square.sqrt() * root_scale + eps)
        average.copy_(new_average)
        square.copy_(new_square)


def adam_in_groups(parameters, gradients, averages, squares, *options, size=32):
    """The arguments of each call. One graph of 512 tensors takes many minutes to compile."""
    lists = parameters, gradients, averages, squares
    firsts = range(0, len(parameters), size)
    return [(*(each[first : first + size] for each in lists), *options) for first in firsts]


FORMS = {
    "pad": [pad],
    "confusion": [confusion_by_bincount, confusion_by_index_put],
    "fk": [fk_by_joint, fk_by_level],
    "ik": [ik],
    "adam": [adam],
}
