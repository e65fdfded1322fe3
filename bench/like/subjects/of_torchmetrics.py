from subject import Subject, labels
from torch import rand, randn
from torchmetrics import functional as metrics
from torchmetrics.functional import audio, classification, image, segmentation, text

from shapefuzz import like


def scores(N=12):
    return like(rand(N), labels(2, N))


def two_vectors(N=12):
    return like(randn(N), randn(N))


def two_images(B=2, C=3, H=16, W=16):
    return like(rand(B, C, H, W), rand(B, C, H, W), data_range=1.0)


SUBJECTS = [
    Subject("binary_accuracy", lambda: classification.binary_accuracy, scores),
    Subject("binary_auroc", lambda: classification.binary_auroc, scores),
    Subject(
        "multiclass_f1_score",
        lambda: classification.multiclass_f1_score,
        lambda N=12, C=5: like(randn(N, C), labels(C, N), num_classes=C),
    ),
    Subject(
        "multiclass_confusion_matrix",
        lambda: classification.multiclass_confusion_matrix,
        lambda N=12: like(labels(4, N), labels(4, N), 4),
    ),
    Subject(
        "multilabel_precision",
        lambda: classification.multilabel_precision,
        lambda N=12, C=3: like(rand(N, C), labels(2, N, C), num_labels=C),
    ),
    Subject("mean_squared_error", lambda: metrics.mean_squared_error, two_vectors),
    Subject("r2_score", lambda: metrics.r2_score, two_vectors),
    Subject("spearman_corrcoef", lambda: metrics.spearman_corrcoef, two_vectors),
    Subject(
        "kl_divergence",
        lambda: metrics.kl_divergence,
        lambda B=4, C=6: like(randn(B, C).softmax(1), randn(B, C).softmax(1)),
    ),
    Subject(
        "pairwise_euclidean_distance",
        lambda: metrics.pairwise_euclidean_distance,
        lambda N=4, M=6, D=8: like(randn(N, D), randn(M, D)),
    ),
    Subject("peak_signal_noise_ratio", lambda: image.peak_signal_noise_ratio, two_images),
    Subject("ssim", lambda: image.structural_similarity_index_measure, two_images),
    Subject(
        "signal_noise_ratio",
        lambda: audio.signal_noise_ratio,
        lambda B=2, L=100: like(randn(B, L), randn(B, L)),
    ),
    Subject(
        "perplexity",
        lambda: text.perplexity,
        lambda B=2, L=6, V=10: like(randn(B, L, V), labels(V, B, L)),
    ),
    Subject(
        "mean_iou",
        lambda: segmentation.mean_iou,
        lambda B=2, H=8, W=8: like(
            labels(3, B, H, W), labels(3, B, H, W), num_classes=3, input_format="index"
        ),
    ),
]
