"""The regression, aggregation, retrieval and image metrics of torchmetrics."""

import math
from importlib import import_module

import pytest
import torch

import shapefuzz as sf


@pytest.fixture
def torchmetrics():
    return import_module("torchmetrics")


@pytest.fixture
def functional():
    return import_module("torchmetrics.functional")


def pearson(a, b):
    a, b = a.double() - a.double().mean(), b.double() - b.double().mean()
    return a @ b / (a.norm() * b.norm())


def ranks(x):
    ordered = x.sort().values
    return torch.searchsorted(ordered, x) + torch.searchsorted(ordered, x, right=True)


def log_cosh(a, b):
    return (torch.logaddexp(a - b, b - a) - math.log(2)).mean()


REGRESSION = {
    "mean_absolute_error": lambda a, b: (a - b).abs().mean(),
    "log_cosh_error": log_cosh,
    "r2_score": lambda a, b: 1 - (a - b).square().sum() / (b - b.mean()).square().sum(),
    "explained_variance": lambda a, b: 1 - (a - b).var() / b.var(),
    "pearson_corrcoef": pearson,
}


@pytest.mark.parametrize("name", REGRESSION)
def test_any_unit(functional, name):
    def agrees(pred, true, power):
        sf.assume(pred.std() > 0.1 and true.std() > 0.1)
        pred, true = pred * 10.0**power, true * 10.0**power
        got = getattr(functional, name)(pred, true)
        torch.testing.assert_close(got, REGRESSION[name](pred, true))

    sf.check(agrees, "pred: f64[N]; true: f64[N]; power: int in -4..4; N in 2..30")


@pytest.mark.parametrize("name", ["pearson", "spearman"])
def test_correlation_with_rare_events(functional, name):
    def agrees(pred_at, true_at, N, event):
        pred = torch.zeros(N).index_fill(0, pred_at, event)
        true = torch.zeros(N).index_fill(0, true_at, 1)
        sf.assume(not pred.all() and not true.all())
        want = pearson(pred, true) if name == "pearson" else pearson(ranks(pred), ranks(true))
        got = getattr(functional, f"{name}_corrcoef")(pred, true)
        assert got.item() == pytest.approx(want.item(), abs=1e-3)

    signature = "pred_at: i64[K] in 0..<N; true_at: i64[K] in 0..<N; N: int in 2..150000"
    sf.check(agrees, f"{signature}; event: 1|-1; K in 1..20")


@pytest.mark.parametrize("name", ["mean_squared_error", "mean_absolute_error", "kl_divergence"])
def test_layouts(functional, name):
    signature = "a: f32[N,D] in 0.1..1; b: f32[N,D] in 0.1..1; N in 1..9; D in 1..9"
    checks = [sf.layout_independent(), sf.inputs_unchanged()]
    sf.check(getattr(functional, name), signature, props=checks)


def test_pairwise_distance(functional):
    def distances(x, rows):
        return functional.pairwise_euclidean_distance(x, x[rows])

    signature = "x: f32[N,D]; rows: i64[M] in 0..<N; N in 1..9; M in 1..9; D in 1..200"
    sf.check(distances, signature, props=[sf.finite()])


STRATEGIES = {"ignore": "ignore", "disable": "disable", "impute": 2.0}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_weighted_mean(torchmetrics, strategy):
    def mean(values, weights, missing):
        metric = torchmetrics.MeanMetric(STRATEGIES[strategy])
        holes = missing & (strategy != "disable")
        return metric(values.masked_fill(holes, torch.nan), weights.clone())

    def reference(values, weights, missing):
        sf.assume(not missing.all())
        values = values.masked_fill(missing & (strategy == "impute"), 2)
        weights = weights.masked_fill(missing & (strategy == "ignore"), 0)
        return (values * weights).sum() / weights.sum()

    signature = "values: f32[N]; weights: f32[N] in 0.5..4; missing: bool[N]; N in 1..9"
    sf.check(mean, signature, ref=reference)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_sum_leaves_its_input(torchmetrics, strategy):
    def total(values):
        return torchmetrics.SumMetric(STRATEGIES[strategy])(values)

    sf.check(total, "values: f32[N] in any; N in 1..9", props=[sf.inputs_unchanged()])


@pytest.mark.parametrize("name", ["MAP", "NormalizedDCG", "HitRate", "RPrecision"])
def test_retrieval_needs_only_the_order(torchmetrics, name):
    """The docs take "float predictions from a model output"."""

    def score(relevant, lowest):
        metric = getattr(torchmetrics.retrieval, f"Retrieval{name}")()
        scores = lowest + torch.arange(len(relevant)).float()
        return metric(scores, relevant, torch.zeros(len(relevant), dtype=torch.long))

    signature = "relevant: bool[N]; lowest: int in -9..9; N in 1..9"
    sf.check(score, signature, ref=lambda relevant, lowest: score(relevant, 1))


IMAGES = "a: f32[B,1,H,W] in 0..1; b: f32[B,1,H,W] in 0..1; B in 1..2; H in 8..24; W in 8..24"
IMAGE_METRICS = {
    "psnr": ("PeakSignalNoiseRatio", {"data_range": 1.0}),
    "psnrb": ("PeakSignalNoiseRatioWithBlockedEffect", {"data_range": 1.0}),
    "ssim": ("StructuralSimilarityIndexMeasure", {"data_range": 1.0}),
    "rmse": ("RootMeanSquaredErrorUsingSlidingWindow", {"window_size": 3}),
    "scc": ("SpatialCorrelationCoefficient", {}),
}


@pytest.mark.parametrize("name", IMAGE_METRICS)
def test_the_same_images_again(torchmetrics, name):
    kind, options = IMAGE_METRICS[name]

    def score(a, b, times):
        metric = getattr(torchmetrics.image, kind)(**options)
        for _ in range(times):
            metric.update(a, b)
        return metric.compute()

    sf.check(score, f"{IMAGES}; times: int in 1..3", ref=lambda a, b, times: score(a, b, 1))


def test_sliding_window(functional):
    def of_a_constant_error(a, b, window):
        score = functional.image.root_mean_squared_error_using_sliding_window(a, a + 1, window)
        assert score.item() == pytest.approx(1, abs=1e-5)

    sf.check(of_a_constant_error, f"{IMAGES}; window: int in 1..6")


def test_quality_index(torchmetrics, functional):
    def as_class(a, b, rows, columns):
        return torchmetrics.image.UniversalImageQualityIndex((rows, columns))(a, b)

    def as_function(a, b, rows, columns):
        return functional.image.universal_image_quality_index(a, b, (rows, columns))

    sf.check(as_class, f"{IMAGES}; rows: 3|5|7; columns: 3|5|7", ref=as_function)


@pytest.mark.parametrize("axes", ["H,W", "8,H,W"], ids=["image", "volume"])
def test_ssim_of_swapped_axes(functional, axes):
    def ssim(a, b, halves):
        measure = functional.image.structural_similarity_index_measure
        return measure(a, b, sigma=halves / 2, data_range=1.0)

    signature = (
        f"a: f32[1,1,{axes}] in 0..1; b: f32[1,1,{axes}] in 0..1; halves: int in 1..3; "
        "H in 6..10; W in 6..10"
    )
    sf.check(ssim, signature, ref=lambda a, b, halves: ssim(a.mT, b.mT, halves))


def test_total_variation(functional):
    def total(image):
        return functional.image.total_variation(image).float()

    signature = (
        "image: T[B,C,H,W] in 0..255; T in f32|u8; B in 1..2; C in 1..3; H in 1..8; W in 1..8"
    )
    sf.check(total, signature, ref=lambda image: total(image.float()))
