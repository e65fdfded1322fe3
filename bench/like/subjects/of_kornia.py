import torch
from kornia import color, enhance, filters, geometry, losses, metrics, morphology
from subject import Subject, labels
from torch import rand, randn

from shapefuzz import like


def rgb(B=2, H=8, W=8):
    return like(rand(B, 3, H, W))


def image_with(*args):
    return lambda B=2, C=3, H=12, W=12: like(rand(B, C, H, W), *args)


def rotations(B=4):
    skew = randn(B, 3, 3)
    return like(torch.matrix_exp(skew - skew.mT))


def two_images(*args):
    return lambda B=2, C=3, H=12, W=12: like(rand(B, C, H, W), rand(B, C, H, W), *args)


SUBJECTS = [
    Subject("rgb_to_grayscale", lambda: color.rgb_to_grayscale, rgb),
    Subject("rgb_to_hsv", lambda: color.rgb_to_hsv, rgb),
    Subject("rgb_to_yuv420", lambda: color.rgb_to_yuv420, rgb),
    Subject("gaussian_blur2d", lambda: filters.gaussian_blur2d, image_with((5, 5), (1.5, 1.5))),
    Subject("sobel", lambda: filters.sobel, image_with()),
    Subject("median_blur", lambda: filters.median_blur, image_with((3, 3))),
    Subject("adjust_gamma", lambda: enhance.adjust_gamma, image_with(2.0)),
    Subject("normalize_min_max", lambda: enhance.normalize_min_max, image_with()),
    Subject(
        "dilation",
        lambda: morphology.dilation,
        lambda B=2, C=3, H=12, W=12, K=3, K2=3: like(rand(B, C, H, W), torch.ones(K, K2)),
    ),
    Subject("pyrdown", lambda: geometry.pyrdown, image_with()),
    Subject(
        "axis_angle_to_rotation_matrix",
        lambda: geometry.axis_angle_to_rotation_matrix,
        lambda B=4: like(randn(B, 3)),
    ),
    Subject(
        "rotation_matrix_to_quaternion", lambda: geometry.rotation_matrix_to_quaternion, rotations
    ),
    Subject(
        "transform_points",
        lambda: geometry.transform_points,
        lambda B=2, N=5, D=2: like(randn(B, D + 1, D + 1), randn(B, N, D)),
    ),
    Subject("ssim_loss", lambda: losses.ssim_loss, two_images(5)),
    Subject(
        "focal_loss",
        lambda: losses.focal_loss,
        lambda B=2, C=4, H=6, W=6: like(randn(B, C, H, W), labels(C, B, H, W), alpha=0.5),
    ),
    Subject(
        "confusion_matrix",
        lambda: metrics.confusion_matrix,
        lambda B=2, H=6, W=6: like(labels(3, B, H, W), labels(3, B, H, W), 3),
    ),
]
