import timm
from subject import Subject, labels
from timm import layers, loss
from timm.models import convnext, mlp_mixer, swin_transformer, vision_transformer
from torch import randn

from shapefuzz import like


def images(channels, side=8):
    return lambda B=2, H=side, W=side: like(randn(B, channels, H, W))


def tokens(B=2, L=10):
    return like(randn(B, L, 32))


SUBJECTS = [
    Subject("Mlp", lambda: layers.Mlp(32, 64), tokens),
    Subject("GluMlp", lambda: layers.GluMlp(32, 64), tokens),
    Subject("Attention", lambda: vision_transformer.Attention(32, 4), tokens),
    Subject("Block", lambda: vision_transformer.Block(32, 4), tokens),
    Subject("AttentionPoolLatent", lambda: layers.AttentionPoolLatent(32, num_heads=4), tokens),
    Subject("MixerBlock", lambda: mlp_mixer.MixerBlock(32, 10), lambda B=2: tokens(B)),
    Subject(
        "PatchEmbed",
        lambda: layers.PatchEmbed(32, 8, 3, 16, strict_img_size=False),
        images(3, 32),
    ),
    Subject("SqueezeExcite", lambda: layers.SqueezeExcite(16), images(16)),
    Subject(
        "EcaModule", lambda: layers.EcaModule(16), lambda B=2, C=16, H=8, W=8: images(C)(B, H, W)
    ),
    Subject("EffectiveSEModule", lambda: layers.EffectiveSEModule(16), images(16)),
    Subject("BlurPool2d", lambda: layers.BlurPool2d(8), images(8)),
    Subject("LayerNorm2d", lambda: layers.LayerNorm2d(8), images(8)),
    Subject("SpaceToDepth", layers.SpaceToDepth, lambda B=2, C=3, H=16, W=16: images(C)(B, H, W)),
    Subject("Conv2dSame", lambda: layers.Conv2dSame(3, 8, 3, stride=2), images(3, 16)),
    Subject("ConvNeXtBlock", lambda: convnext.ConvNeXtBlock(16), images(16)),
    Subject(
        "PatchMerging",
        lambda: swin_transformer.PatchMerging(16),
        lambda B=2, H=8, W=8: like(randn(B, H, W, 16)),
    ),
    Subject(
        "LabelSmoothingCrossEntropy",
        loss.LabelSmoothingCrossEntropy,
        lambda B=8, C=10: like(randn(B, C), labels(C, B)),
    ),
    Subject(
        "SoftTargetCrossEntropy",
        loss.SoftTargetCrossEntropy,
        lambda B=8, C=10: like(randn(B, C), randn(B, C).softmax(-1)),
    ),
    Subject("resnet10t", lambda: timm.create_model("resnet10t"), images(3, 224)),
    Subject("test_vit", lambda: timm.create_model("test_vit"), images(3, 160)),
]
