"""Transforms of images and volumes, and inference around a network."""

import torch
import torch.nn.functional as F
from planted.common import Call, Mistake, check_images, mistake, require
from torch import Tensor, nn

MISTAKES: list[Mistake] = []


def widened(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


@mistake(MISTAKES, "The cast makes no copy of float32, so such images are changed in place.")
def normalize_images(planted: bool) -> Call:
    def normalize(images: Tensor) -> Tensor:
        """Takes values in 0..255, as bytes or as floats."""
        require(images.ndim == 4 and images.shape[1] == 3, "expected (B, 3, H, W) images")
        require(not images.is_complex(), "expected real images")
        x = images.to(torch.promote_types(images.dtype, torch.float32), copy=not planted)
        mean, spread = x.new_tensor([124, 116, 104]), x.new_tensor([58, 57, 57])
        return x.sub_(mean[:, None, None]).div_(spread[:, None, None])

    return normalize, (torch.randint(256, (2, 3, 16, 16), dtype=torch.uint8),), {}


@mistake(MISTAKES, "A range of zero is divided by, so a blank channel gives NaN.")
def scale_intensity(planted: bool) -> Call:
    def scale(volumes: Tensor) -> Tensor:
        """Maps each channel to 0..1, and a constant one to 0."""
        require(volumes.ndim == 5 and volumes.numel() > 0, "expected (B, C, D, H, W) volumes")
        require(volumes.is_floating_point(), "expected floating-point volumes")
        # Halved, so that the range cannot overflow.
        x = widened(volumes) / 2
        low = x.amin((2, 3, 4), keepdim=True)
        span = x.amax((2, 3, 4), keepdim=True) - low
        return (x - low) / (span if planted else span.masked_fill(span == 0, 1))

    return scale, (torch.randn(2, 1, 6, 10, 10),), {}


@mistake(MISTAKES, "The variance is always unbiased, so a 1x1 content or style map gives NaN.")
def adaptive_instance_norm(planted: bool) -> Call:
    def moments(x: Tensor) -> tuple[Tensor, Tensor]:
        correction = 1 if planted else min(1, x.shape[2] * x.shape[3] - 1)
        variance, mean = torch.var_mean(widened(x), (2, 3), correction=correction, keepdim=True)
        return mean, (variance + 1e-5).sqrt()

    def restyle(content: Tensor, style: Tensor) -> Tensor:
        check_images(content)
        check_images(style, content.shape[1])
        require(len(style) == len(content), "expected a style for each image")
        (mean, spread), (style_mean, style_spread) = moments(content), moments(style)
        return (content - mean) / spread * style_spread + style_mean

    return restyle, (torch.randn(2, 6, 12, 12), torch.randn(2, 6, 8, 10)), {}


@mistake(MISTAKES, "No window is laid against the far edge, so a side of 18 leaves NaN there.")
def sliding_window(planted: bool) -> Call:
    class SlidingWindow(nn.Module):
        def __init__(self, window: int, step: int) -> None:
            super().__init__()
            self.window, self.step = window, step
            self.network = nn.Conv2d(1, 3, 3, padding=1)

        def starts(self, side: int) -> list[int]:
            last = max(side - self.window, 0)
            regular = list(range(0, last + 1, self.step))
            return regular if planted else sorted({*regular, last})

        def forward(self, images: Tensor) -> Tensor:
            check_images(images, 1)
            B, _, H, W = images.shape
            total, visits = images.new_zeros(B, 3, H, W), images.new_zeros(H, W)
            for top in self.starts(H):
                for left in self.starts(W):
                    place = (..., slice(top, top + self.window), slice(left, left + self.window))
                    total[place] += self.network(images[place])
                    visits[place] += 1
            return total / visits

    return SlidingWindow(16, 8), (torch.randn(2, 1, 32, 24),), {}


@mistake(MISTAKES, "Padding is cut off with a negative end, so a multiple of 8 leaves nothing.")
def padded_restoration(planted: bool) -> Call:
    class Denoiser(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.body = nn.Sequential(
                nn.Conv2d(3, 8, 8, 8), nn.ReLU(), nn.ConvTranspose2d(8, 3, 8, 8)
            )

        def forward(self, images: Tensor) -> Tensor:
            check_images(images, 3)
            H, W = images.shape[2:]
            below, right = -H % 8, -W % 8
            noise = self.body(F.pad(images, (0, right, 0, below), mode="replicate"))
            return images - (noise[..., :-below, :-right] if planted else noise[..., :H, :W])

    return Denoiser(), (torch.rand(2, 3, 21, 30),), {}


@mistake(MISTAKES, "The root has no floor, so a flat patch gives a gradient of NaN.")
def total_variation(planted: bool) -> Call:
    def variation(images: Tensor) -> Tensor:
        check_images(images)
        x = widened(images)
        down = x[..., 1:, :-1] - x[..., :-1, :-1]
        across = x[..., :-1, 1:] - x[..., :-1, :-1]
        energy = down.square() + across.square()
        return (energy if planted else energy.clamp(min=1e-12)).sqrt().sum((1, 2, 3))

    return variation, (torch.rand(2, 3, 12, 12, requires_grad=True),), {}


@mistake(MISTAKES, "Pixels are divided by the side less one, so a single row or column gives NaN.")
def soft_argmax(planted: bool) -> Call:
    def coordinates(side: int, like: Tensor) -> Tensor:
        steps = torch.arange(side, dtype=like.dtype, device=like.device)
        return steps / (side - 1 if planted else max(side - 1, 1))

    def keypoints(heatmaps: Tensor) -> Tensor:
        """The expected (x, y) of each map, in 0..1."""
        check_images(heatmaps)
        H, W = heatmaps.shape[2:]
        weights = widened(heatmaps).flatten(2).softmax(2).unflatten(2, (H, W))
        x = (weights.sum(2) * coordinates(W, weights)).sum(2)
        y = (weights.sum(3) * coordinates(H, weights)).sum(2)
        return torch.stack([x, y], 2)

    return keypoints, (torch.randn(2, 5, 16, 12),), {}
