"""What counts as another result: wrong ones are found, and correct rewrites are not."""

import collections
import dataclasses
import random
from types import SimpleNamespace as Named

import pytest
import torch
from torch.nn import functional

import shapefuzz as sf


def findings(function, inputs, **options):
    options = {"cases": 200, "explain_time": 0, "fail_fast": True, **options}
    return sf.find(function, inputs, **options).findings


def causes(function, inputs, **options):
    return [finding.cause for finding in findings(function, inputs, **options)]


def masked(scale):
    return lambda x, hide: (x * scale).masked_fill(hide, -1e9)


WRONG_VALUES = {
    "256_for_255": ("x: u8[1,3,224,224]", lambda x: x / 256, lambda x: x / 255),
    "3_percent_on_a_batch": ("x: f32[8,3,64,64]", lambda x: x * 1.03, lambda x: x),
    "zeros_for_a_lookup": (
        "w: f32[512,768] contiguous; i: i64[4] in 0..<512",
        lambda _w, _i: torch.zeros(4, 768),
        lambda w, i: w[i],
    ),
    "zeros_for_a_softmax": ("x: bf16[4,1000] in -1..1", torch.zeros_like, lambda x: x.softmax(-1)),
    "zeros_for_a_half_update": ("g: f16[N]", torch.zeros_like, lambda g: -1e-4 * g),
    "zeros_for_a_small_update": ("g: f32[N]", torch.zeros_like, lambda g: -1e-7 * g),
    "update_of_the_wrong_sign": ("g: bf16[N]", lambda g: 1e-3 * g, lambda g: -1e-3 * g),
    "unused_half": ("x: f32[N]; u: bf16[N]", lambda x, _: x * 1.02, lambda x, _: x),
    "beside_a_mask": ("x: f32[64]; hide: bool[64]", masked(1.0001), masked(1)),
    "1e-4_in_a_long_sum": ("x: f32[500000]", lambda x: x.sum() * 1.0001, torch.sum),
    "rounded_to_f16_inside": ("x: f32[N]", lambda x: x.half().float(), lambda x: x),
    "wrong_epsilon": (
        "x: bf16[4,768]",
        lambda x: functional.layer_norm(x, [768], eps=1e-6),
        lambda x: functional.layer_norm(x, [768], eps=1e-5),
    ),
    "another_formula_in_half": (
        "x: bf16[N]",
        lambda x: functional.gelu(x, approximate="tanh"),
        functional.gelu,
    ),
    "epsilon_under_a_root": ("x: f32[N]", lambda x: (x * x + 1e-10).sqrt(), torch.abs),
    "one_more_in_a_wide_range": ("x: f32[N] in 0..1e9", lambda x: x + 1, lambda x: x),
    "sign_of_a_half_gradient": (
        "w: f32[N] in 1..2; g: bf16[N]",
        lambda w, g: w + 1e-3 * g.float(),
        lambda w, g: w - 1e-3 * g.float(),
    ),
    "angle_cast_too_early": (
        "x: bf16[64]; angle: f32[64] in 0..4096",
        lambda x, angle: x * angle.to(x.dtype).cos(),
        lambda x, angle: x * angle.cos().to(x.dtype),
    ),
    "integer_zeros_in_one_dtype": (
        "x: bf16[N] in 1..8",
        lambda x: (x * 100).long() * (x.dtype != torch.bfloat16),
        lambda x: (x * 100).long(),
    ),
    "unused_half_from_a_generator": (
        lambda source: (source.tensor("x", "f32", [4]), torch.ones(1, dtype=torch.bfloat16)),
        lambda x, _: x * 1.02,
        lambda x, _: x,
    ),
    "dtype_of_an_unused_argument": (
        "x: u8[N]; unused: f16[]",
        lambda x, _: (x / 256).half(),
        lambda x, _: x / 256,
    ),
    "a_step_for_a_constant": ("x: f32[N]", lambda x: (x > 7).float(), torch.zeros_like),
    "the_limit_for_infinity": (
        "x: f32[N]",
        lambda x: x.masked_fill(x < 0, torch.finfo(x.dtype).min),
        lambda x: x.masked_fill(x < 0, -torch.inf),
    ),
}


@pytest.mark.parametrize("name", WRONG_VALUES)
def test_a_wrong_value_is_found(name):
    signature, wrong, right = WRONG_VALUES[name]
    (finding,) = findings(wrong, signature, ref=right, time=3)
    assert (finding.cause, finding.message[:4]) == ("reference", "got ")
    assert not findings(right, signature, ref=right, cases=20)


@dataclasses.dataclass(slots=True)
class Pair:
    first: object
    second: object


@pytest.mark.parametrize(
    ("wrong", "right", "message"),
    [
        (lambda x: x.double(), lambda x: x, "got dtype f64, want f32"),
        (lambda x: (x > 0).byte(), lambda x: x > 0, "got dtype u8, want bool"),
        (lambda x: x.argmax().int(), lambda x: x.argmax(), "got dtype i32, want i64"),
        (lambda x: (None, x), lambda x: (x, None), "got (None, tensor), want (tensor, None)"),
        (lambda x: [[x], [x, x]], lambda x: [[x, x], [x]], "got ((tensor), (tensor, tensor))"),
        (lambda x: (x,), lambda x: x, "got (tensor), want tensor"),
        (lambda x: (x, {1}), lambda x: (x, {2}), "output 1: got 1, want 2"),
        (lambda x: (x, {"a"}), lambda x: (x, {"b"}), "{'a'}"),
        (lambda x: (x, torch.int8), lambda x: (x, torch.uint8), "torch.int8"),
        (lambda x: collections.deque([x]), lambda x: collections.deque([x + 1]), "got 0, want 1"),
        (lambda x: Named(a=x, b=x + 1), lambda x: Named(b=x, a=x + 1), "output 0: got 0, want 1"),
        (lambda x: Pair(x, x), lambda x: (x, x + 1), "output 1: got 0, want 1"),
    ],
)
@pytest.mark.parametrize("inputs", ["x: f32[N]", lambda source: source.tensor("x", "f32", [2])])
def test_the_reference_has_the_same_structure_and_dtypes(wrong, right, message, inputs):
    (finding,) = findings(wrong, inputs, ref=right)
    assert message in finding.message


def log_probability(h, w):
    return (h * w[0]).sum(1) - (h @ w.T).logsumexp(1)


def running_sum(x):
    total = torch.zeros_like(x[:, 0])
    for column in x.unbind(1):
        total = total + column
    return total


def dice(p, t):
    return 2 * (p * t).sum() / ((p + t).sum() + 1)


CORRECT = {
    "log_probability": (
        "h: f32[T,D]; w: f32[V,D]",
        log_probability,
        lambda h, w: (h @ w.T).log_softmax(1)[:, 0],
    ),
    "one_minus_cosine": ("x: f32[N]", lambda x: 1 - x.cos(), lambda x: 2 * (x / 2).sin() ** 2),
    "cancellation_in_float32_inside": (
        "x: f32[N]",
        lambda x: (1 - x.float().cos()).to(x.dtype),
        lambda x: 2 * (x / 2).sin() ** 2,
    ),
    "cancellation_in_a_scalar": (
        "a: float in -1..1",
        lambda a: 1 - torch.tensor(a).cos(),
        lambda a: 2 * torch.tensor(a / 2).sin() ** 2,
    ),
    "cancellation_in_a_drawn_real": (
        lambda source: source.real("a", -1, 1),
        lambda a: 1 - torch.tensor(a).cos(),
        lambda a: 2 * torch.tensor(a / 2).sin() ** 2,
    ),
    "softplus_in_half": ("x: bf16[N]", lambda x: (1 + x.exp()).log(), functional.softplus),
    "running_sum": (
        "x: f32[2,L]; L in 1..600",
        lambda x: running_sum(x * 0.1),
        lambda x: x.sum(1) / 10,
    ),
    "normalised_image": (
        "x: u8[N] in any",
        lambda x: (x / 255 - 0.485) / 0.229,
        lambda x: x * (1 / 255 / 0.229) - 0.485 / 0.229,
    ),
    "wider_reference": ("x: bf16[N]", lambda x: x.sum(), lambda x: x.double().sum()),
    "number_for_a_tensor": ("x: f32[N]", lambda x: x.sum().item(), lambda x: x.flip(0).sum()),
    "list_for_a_tuple": ("x: f32[N]", lambda x: [x, None], lambda x: (x, None)),
    "rounded_to_the_masks_f16": (
        "p: f16[N] in 0..1; t: f16[N] in 0..1; N in 1..64",
        lambda p, t: dice(p, t).float(),
        lambda p, t: dice(p.float(), t.float()),
    ),
    "a_reference_that_rounds_badly": ("x: bf16[2,L]; L in 1..300", lambda x: x.sum(1), running_sum),
}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_rewrite_is_quiet(name):
    signature, function, reference = CORRECT[name]
    assert not findings(function, signature, ref=reference, cases=1000)


def test_a_generators_values_are_measured_through_the_generator():
    def unit_vectors(source):
        rows = source.list("rows", 1, 3, lambda row: row.tensor("", torch.float32, [2, 5]))
        return tuple(functional.normalize(torch.stack(rows), dim=-1).unbind(1))

    def by_difference(a, b):
        return (a - b).square().sum(-1)

    def by_product(a, b):
        return (a * a).sum(-1) + (b * b).sum(-1) - 2 * (a * b).sum(-1)

    assert not findings(by_product, unit_vectors, ref=by_difference, cases=1000)
    wrong = causes(lambda a, b: by_product(a, b) * 1.0001, unit_vectors, ref=by_difference)
    assert wrong == ["reference"]


#: Each with a correct rewrite.
ELEMENTWISE = [
    (torch.sigmoid, lambda x: 1 / (1 + (-x).exp())),
    (functional.gelu, lambda x: 0.5 * x * (1 + (x * 0.5**0.5).erf())),
    (lambda x: x * x - x, lambda x: x * (x - 1)),
]


def variants(seed):
    """A dtype, a reference, and functions with whether each is wrong."""
    chance = random.Random(seed)
    dtype = ["f32", "bf16", "f16"][seed % 3]
    reference, rewrite = chance.choice(ELEMENTWISE)
    error = {"f32": 1e-4, "bf16": 2**-4, "f16": 2**-7}[dtype]
    return (
        dtype,
        reference,
        [
            (rewrite, False),
            (lambda x: reference(x) * (1 + error), True),
            (torch.zeros_like, True),
            (lambda x: -reference(x), True),
        ],
    )


@pytest.mark.parametrize("seed", range(6))
def test_scale_unused_arguments_and_batch_change_no_verdict(seed):
    chance = random.Random(seed)
    dtype, reference, functions = variants(seed)
    scale = 2.0 ** (chance.randint(-3, 8) if dtype == "f16" else chance.randint(-60, 60))
    unused = f"{chance.choice(['bf16', 'f16', 'f64', 'u8'])}[{chance.choice([1, 20_000])}]"
    for function, is_wrong in functions:
        for size, extra, factor in [
            (4, "i8[]", 1),
            (4, unused, 1),
            (5000, "i8[]", 1),
            (4, "i8[]", scale),
        ]:
            found = causes(
                lambda x, _, f=function, by=factor: f(x) * by,
                f"x: {dtype}[{size}]; unused: {extra}",
                ref=lambda x, _, by=factor: reference(x) * by,
                cases=100,
                seed=seed,
            )
            assert found == ["reference"] * is_wrong, (dtype, size, extra, factor)


def product(a, b, error=0.0, *, obeys=True):
    """As a GPU computes it."""
    if obeys and torch.get_float32_matmul_precision() != "highest":
        a, b = a.half().float(), b.half().float()
    return (a[:, :, None] * b).sum(1) * (1 + error)


@pytest.fixture
def tf32():
    torch.set_float32_matmul_precision("high")
    yield
    torch.set_float32_matmul_precision("highest")


@pytest.mark.usefixtures("tf32")
def test_tf32_gets_its_allowance_only_where_it_ran():
    def verdict(function):
        return causes(
            function, "a: f32[M,K]; b: f32[K,N]", ref=lambda a, b: product(a, b, obeys=False)
        )

    assert verdict(product) == []
    assert verdict(lambda a, b: product(a, b, 1e-4)) == ["reference"]
    assert verdict(lambda a, b: product(a.half().float(), b, obeys=False)) == ["reference"]
    assert verdict(lambda a, b: product(a, b, 0.1 * torch.backends.cuda.matmul.allow_tf32)) == [
        "reference"
    ]


@pytest.mark.usefixtures("tf32")
def test_tf32_may_err_the_same_way_in_every_product():
    def chain(x):
        for _ in range(32):
            if torch.get_float32_matmul_precision() != "highest":
                x = (x.float().view(torch.int32) & -8192).view(torch.float32)
            x = x * 1.01
        return x

    assert causes(chain, "x: f32[N] contiguous", ref=lambda x: x * 1.01**32, cases=50) == []


def test_stated_bounds_are_reached():
    sizes = []
    signature = "x: f32[B,3,H,W]; B in 1..3; H in 1..70; W in 1..70"
    sf.find(lambda x: sizes.append(x.shape[2:]), signature, isolate=False)
    assert sum(min(size) >= 32 for size in sizes) >= len(sizes) / 20
    assert (70, 70) in sizes
    assert sum(max(size) <= 4 for size in sizes) >= len(sizes) / 5


def test_a_loss_that_is_one_less_a_score_near_1_is_close_to_float64():
    def dice_loss(logits, truth):
        p = logits.softmax(1)
        return 1 - ((2 * (p * truth).sum(2) + 1) / ((p + truth).sum(2) + 1)).mean()

    def one_hot_first(logits):
        return dice_loss(logits, (torch.arange(logits.shape[1]) == 0)[:, None])

    signature = "logits: f32[B,C,1]; B in 1..4; C in 200..300"
    sf.check(one_hot_first, signature, props=[sf.close_to_float64()], cases=200)


def test_a_norm_of_small_values_after_a_bias_is_close_to_float64():
    def biased_norm(x):
        return functional.layer_norm(x + 0.75, x.shape[1:], eps=1e-7)

    sf.check(biased_norm, "x: f32[B,2]; B in 1..8", props=[sf.close_to_float64()], cases=600)
