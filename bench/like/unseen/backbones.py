"""Layers of image and video backbones."""

import torch
import torch.nn.functional as F
from planted.common import Call, Mistake, check_images, mistake, require
from torch import Tensor, nn

MISTAKES: list[Mistake] = []


@mistake(MISTAKES, "It pads only when both sides are odd, so a 7x8 map raises.")
def patch_merging(planted: bool) -> Call:
    class PatchMerging(nn.Module):
        def __init__(self, dim: int) -> None:
            super().__init__()
            self.dim = dim
            self.norm, self.reduce = nn.LayerNorm(4 * dim), nn.Linear(4 * dim, 2 * dim)

        def forward(self, x: Tensor) -> Tensor:
            require(x.ndim == 4 and x.numel() > 0, "expected a non-empty (B, H, W, C) map")
            require(x.shape[3] == self.dim, f"expected {self.dim} channels")
            _, H, W, _ = x.shape
            if (H % 2 and W % 2) if planted else (H % 2 or W % 2):
                x = F.pad(x, (0, 0, 0, W % 2, 0, H % 2))
            corners = [x[:, row::2, column::2] for row in (0, 1) for column in (0, 1)]
            return self.reduce(self.norm(torch.cat(corners, 3)))

    return PatchMerging(12), (torch.randn(2, 8, 8, 12),), {}


@mistake(MISTAKES, "Pooled features are flattened with view, so channels-last images raise.")
def small_convnet(planted: bool) -> Call:
    class ConvNet(nn.Module):
        def __init__(self, classes: int) -> None:
            super().__init__()
            self.features = nn.Sequential(
                nn.Conv2d(3, 8, 3, padding=1), nn.ReLU(), nn.AdaptiveAvgPool2d(3)
            )
            self.classifier = nn.Linear(8 * 9, classes)

        def forward(self, images: Tensor) -> Tensor:
            check_images(images, 3)
            x = self.features(images)
            return self.classifier(x.view(len(x), -1) if planted else x.flatten(1))

    return ConvNet(10), (torch.randn(4, 3, 24, 24),), {}


@mistake(MISTAKES, "The shortcut's pool rounds down and the convolution up, so a side of 9 raises.")
def downsampling_block(planted: bool) -> Call:
    class Downsample(nn.Module):
        def __init__(self, channels: int, out: int) -> None:
            super().__init__()
            self.channels = channels
            self.body = nn.Sequential(
                nn.Conv2d(channels, out, 3, 2, 1), nn.BatchNorm2d(out), nn.ReLU()
            )
            pool = nn.AvgPool2d(2, ceil_mode=not planted, count_include_pad=False)
            self.shortcut = nn.Sequential(pool, nn.Conv2d(channels, out, 1))

        def forward(self, x: Tensor) -> Tensor:
            check_images(x, self.channels)
            return F.relu(self.body(x) + self.shortcut(x))

    return Downsample(6, 10), (torch.randn(2, 6, 14, 14),), {}


@mistake(MISTAKES, "The joint strip is split as width then height, so a non-square map raises.")
def coordinate_attention(planted: bool) -> Call:
    class CoordinateAttention(nn.Module):
        def __init__(self, channels: int) -> None:
            super().__init__()
            self.channels = channels
            self.squeeze = nn.Conv1d(channels, 4, 1)
            self.rows, self.columns = nn.Conv1d(4, channels, 1), nn.Conv1d(4, channels, 1)

        def forward(self, x: Tensor) -> Tensor:
            check_images(x, self.channels)
            H, W = x.shape[2:]
            strip = F.hardswish(self.squeeze(torch.cat([x.mean(3), x.mean(2)], 2)))
            rows, columns = strip.split([W, H] if planted else [H, W], 2)
            gate = self.rows(rows).sigmoid()[..., None]
            return x * gate * self.columns(columns).sigmoid()[:, :, None]

    return CoordinateAttention(8), (torch.randn(2, 8, 14, 14),), {}


@mistake(MISTAKES, "The scale is broadcast along the width, so a width other than 16 raises.")
def layer_scale(planted: bool) -> Call:
    class ScaledResidual(nn.Module):
        def __init__(self, channels: int) -> None:
            super().__init__()
            self.channels = channels
            self.mix = nn.Conv2d(channels, channels, 3, padding=1, groups=channels)
            self.gamma = nn.Parameter(torch.full((channels,), 0.1))

        def forward(self, x: Tensor) -> Tensor:
            check_images(x, self.channels)
            gamma = self.gamma if planted else self.gamma[:, None, None]
            return x + gamma * F.gelu(self.mix(x))

    return ScaledResidual(16), (torch.randn(2, 16, 16, 16),), {}


@mistake(MISTAKES, "chunk may give fewer stripes than asked, so a height of 5, 6 or 9 raises.")
def stripe_pool(planted: bool) -> Call:
    class StripeHead(nn.Module):
        def __init__(self, channels: int, stripes: int, out: int) -> None:
            super().__init__()
            self.channels, self.stripes = channels, stripes
            self.embed = nn.Linear(channels * stripes, out)

        def forward(self, x: Tensor) -> Tensor:
            check_images(x, self.channels)
            require(x.shape[2] >= self.stripes, "expected a row for each stripe")
            parts = x.chunk(self.stripes, 2) if planted else x.tensor_split(self.stripes, 2)
            return self.embed(torch.cat([part.mean((2, 3)) for part in parts], 1))

    return StripeHead(6, 4, 10), (torch.randn(2, 6, 24, 8),), {}


@mistake(MISTAKES, "The grid is cached by its height alone, so a later, wider image raises.")
def coord_conv(planted: bool) -> Call:
    class CoordConv(nn.Module):
        def __init__(self, channels: int, out: int) -> None:
            super().__init__()
            self.channels = channels
            self.conv = nn.Conv2d(channels + 2, out, 3, padding=1)
            self.grids: dict[object, Tensor] = {}

        def forward(self, x: Tensor) -> Tensor:
            check_images(x, self.channels)
            B, _, H, W = x.shape
            key = (H, x.device) if planted else (H, W, x.device)
            if key not in self.grids:
                sides = [torch.linspace(-1, 1, side, device=x.device) for side in (H, W)]
                self.grids[key] = torch.stack(torch.meshgrid(*sides, indexing="ij"))
            return self.conv(torch.cat([x, self.grids[key].to(x).expand(B, -1, -1, -1)], 1))

    return CoordConv(3, 8), (torch.randn(2, 3, 12, 20),), {}


@mistake(MISTAKES, "Frames are shifted after clips are merged, so one clip leaks into the next.")
def temporal_shift(planted: bool) -> Call:
    def shift(clips: Tensor) -> Tensor:
        """Moves a quarter of the channels one frame on, and another quarter one frame back."""
        require(clips.ndim == 5 and clips.numel() > 0, "expected non-empty (B, T, C, H, W) clips")
        B, T, C, H, W = clips.shape
        x = clips.reshape(-1, B * T if planted else T, C, H, W)
        fold = C // 4
        out = torch.zeros_like(x)
        out[:, 1:, :fold] = x[:, :-1, :fold]
        out[:, :-1, fold : 2 * fold] = x[:, 1:, fold : 2 * fold]
        out[:, :, 2 * fold :] = x[:, :, 2 * fold :]
        return out.reshape(clips.shape)

    return shift, (torch.randn(1, 6, 8, 7, 7),), {}
