"""Patch embeddings, windows, U-Nets, feature pyramids and pooling heads."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .common import Call, Mistake, check_images, mistake, require

MISTAKES: list[Mistake] = []


@mistake(
    MISTAKES,
    "Positions are resized to a square grid inferred from the token count, so 32x48 raises.",
)
def patch_embedding(planted: bool) -> Call:
    class PatchEmbedding(nn.Module):
        def __init__(self, patch: int, dim: int) -> None:
            super().__init__()
            self.patch = patch
            self.proj = nn.Conv2d(3, dim, patch, stride=patch)
            self.positions = nn.Parameter(0.02 * torch.randn(1, dim, 4, 4))

        def forward(self, images: Tensor) -> Tensor:
            check_images(images, 3)
            whole = all(side % self.patch == 0 for side in images.shape[2:])
            require(whole, f"height and width must be multiples of {self.patch}")
            features = self.proj(images)
            tokens = features.flatten(2).transpose(1, 2)
            grid = int(tokens.shape[1] ** 0.5) if planted else features.shape[2:]
            positions = F.interpolate(self.positions, size=grid, mode="bilinear")
            return tokens + positions.flatten(2).transpose(1, 2)

    return PatchEmbedding(8, 24), (torch.randn(2, 3, 32, 32),), {}


@mistake(MISTAKES, "Height and width get each other's padding, so an 8x10 map raises.")
def window_partition(planted: bool) -> Call:
    def partition(x: Tensor, window: int) -> Tensor:
        """Pads (B, H, W, C) to whole windows, and gives (B, windows, window * window, C)."""
        require(x.ndim == 4 and x.numel() > 0, "expected a non-empty (B, H, W, C) map")
        require(window > 0, "expected a positive window")
        B, H, W, C = x.shape
        down, right = -H % window, -W % window
        x = F.pad(x, (0, 0, 0, down, 0, right) if planted else (0, 0, 0, right, 0, down))
        x = x.reshape(B, (H + down) // window, window, (W + right) // window, window, C)
        return x.transpose(2, 3).reshape(B, -1, window * window, C)

    return partition, (torch.randn(2, 14, 14, 6),), {"window": 4}


@mistake(MISTAKES, "The decoder doubles instead of matching the skip, so a side of 30 raises.")
def unet(planted: bool) -> Call:
    def block(inputs: int, outputs: int) -> nn.Module:
        return nn.Sequential(
            nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU()
        )

    class UNet(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.down = nn.ModuleList([block(1, 4), block(4, 8)])
            self.bottom = block(8, 16)
            self.up = nn.ModuleList([block(24, 8), block(12, 4)])
            self.head = nn.Conv2d(4, 2, 1)

        def forward(self, x: Tensor) -> Tensor:
            check_images(x, 1)
            require(min(x.shape[2:]) >= 4, "height and width must be at least 4")
            skips = []
            for down in self.down:
                skips.append(down(x))
                x = F.max_pool2d(skips[-1], 2)
            x = self.bottom(x)
            for up, skip in zip(self.up, reversed(skips), strict=True):
                size = skip.shape[2:]
                x = F.interpolate(x, scale_factor=2) if planted else F.interpolate(x, size)
                x = up(torch.cat([x, skip], 1))
            return self.head(x)

    return UNet(), (torch.randn(2, 1, 32, 32),), {}


@mistake(MISTAKES, "The top-down path resizes to the width alone, so non-square levels raise.")
def feature_pyramid(planted: bool) -> Call:
    class FeaturePyramid(nn.Module):
        def __init__(self, widths: tuple[int, ...], dim: int) -> None:
            super().__init__()
            self.widths = widths
            self.lateral = nn.ModuleList(nn.Conv2d(width, dim, 1) for width in widths)
            self.smooth = nn.ModuleList(nn.Conv2d(dim, dim, 3, padding=1) for _ in widths)

        def forward(self, features: list[Tensor]) -> list[Tensor]:
            require(len(features) == len(self.widths), f"expected {len(self.widths)} levels")
            for feature, width in zip(features, self.widths, strict=True):
                check_images(feature, width)
                require(len(feature) == len(features[0]), "levels must share a batch size")
            maps = [conv(x) for conv, x in zip(self.lateral, features, strict=True)]
            for i in reversed(range(len(maps) - 1)):
                size = maps[i].shape[-1] if planted else maps[i].shape[-2:]
                maps[i] = maps[i] + F.interpolate(maps[i + 1], size=size)
            return [conv(x) for conv, x in zip(self.smooth, maps, strict=True)]

    levels = [torch.randn(2, width, side, side) for width, side in ((6, 16), (12, 8), (24, 4))]
    return FeaturePyramid((6, 12, 24), 8), (levels,), {}


@mistake(MISTAKES, "A bare squeeze also drops the batch axis, so a batch of 1 raises.")
def classifier_head(planted: bool) -> Call:
    class ClassifierHead(nn.Module):
        def __init__(self, channels: int, classes: int) -> None:
            super().__init__()
            self.pool = nn.AdaptiveAvgPool2d(1)
            self.fc = nn.Linear(channels, classes)

        def forward(self, x: Tensor) -> Tensor:
            check_images(x, self.fc.in_features)
            pooled = self.pool(x).squeeze() if planted else self.pool(x).flatten(1)
            return self.fc(pooled).log_softmax(1)

    return ClassifierHead(16, 10), (torch.randn(4, 16, 7, 7),), {}


@mistake(MISTAKES, "Features are not clamped before the power, so negative ones give NaN.")
def gem_pool(planted: bool) -> Call:
    class GeneralisedMeanPool(nn.Module):
        def __init__(self, p: float = 3.0) -> None:
            super().__init__()
            self.p = nn.Parameter(torch.tensor(p))

        def forward(self, x: Tensor) -> Tensor:
            check_images(x)
            # Cubes leave the range of half precision.
            y = x.to(torch.promote_types(x.dtype, torch.float32))
            y = y if planted else y.clamp(min=1e-6)
            return y.pow(self.p).mean((2, 3)).pow(1 / self.p).to(x.dtype)

    return GeneralisedMeanPool(), (torch.rand(2, 8, 7, 7),), {}


@mistake(
    MISTAKES,
    "The mean response is taken over the batch too, so two images affect each other.",
)
def response_norm(planted: bool) -> Call:
    class ResponseNorm(nn.Module):
        def __init__(self, channels: int) -> None:
            super().__init__()
            self.weight = nn.Parameter(torch.randn(channels, 1, 1))
            self.bias = nn.Parameter(torch.randn(channels, 1, 1))

        def forward(self, x: Tensor) -> Tensor:
            check_images(x, len(self.weight))
            energy = torch.linalg.vector_norm(x, dim=(2, 3), keepdim=True)
            mean = energy.mean() if planted else energy.mean(1, keepdim=True)
            return x + self.weight * x * (energy / (mean + 1e-6)) + self.bias

    return ResponseNorm(8), (torch.randn(1, 8, 14, 14),), {}
