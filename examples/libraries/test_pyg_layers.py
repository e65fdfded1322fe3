"""The layers of PyTorch Geometric that work on each graph of a batch."""

from importlib import import_module

import pytest
import torch

import shapefuzz as sf

pytestmark = pytest.mark.usefixtures("torchscript")

D = 2
GRAPHS = f"xs: list[f32[~N,{D}], G]; G in 1..4"

AGGREGATIONS = {
    "sum": ("SumAggregation", ()),
    "mean": ("MeanAggregation", ()),
    "max": ("MaxAggregation", ()),
    "var": ("VarAggregation", ()),
    "softmax": ("SoftmaxAggregation", ()),
    "variance_preserving": ("VariancePreservingAggregation", ()),
    "sort": ("SortAggregation", (3,)),
    "set2set": ("Set2Set", (D, 2)),
    "set_transformer": ("SetTransformerAggregation", (D,)),
    "lstm": ("LSTMAggregation", (D, D)),
    "gru": ("GRUAggregation", (D, D)),
    "lcm": ("LCMAggregation", (D, D)),
}
NORMS = {
    "GraphNorm": (D,),
    "GraphSizeNorm": (),
    "LayerNorm": (D,),
    "MeanSubtractionNorm": (),
    "PairNorm": (),
}


@pytest.fixture
def nn():
    torch.manual_seed(0)
    return import_module("torch_geometric.nn")


def joined(xs):
    return torch.cat(xs), torch.repeat_interleave(torch.tensor([len(x) for x in xs]))


@pytest.mark.parametrize("name", AGGREGATIONS)
def test_aggregation(nn, name):
    kind, arguments = AGGREGATIONS[name]
    layer = getattr(nn.aggr, kind)(*arguments).eval()

    def aggregate(xs):
        return layer.to(xs[0].dtype)(*joined(xs)).detach()

    sf.check(aggregate, f"{GRAPHS}; N in 1..6", props=[sf.batch_independent("G")])


@pytest.mark.parametrize("name", NORMS)
def test_norm(nn, name):
    layer = getattr(nn.norm, name)(*NORMS[name])

    def together(xs, power):
        return layer(*joined([x * 10.0**power for x in xs])).detach()

    def alone(xs, power):
        return torch.cat([layer(x * 10.0**power) for x in xs]).detach()

    sf.check(together, f"{GRAPHS}; N in 1..6; power: int in -3..0", ref=alone)


@pytest.mark.parametrize("interpolation", ["linear", "lower", "higher", "midpoint", "nearest"])
def test_quantile(nn, interpolation):
    def quantiles(xs, quarters):
        sf.assume(any(map(len, xs)))
        layer = nn.aggr.QuantileAggregation(quarters / 4, interpolation)
        return layer(*joined(xs), dim_size=len(xs))

    def reference(xs, quarters):
        filled = [x if len(x) else x.new_zeros(1, D) for x in xs]
        return torch.stack(
            [x.quantile(quarters / 4, 0, interpolation=interpolation) for x in filled]
        )

    sf.check(quantiles, f"{GRAPHS}; N in 0..6; quarters: int in 0..4", ref=reference)


def test_power_mean(nn):
    """The values lie in the default range of its clamps."""
    sf.check(
        lambda x, p: nn.aggr.PowerMeanAggregation(p)(x)[0],
        "x: f32[N,D] in 0.001..100; p: int in 1..3; N in 1..6; D in 1..3",
        ref=lambda x, p: x.pow(p).mean(0).pow(1 / p),
    )


def test_degree_scaler(nn):
    """The docs take each of `aggr` and `scaler` as a name or as a list."""

    def scaled(xs, aggr_in_list, scaler_in_list):
        aggr = ["sum"] if aggr_in_list else "sum"
        scaler = ["linear"] if scaler_in_list else "linear"
        return nn.aggr.DegreeScalerAggregation(aggr, scaler, torch.tensor([0, 1]))(*joined(xs))

    signature = f"{GRAPHS}; N in 1..6; aggr_in_list: bool; scaler_in_list: bool"
    sf.check(scaled, signature, ref=lambda xs, *_: torch.stack([x.sum(0) * len(x) for x in xs]))
