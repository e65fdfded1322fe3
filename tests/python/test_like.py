"""What `sf.like` infers from an example."""

import collections
import functools
import re

import pytest
import torch
import torch.nn.functional as F
from torch import nn, rand, randint
from torch.nn.utils.rnn import pad_sequence

import shapefuzz as sf

MASK = torch.arange(7) < torch.tensor([7, 4, 2])[:, None]


def randn(*shape):
    """Never all positive by chance."""
    x = torch.randn(shape)
    x.view(-1)[0] = -2
    return x


def inferred(function, *args, **kwargs):
    """Without the bounds that only keep a search cheap."""
    text = sf.like(*args, **kwargs).signature(function)
    assert sf.find(sf.may_refuse(lambda *_, **__: None), text, cases=5).cases, "it cannot be drawn"
    text = re.sub(r"; where \w+(\*\w+)+ <= \d+", "", text)
    return re.sub(r"; \w+ in 1\.\.(9|\d{2,})\b(?<!\.20)", "", text)


def masked_mean(x, mask):
    return (x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def sum_up_to(x, lengths):
    return (x * (torch.arange(x.shape[1]) < lengths[:, None])).sum(1)


def unpack(x, cu_seqlens, max_len):
    rows = x.split(cu_seqlens.diff().tolist())
    return torch.stack([F.pad(one, (0, 0, 0, max_len - len(one))) for one in rows])


def as_image(x, H, W):
    return x.transpose(1, 2).reshape(len(x), x.shape[2], H, W)


def in_eights(x):
    assert x.shape[1] % 8 == 0
    return x


def few_widths(x):
    if x.shape[1] not in (16, 32, 64):
        raise ValueError("no kernel for this width")
    return x


def no_more_queries(q, k):
    assert len(q) <= len(k)
    return q @ k.T


def flat(x):
    assert x.is_contiguous()
    return x.view(-1)


def grouped_attention(q, k, v):
    return F.scaled_dot_product_attention(q, k, v, enable_gqa=True)


class Positions(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(50, 8), nn.Parameter(randn(20, 8))

    def forward(self, ids):
        return self.words(ids) + self.places[: ids.shape[1]]


def rotations(count):
    skew = randn(count, 3, 3)
    return torch.matrix_exp(skew - skew.mT)


torch.manual_seed(0)
SIGNATURES = {
    "equal by chance": (
        lambda a, b: a @ b,
        [randn(4, 4), randn(4, 4)],
        "a: f32[B,D]; b: f32[D,D2]",
    ),
    "a weight": (nn.Linear(6, 2), [randn(6, 6, 6)], "input: f32[B,L,6]"),
    "a kernel": (
        nn.Conv2d(3, 4, 5),
        [randn(1, 3, 9, 9)],
        "input: f32[B,3,H,W]; H in 5..300; W in 5..300",
    ),
    "a table": (Positions(), [randint(50, (2, 9))], "ids: i64[B,L] in 0..49; L in 1..20"),
    "a divisor": (in_eights, [randn(2, 16)], "x: f32[B,D]; D in 8..296; where D % 8 == 0"),
    "few sizes": (few_widths, [randn(3, 32)], "x: f32[B,D]; D in 16|32|64"),
    "an order": (
        no_more_queries,
        [randn(3, 5), randn(6, 5)],
        "q: f32[B,D]; k: f32[B2,D]; where B <= B2",
    ),
    "a matrix": (lambda a: a + a.T, [randn(5, 5)], "a: f32[B,B]"),
    "coordinates": (lambda p: p.reshape(-1, 3), [randn(5, 3)], "p: f32[B,3]"),
    "twice": (
        lambda x, w: x * w.reshape(len(x), 2, x.shape[1]).sum(1),
        [randn(3, 5), randn(3, 10)],
        "x: f32[B,D]; w: f32[B,2*D]",
    ),
    "half": (
        lambda x, low: F.avg_pool1d(x, 2) + low,
        [randn(2, 12), randn(2, 6)],
        "x: f32[B,D]; low: f32[B,D//2]; D in 2..300",
    ),
    "one more": (lambda e, v: e.diff() * v, [randn(7), randn(6)], "e: f32[N+1]; v: f32[N]"),
    "a sum": (
        lambda old, new, m: torch.cat([old, new]) * m,
        [randn(5), randn(3), randn(8)],
        "old: f32[N]; new: f32[N2]; m: f32[N+N2]",
    ),
    "a product": (
        as_image,
        [randn(2, 12, 5), 3, 4],
        "x: f32[B,H*W,D]; H: int in 1..300; W: int in 1..300",
    ),
    "grouped heads": (
        grouped_attention,
        [randn(2, 4, 6, 8), randn(2, 2, 7, 8), randn(2, 2, 7, 8)],
        "q: f32[B,C*G,H,W]; k: f32[B,C,H2,W]; v: f32[B,C,H2,W2]",
    ),
    "labels": (
        F.cross_entropy,
        [randn(6, 9), randint(9, (6,))],
        "input: f32[B,D]; target: i64[B] in 0..<D",
    ),
    "a mask": (
        masked_mean,
        [randn(3, 7, 5), MASK],
        "let n: lengths[B] in 1..L; x: f32[B,L,D]; mask: mask(n, L)",
    ),
    "a left mask": (
        masked_mean,
        [randn(3, 7, 5), MASK.flip(1).long()],
        "let n: lengths[B] in 1..L; x: f32[B,L,D]; mask: mask(n, L) left as i64",
    ),
    "an inverted mask": (
        lambda x, padding: x.masked_fill(padding, 0),
        [randn(3, 7), ~MASK],
        "let n: lengths[B] in 1..D; x: f32[B,D]; padding: mask(n, D) inverted",
    ),
    "lengths": (sum_up_to, [randn(3, 7), MASK.sum(1)], "x: f32[B,D]; lengths: lengths[B] in 1..D"),
    "offsets": (
        unpack,
        [randn(9, 5), torch.tensor([0, 2, 6, 9], dtype=torch.int32), 4],
        "let n: lengths[B] in 1..16; x: f32[sum(n),D]; cu_seqlens: offsets(n); max_len: max(n)",
    ),
    "as many packed samples as features": (
        unpack,
        [randn(9, 2), torch.tensor([0, 4, 9], dtype=torch.int32), 5],
        "let n: lengths[B] in 1..16; x: f32[sum(n),D]; cu_seqlens: offsets(n); max_len: max(n)",
    ),
    "labels that nothing checks": (
        lambda x, y: x * (y[:, None] == torch.arange(x.shape[1])),
        [randn(4, 6), torch.tensor([5, 0, 2, 2])],
        "x: f32[B,D]; y: i64[B] in 0..<D",
    ),
    "samples": (pad_sequence, [[randn(5, 2), randn(5, 2)]], "sequences: list[f32[~L,D], N]"),
    "a list of unlike tensors": (
        lambda maps: maps[0].sum() + maps[1] @ torch.ones(3),
        [[randn(5), randn(2, 3)]],
        "maps: [f32[N], f32[B,3]]",
    ),
    "a tree": (
        lambda batch: batch["x"] * batch["scale by"][0][:, None],
        [{"x": randn(3, 5), "scale by": (rand(3), 2.5, "sum", None)}],
        'batch: {x: f32[B,D], "scale by": (f32[B] in 0..1, 2.5, "sum", None)}',
    ),
    "a state": (
        nn.LSTM(4, 6, batch_first=True),
        [randn(1, 5, 4), (randn(1, 1, 6), randn(1, 1, 6))],
        "input: f32[B,L,4]; hx: (f32[1,B,6], f32[1,B,6])",
    ),
    "probabilities": (lambda p: p.sqrt(), [randn(3, 5).softmax(1)], "p: f32[B,D] probabilities"),
    "a scale": (lambda s: 1 / s, [rand(40) + 0.5], "s: f32[N] in 0.1..8"),
    "rotations": (lambda r: r.mT, [rotations(4)], "r: f32[B,3,3] rotation"),
    "positive definite": (
        lambda a: torch.linalg.cholesky(a),
        [2 * torch.eye(4)],
        "a: f32[B,B] spd",
    ),
    "a layout": (flat, [randn(3, 4)], "x: f32[B,D] contiguous"),
    "a gradient": (lambda x: x.sin(), [randn(5).requires_grad_()], "x: f32[N] grad"),
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_signature_of(name):
    function, args, want = SIGNATURES[name]
    assert inferred(function, *args) == want


def test_keywords_stay_keywords():
    got = inferred(lambda x, *, dim, keep: x.sum(dim, keep), randn(3, 4), dim=-1, keep=True)
    assert got == "x: f32[B,D]; *; dim: -1; keep: True"


def test_another_random_example_gives_the_same_signature():
    def signature(seed):
        torch.manual_seed(seed)
        example = sf.like(randn(4, 9), rand(4, 9), randint(9, (4,)))
        return example.signature(lambda x, p, y: F.cross_entropy(x * p, y))

    assert len({signature(seed) for seed in range(4)}) == 1


def test_what_no_signature_describes_stays_as_it_is():
    Pair = collections.namedtuple("Pair", "weight bias")
    pair, order = Pair(randn(4), randn(4)), torch.tensor([2, 0, 3, 1])

    def layer(activation, x, pair, order, options):
        assert sorted(order.tolist()) == [0, 1, 2, 3]
        return activation(x * pair.weight + options["shift"])[:, order].to(options["dtype"])

    options = {"dtype": torch.float64, "shift": randn(4)}
    example = sf.like(torch.tanh, randn(3, 4), pair, order, options)
    assert example.signature(layer) == "*; x: f32[B,4]; options: {shift: f32[4]}; B in 1..70"
    assert sf.find(layer, example, cases=30).cases == 30


def test_the_signature_fits_a_partial_of_what_stays():
    def cast(x, dtype, scale):
        return (x * scale).to(dtype)

    text = sf.like(randn(3), torch.float64, 2.5).signature(cast)
    assert sf.find(functools.partial(cast, dtype=torch.float64), text, cases=10).cases == 10


def test_a_huge_example_runs_only_at_smaller_sizes(tmp_path):
    layer, log = nn.Conv2d(16, 2, 3), tmp_path / "sizes"

    def logged(x):
        with log.open("a") as file:
            print(x.numel(), file=file)
        return layer(x)

    huge = randn(1, 16, 1, 1).expand(64, 16, 512, 512)
    assert inferred(logged, huge).startswith("x: f32[B,16,H,W]")
    assert max(map(int, log.read_text().split())) < huge.numel() / 100


def test_probes_change_neither_the_module_nor_the_example():
    model, x = nn.Sequential(nn.ReLU(inplace=True), nn.BatchNorm1d(4)), randn(8, 4)
    before, state = x.clone(), torch.get_rng_state()
    sf.like(x).signature(model)
    assert torch.equal(x, before)
    assert model[1].num_batches_tracked == 0
    assert torch.equal(state, torch.get_rng_state())


def fixed(x):
    assert x.shape == (2, 3), "only 2 by 3"
    return x


@pytest.mark.parametrize(
    ("function", "args", "cause"),
    [
        (fixed, [randn(2, 3)], r"axis 0 of x stays at 2: only 2 by 3.*signature 'x: f32\[2,3\]'"),
        (torch.neg, [torch.ones(0, 3)], "its tensors are empty"),
        (len, ["text"], "it has no tensor with an axis"),
        (lambda x: x, [randn(3).to_sparse()], "x stays as it is: a signature cannot describe"),
    ],
)
def test_an_example_that_cannot_be_varied_says_why(function, args, cause):
    with pytest.raises(ValueError, match=f"(?s)cannot be varied.*{cause}"):
        sf.check(function, sf.like(*args))


def test_an_example_that_fails_has_no_signature():
    with pytest.raises(ValueError, match="fixed fails on its example: only 2 by 3"):
        sf.like(randn(4)).signature(fixed)
