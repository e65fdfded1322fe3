"""torch's padding, optimizers and schedulers, in eager mode."""

import math
from functools import partial

import pytest
import torch
from torch import optim
from torch.nn.utils.rnn import pad_sequence
from torch.optim import lr_scheduler as lr
from torch.optim.swa_utils import SWALR

import shapefuzz as sf


def test_padding():
    # Its docs take the pad value for a float, and assume one dtype and one trailing shape.
    contract = sf.collate(
        lambda samples, value: pad_sequence(samples, True, value), pad_values="doubles"
    )
    sf.check(contract.only(*(one for one in contract.properties if one != "refuses_invalid")))


OPTIMIZERS = {
    "sgd": optim.SGD,
    "adam": optim.Adam,
    "adamw": optim.AdamW,
    "adagrad": optim.Adagrad,
    "rmsprop": optim.RMSprop,
    "adadelta": optim.Adadelta,
    "adafactor": optim.Adafactor,
    "adamax": optim.Adamax,
    "asgd": partial(optim.ASGD, t0=1),
    "nadam": optim.NAdam,
    "nadam_decoupled": partial(optim.NAdam, decoupled_weight_decay=True),
    "radam": partial(optim.RAdam, betas=(0.9, 0.8)),
    "rprop": optim.Rprop,
}
#: These keep a factor of the step in float32, whatever the parameter's dtype.
LIMITS = {name: {"dtypes": torch.float32} for name in ("asgd", "nadam", "nadam_decoupled")}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_foreach(name):
    make = OPTIMIZERS[name]
    plain = partial(make, foreach=False)
    sf.check(sf.optimizer(partial(make, foreach=True), ref=plain, **LIMITS.get(name, {})))


@pytest.mark.parametrize("name", ["sgd", "adam", "adamw", "adagrad"])
def test_fused(name):
    make = OPTIMIZERS[name]
    sf.check(sf.optimizer(partial(make, fused=True), ref=make, layouts=False))


def test_fused_with_strides():
    contract = sf.optimizer(partial(optim.Adam, fused=True), ref=optim.Adam)
    sf.check(contract.only("matches_ref_strided"))


@pytest.mark.parametrize("name", list(OPTIMIZERS)[5:])
def test_laws(name):
    sf.check(sf.optimizer(OPTIMIZERS[name], **LIMITS.get(name, {})))


def test_muon():
    sf.check(sf.optimizer(optim.Muon, min_rank=2, max_rank=2))


def warmed_up(optimizer):
    parts = [lr.LinearLR(optimizer, 0.1, total_iters=3), lr.CosineAnnealingLR(optimizer, 20)]
    return lr.SequentialLR(optimizer, parts, [3])


SCHEDULERS = {
    "step": partial(lr.StepLR, step_size=3),
    "multi_step": partial(lr.MultiStepLR, milestones=[0, 2, 2, 7]),
    "cosine": partial(lr.CosineAnnealingLR, T_max=7),
    "restarts": partial(lr.CosineAnnealingWarmRestarts, T_0=3, T_mult=2),
    "cyclic": partial(lr.CyclicLR, base_lr=0.01, max_lr=0.1, step_size_up=3, mode="triangular2"),
    "one_cycle": partial(lr.OneCycleLR, max_lr=0.1, total_steps=101, three_phase=True),
    "plateau": partial(lr.ReduceLROnPlateau, patience=1, cooldown=1),
    "sequential": warmed_up,
    "chained": lambda made: lr.ChainedScheduler([lr.ConstantLR(made), lr.ExponentialLR(made, 0.9)]),
    "swa": partial(SWALR, swa_lr=0.05, anneal_epochs=4),
}


@pytest.mark.parametrize("name", SCHEDULERS)
def test_scheduler(name):
    sf.check(sf.scheduler(SCHEDULERS[name]))


def half_cosine(part):
    return (1 + math.cos(math.pi * part)) / 2


#: For a number of steps `n` and a factor `a`: the scheduler, and the docs' rate at step `t`.
FORMULAS = {
    "constant": (lambda made, n, a: lr.ConstantLR(made, a, n), lambda t, n, a: a if t < n else 1),
    "linear": (
        lambda made, n, a: lr.LinearLR(made, 0.5, a, n),
        lambda t, n, a: 0.5 + (a - 0.5) * min(t / n, 1),
    ),
    "polynomial": (
        lambda made, n, a: lr.PolynomialLR(made, n, 1 + a),
        lambda t, n, a: (1 - min(t / n, 1)) ** (1 + a),
    ),
    "step": (lambda made, n, a: lr.StepLR(made, n, a), lambda t, n, a: a ** (t // n)),
    "cosine": (
        lambda made, n, a: lr.CosineAnnealingLR(made, n, a),
        lambda t, n, a: a + (1 - a) * half_cosine(t / n),
    ),
    "restarts": (
        lambda made, n, a: lr.CosineAnnealingWarmRestarts(made, n, eta_min=a),
        lambda t, n, a: a + (1 - a) * half_cosine(t % n / n),
    ),
}
NAMES = "|".join(f'"{name}"' for name in FORMULAS)


def rates(make, steps):
    optimizer = optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
    scheduler, seen = make(optimizer), []
    for step in range(steps):
        if step:
            optimizer.step()
            scheduler.step()
        seen.append(optimizer.param_groups[0]["lr"])
    return seen


@pytest.mark.parametrize("name", FORMULAS)
@sf.given("n: int in 1..9; a: 0.25|0.5|0.0|1.0; steps: int in 1..30")
def test_formula(name, n, a, steps):
    # ConstantLR says that it cannot undo a factor of 0.
    sf.assume(a > 0 or name != "constant")
    make, rate = FORMULAS[name]
    want = [rate(t, n, a) for t in range(steps)]
    assert rates(lambda made: make(made, n, a), steps) == pytest.approx(want)


@sf.given(
    f"""first: {NAMES}; then: {NAMES}; n: int in 1..5; switch: int in 1..6;
    later: optional[int in 1..6]; steps: int in 1..16"""
)
def test_sequence(first, then, n, switch, later, steps):
    """Each scheduler starts afresh at its milestone, also in a sequence inside a sequence."""

    def make(optimizer):
        one, other, last = (FORMULAS[name][0](optimizer, n, 0.25) for name in (first, then, first))
        if later:
            other = lr.SequentialLR(optimizer, [other, last], [later])
        return lr.SequentialLR(optimizer, [one, other], [switch])

    def rate(t):
        if later and t >= switch + later:
            return FORMULAS[first][1](t - switch - later, n, 0.25)
        return (
            FORMULAS[first][1](t, n, 0.25) if t < switch else FORMULAS[then][1](t - switch, n, 0.25)
        )

    assert rates(make, steps) == pytest.approx([rate(t) for t in range(steps)])


@sf.given("total: int in 2..40; percent: 30|10|25|50|5; three_phase: bool")
def test_one_cycle(total, percent, three_phase):
    make = partial(
        lr.OneCycleLR, max_lr=1, total_steps=total, pct_start=percent / 100, three_phase=three_phase
    )
    assert all(0 <= rate <= 1 + 1e-9 for rate in rates(make, total))
