import torch
from monai import losses, metrics
from monai.networks import blocks, layers, nets, one_hot
from subject import Subject, labels
from torch import rand, randn

from shapefuzz import like


def images(channels, side=16):
    return lambda B=2, H=side, W=side: like(randn(B, channels, H, W))


def logits_and_labels(B=2, C=3, H=8, W=8):
    return like(randn(B, C, H, W), labels(C, B, 1, H, W))


def two_masks(B=2, C=3, H=8, W=8):
    return like(labels(2, B, C, H, W).float(), labels(2, B, C, H, W).float())


def logits_and_mask(B=2, C=3, H=8, W=8):
    return like(randn(B, C, H, W), labels(2, B, C, H, W).float())


def tokens(B=2, L=10):
    return like(randn(B, L, 32))


SUBJECTS = [
    Subject("DiceLoss", lambda: losses.DiceLoss(to_onehot_y=True, softmax=True), logits_and_labels),
    Subject(
        "DiceCELoss", lambda: losses.DiceCELoss(to_onehot_y=True, softmax=True), logits_and_labels
    ),
    Subject("FocalLoss", losses.FocalLoss, logits_and_mask),
    Subject("TverskyLoss", lambda: losses.TverskyLoss(sigmoid=True), logits_and_mask),
    Subject(
        "SSIMLoss",
        lambda: losses.SSIMLoss(2, win_size=5),
        lambda B=2, C=1, H=16, W=16: like(rand(B, C, H, W), rand(B, C, H, W)),
    ),
    Subject("BendingEnergyLoss", losses.BendingEnergyLoss, images(2)),
    Subject("compute_dice", lambda: metrics.compute_dice, two_masks),
    Subject("compute_iou", lambda: metrics.compute_iou, two_masks),
    Subject(
        "one_hot",
        lambda: one_hot,
        lambda B=2, H=8, W=8: like(labels(4, B, 1, H, W), num_classes=4, dtype=torch.float32),
    ),
    Subject("UNet", lambda: nets.UNet(2, 1, 2, (4, 8, 16), (2, 2)), images(1, 32)),
    Subject("BasicUNet", lambda: nets.BasicUNet(2, 1, 2, (4, 4, 8, 8, 16, 4)), images(1, 32)),
    Subject(
        "SegResNet",
        lambda: nets.SegResNet(3, 8, 1, 2, blocks_down=(1, 1), blocks_up=(1,)),
        lambda B=1, D=8, H=8, W=8: like(randn(B, 1, D, H, W)),
    ),
    Subject("ResidualUnit", lambda: blocks.ResidualUnit(2, 4, 8, strides=2), images(4)),
    Subject("SABlock", lambda: blocks.SABlock(32, 4), tokens),
    Subject("SubpixelUpsample", lambda: blocks.SubpixelUpsample(2, 4, 4), images(4, 8)),
    Subject(
        "GaussianFilter",
        lambda: layers.GaussianFilter(2, 1.0),
        lambda B=2, C=3, H=16, W=16: like(randn(B, C, H, W)),
    ),
]
