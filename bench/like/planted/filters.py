"""Image filters."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .common import Call, Mistake, check_images, mistake, require

MISTAKES: list[Mistake] = []


@mistake(MISTAKES, "The kernel follows the image's device but not its dtype, so float64 raises.")
def gaussian_blur(planted: bool) -> Call:
    def blur(images: Tensor, kernel_size: int, sigma: float) -> Tensor:
        check_images(images)
        require(kernel_size > 0 and kernel_size % 2 == 1, "expected a positive, odd kernel size")
        require(sigma > 0, "expected a positive sigma")
        radius, C = kernel_size // 2, images.shape[1]
        taps = (-0.5 * (torch.arange(-radius, radius + 1) / sigma) ** 2).softmax(0)
        taps = taps.to(images.device) if planted else taps.to(images)
        kernel = torch.outer(taps, taps).repeat(C, 1, 1, 1)
        return F.conv2d(F.pad(images, [radius] * 4, mode="replicate"), kernel, groups=C)

    return blur, (torch.rand(2, 3, 16, 16),), {"kernel_size": 5, "sigma": 1.5}


@mistake(MISTAKES, "The kernels are repeated for three channels, so a greyscale image raises.")
def sobel_edges(planted: bool) -> Call:
    def edges(images: Tensor) -> Tensor:
        """The gradient magnitude of each channel, for any number of channels."""
        check_images(images)
        B, C, H, W = images.shape
        across = images.new_tensor([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]) / 8
        kernel = torch.stack([across, across.T])[:, None].repeat(3 if planted else C, 1, 1, 1)
        slopes = F.conv2d(F.pad(images, [1] * 4, mode="replicate"), kernel, groups=C)
        return torch.linalg.vector_norm(slopes.reshape(B, C, 2, H, W), dim=2)

    return edges, (torch.rand(2, 3, 12, 16),), {}


@mistake(
    MISTAKES,
    "Window strides assume a contiguous image, so channels-last input gives other values.",
)
def median_filter(planted: bool) -> Call:
    def median(images: Tensor, kernel_size: int = 3) -> Tensor:
        check_images(images)
        require(kernel_size > 0 and kernel_size % 2 == 1, "expected a positive, odd kernel size")
        padded = F.pad(images, [kernel_size // 2] * 4, mode="replicate")
        _, C, H, W = padded.shape
        strides = (C * H * W, H * W, W, 1) if planted else padded.stride()
        shape = (*images.shape, kernel_size, kernel_size)
        windows = padded.as_strided(shape, (*strides, *strides[2:]))
        return windows.flatten(-2).median(-1).values

    return median, (torch.rand(2, 3, 12, 12),), {"kernel_size": 3}
