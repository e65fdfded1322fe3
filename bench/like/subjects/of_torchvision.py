import torch
from subject import Subject, boxes, labels
from torch import rand, randn
from torchvision import models, ops
from torchvision.transforms.v2 import functional as transforms

from shapefuzz import like


def images(channels, side):
    return lambda B=2, H=side, W=side: like(randn(B, channels, H, W))


def pyramid(B=2, H=16, W=16, H2=8, W2=8):
    return like({"fine": randn(B, 4, H, W), "coarse": randn(B, 8, H2, W2)})


def deformable(B=2, H=8, W=8):
    return like(randn(B, 4, H + 2, W + 2), randn(B, 18, H, W))


def regions(B=2, N=3, C=4, H=16, W=16):
    return like(randn(B, C, H, W), [boxes(N) for _ in range(B)], output_size=3)


SUBJECTS = [
    Subject("box_iou", lambda: ops.box_iou, lambda N=5, M=3: like(boxes(N), boxes(M))),
    Subject("box_area", lambda: ops.box_area, lambda N=5: like(boxes(N))),
    Subject("box_convert", lambda: ops.box_convert, lambda N=5: like(boxes(N), "xyxy", "cxcywh")),
    Subject("nms", lambda: ops.nms, lambda N=8: like(boxes(N), rand(N), 0.5)),
    Subject(
        "batched_nms",
        lambda: ops.batched_nms,
        lambda N=8: like(boxes(N), rand(N), labels(3, N), iou_threshold=0.5),
    ),
    Subject(
        "generalized_box_iou_loss",
        lambda: ops.generalized_box_iou_loss,
        lambda N=6: like(boxes(N), boxes(N)),
    ),
    Subject(
        "sigmoid_focal_loss",
        lambda: ops.sigmoid_focal_loss,
        lambda B=4, C=6: like(randn(B, C), labels(2, B, C).float()),
    ),
    Subject("roi_align", lambda: ops.roi_align, regions),
    Subject("DeformConv2d", lambda: ops.DeformConv2d(4, 6, 3), deformable),
    Subject("FeaturePyramidNetwork", lambda: ops.FeaturePyramidNetwork([4, 8], 6), pyramid),
    Subject("SqueezeExcitation", lambda: ops.SqueezeExcitation(16, 4), images(16, 8)),
    Subject(
        "normalize",
        lambda: transforms.normalize,
        lambda H=32, W=32: like(rand(3, H, W), mean=[0.5, 0.4, 0.3], std=[0.2, 0.2, 0.3]),
    ),
    Subject(
        "resize", lambda: transforms.resize, lambda C=3, H=32, W=48: like(rand(C, H, W), [16, 16])
    ),
    Subject(
        "gaussian_blur",
        lambda: transforms.gaussian_blur,
        lambda C=3, H=32, W=32: like(rand(C, H, W), kernel_size=[5, 5]),
    ),
    Subject(
        "center_crop",
        lambda: transforms.center_crop,
        lambda C=3, H=32, W=32: like(torch.randint(256, (C, H, W), dtype=torch.uint8), [24, 24]),
    ),
    Subject("resnet18", models.resnet18, lambda B=8, H=224, W=224: like(randn(B, 3, H, W))),
    Subject("squeezenet1_1", models.squeezenet1_1, images(3, 224)),
]
