"""torchsort's kernels, against the projections of "Fast Differentiable Sorting and Ranking"."""

import numpy as np
import pytest
import torch
from extension_search import on_a_stream, once, search, twice

#: The strengths are those of the package's own tests. A block of threads has 1,024 rows.
ROWS = "strength: float in 0.1..10; B in 1..1030; L in 1..40; where B * L <= 1100"


def pool_of_each(z, w, regularization):
    """Pools neighbours of one row, until the pools' levels fall."""
    pooled = np.mean if regularization == "l2" else np.logaddexp.reduce
    starts, levels = [], []
    for at in range(len(z)):
        start = at
        while True:
            level = pooled(z[start : at + 1]) - pooled(w[start : at + 1])
            if not levels or levels[-1] > level:
                break
            start, _ = starts.pop(), levels.pop()
        starts.append(start)
        levels.append(level)
    return np.searchsorted(starts, range(len(z)), side="right")


def projection(z, w, regularization):
    """Of `z` on the permutahedron of `w`, in logarithms for "kl". The rows of both fall."""
    rows = zip(z.detach().numpy(), w.detach().numpy(), strict=True)
    pools = torch.tensor(np.array([pool_of_each(*row, regularization) for row in rows]))
    together = pools[:, :, None] == pools[:, None]

    def pooled(x):
        if regularization == "l2":
            return (x[:, None] * together).sum(2) / together.sum(2)
        return x[:, None].where(together, -torch.inf).logsumexp(2)

    return z - pooled(z) + pooled(w)


def ranks_like(x):
    return torch.arange(x.shape[1], 0, -1, dtype=x.dtype).expand_as(x)


def soft_rank(x, regularization, strength):
    z, order = (x / strength).sort(descending=True)
    if regularization == "l2":
        return projection(z, ranks_like(x), "l2").gather(1, order.argsort())
    return projection(z, ranks_like(x).log(), "kl").exp().gather(1, order.argsort())


def soft_sort(x, regularization, strength):
    return -projection(ranks_like(x) / strength, (-x).sort(descending=True).values, regularization)


def compare(reference, regularization, signature, call=once):
    import torchsort

    function = getattr(torchsort, reference.__name__)
    search(
        lambda x, strength: function(x, regularization, strength),
        f"{signature}; {ROWS}",
        lambda x, strength: reference(x, regularization, strength),
        call,
        # A rank is z - (z - w), so it has the rounding of z = x / strength, which reaches 1,000.
        rtol=1e-3,
        cases=30,
    )


functions = pytest.mark.parametrize("reference", [soft_rank, soft_sort])
regularizations = pytest.mark.parametrize("regularization", ["l2", "kl"])


@pytest.fixture
def past_the_sizes(monkeypatch):
    """Most cases make the read that `test_backward_memory` finds, which would hide their values."""
    places = [f"out-of-bounds:isotonic_cuda.cu:{line}" for line in (250, 288)]
    monkeypatch.setenv("SHAPEFUZZ_SUPPRESS", ",".join(places))


@functions
@regularizations
def test_values(reference, regularization):
    compare(reference, regularization, "x: f32|f64[B,L] in -100..100")


@functions
@regularizations
def test_gradient(reference, regularization, past_the_sizes):
    compare(reference, regularization, "x: f32|f64[B,L] grad", twice)


@regularizations
def test_gradient_of_large_values(regularization, past_the_sizes):
    compare(soft_rank, regularization, "x: f32[B,L] in -100..100 grad")


@regularizations
def test_backward_memory(regularization):
    compare(soft_rank, regularization, "x: f32[B,L] grad")


def test_on_a_stream():
    compare(soft_rank, "l2", "x: f32[B,L]", on_a_stream)
