"""The optimizers and schedulers of timm."""

import math
from functools import cache, partial

import optimizer_laws as laws
import pytest
import torch

import shapefuzz as sf

# Left out: Kron, which compiles for each shape, and Adahessian, which needs a second backward pass.
OPTIMIZERS = """
    AdaBelief Adafactor AdafactorBigVision AdamP AdamWLegacy Adan Adopt Lamb LaProp Lars Lion
    MADGRAD Mars Muon NAdamLegacy NAdamW NvNovoGrad RAdamLegacy RMSpropTF SGDP SGDW
"""
SCALE_FREE = "Adafactor AdafactorBigVision AdamP AdamWLegacy Adan Adopt LaProp Lion Muon NAdamW"
#: SGDP has no default rate, and Adafactor without one follows no schedule.
REQUIRED = {"SGDP": {"lr": 0.1}, "Adafactor": {"lr": 0.01}}
VALUES = {
    "weight_decay": [0.1],
    "momentum": [0.0, 0.5],
    "momentum_dtype": [torch.float32],
    "min_dim_size_to_factor": [2],
    "clipping_threshold": [0.5],
    "mars_type": ["lion"],
    "conv_mode": ["batched"],
    "algo": ["adamuon"],
    "adjust_lr_fn": ["rms_to_rms"],
}


@cache
def kinds():
    optim = pytest.importorskip("timm.optim")
    found = {}
    for name in OPTIMIZERS.split():
        kind = laws.Kind(partial(getattr(optim, name), **REQUIRED.get(name, {})))
        found[name] = laws.Kind(kind.make, {k: v for k, v in VALUES.items() if k in kind.defaults})
    return found


@pytest.mark.parametrize("name", [*OPTIMIZERS.split(), "Lookahead"])
def test_optimizer(name):
    def lookahead(groups):
        return pytest.importorskip("timm.optim").Lookahead(torch.optim.AdamW(groups), k=2)

    make = lookahead if name == "Lookahead" else kinds()[name].make
    contract = sf.optimizer(make, algorithm="other", empty_parameters=False, max_size=40)
    sf.check(contract.only("sound_steps", "layout_independent", "resumes"), cases=20)
    sf.check(contract.only("descends"), cases=2)


def test_empty_parameter():
    laws.check_empty_parameter(kinds())


def test_options():
    laws.check(laws.steps, kinds())


def test_foreach():
    laws.check(laws.foreach, kinds(), taking="foreach")


def test_maximize():
    laws.check(laws.maximize, kinds(), taking="maximize")


def test_resumes():
    laws.check(laws.resumes, kinds(), cases_each=10)


def test_rate():
    laws.check(laws.rate, kinds())


def test_weight_decay():
    laws.check(laws.decay, kinds(), min_rank=2, min_size=2, cases_each=10)


def test_amsgrad():
    laws.check(partial(laws.amsgrad, option="amsgrad"), kinds(), taking="amsgrad", cases_each=10)


def test_scale():
    scale_free = {name: kinds()[name] for name in SCALE_FREE.split()}
    laws.check(laws.scale, scale_free, most_options=0, cases_each=5)


SCHEDULERS = {
    "Cosine": {"t_initial": 40, "cycle_limit": 2},
    "Poly": {"t_initial": 40, "cycle_limit": 2},
    "Tanh": {"t_initial": 40, "cycle_limit": 2},
    "Step": {"decay_t": 10, "decay_rate": 0.5},
    "MultiStep": {"decay_t": [10, 30], "decay_rate": 0.5},
    "WSD": {"t_initial": 80, "decay_t": 20},
    "Plateau": {"patience_t": 1},
}


@pytest.mark.filterwarnings("ignore:PlateauLRScheduler is deprecated")
@pytest.mark.parametrize("name", SCHEDULERS)
def test_scheduler(name):
    kind = getattr(pytest.importorskip("timm.scheduler"), f"{name}LRScheduler")
    make = partial(kind, warmup_t=5, noise_range_t=(20, 30), **SCHEDULERS[name])
    # Plateau warns that its patience "is not saved in checkpoints".
    sf.check(sf.scheduler(make, resume=name != "Plateau"), cases=6)


#: The rate at each share of a cycle.
CYCLES = {
    "Cosine": lambda share: (1 + math.cos(math.pi * share)) / 2,
    "Poly": lambda share: (1 - share) ** 0.5,
    "Tanh": lambda share: (1 - math.tanh(10 * share - 7)) / 2,
}


@pytest.mark.parametrize("name", CYCLES)
def test_restarts(name):
    kind = getattr(pytest.importorskip("timm.scheduler"), f"{name}LRScheduler")

    def rates(length, halves, cycles):
        optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
        scheduler = kind(optimizer, length, cycle_mul=halves / 2, cycle_limit=cycles)
        start = 0
        # Around each restart, and in the epochs of cooldown that follow the last cycle.
        for cycle in range(cycles + 1):
            span = length * (halves / 2) ** cycle
            for epoch in range(math.ceil(start), math.ceil(start) + 3):
                if cycle < cycles and epoch >= start + span:
                    break
                scheduler.step(epoch)
                got = optimizer.param_groups[0]["lr"]
                want = CYCLES[name]((epoch - start) / span) if cycle < cycles else 0
                assert got == pytest.approx(want, abs=1e-6), f"in epoch {epoch}"
            start += span

    # The maintainer says that `cycle_mul` must be 1 or more: pytorch-image-models#353.
    sf.check(rates, "length: int in 1..50; halves: int in 2..6; cycles: int in 1..8", cases=200)
