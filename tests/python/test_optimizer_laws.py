"""Optimizers and schedulers with no reference: each passes when right, and fails when not."""

import math
from functools import partial

import pytest
import torch
from torch import optim
from torch.optim import lr_scheduler

import shapefuzz as sf

pytestmark = pytest.mark.usefixtures("few_cases")


def failures(contract, cases=150):
    findings = sf.find(contract, explain_time=0, cases=cases).findings
    return {(finding.property.rpartition("/")[2], finding.cause) for finding in findings}


class Lion(optim.Optimizer):
    def __init__(self, groups, lr=0.1, mistake=None):
        super().__init__(groups, {"lr": lr})
        self.mistake = mistake
        self.steps = 0

    @torch.no_grad()
    def step(self):
        self.steps += 1
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    self.update(parameter, self.state[parameter], group["lr"])
                elif self.mistake == "decays_all":
                    parameter *= 0.9

    def update(self, parameter, state, rate):
        if not state and (self.mistake != "state_in_first_step" or self.steps == 1):
            state["average"] = torch.zeros_like(parameter)
        if not state and self.mistake == "state_in_first_step":
            return
        blend = state["average"].lerp(parameter.grad, 0.1)
        direction = blend / blend.abs() if self.mistake == "divides" else blend.sign()
        state["average"].lerp_(parameter.grad, 0.01)
        if self.mistake == "counts_outside_state":
            rate /= self.steps
        if self.mistake == "noisy":
            direction = direction + 0.5 * torch.randn_like(direction)
        if self.mistake == "reshapes":
            parameter, direction = parameter.reshape(-1), direction.reshape(-1)
        parameter.add_(direction, alpha=rate if self.mistake == "climbs" else -rate)


@pytest.mark.parametrize("mistake", [None, "noisy"])
def test_a_right_optimizer_keeps_every_law_though_it_takes_signs_or_adds_noise(mistake):
    contract = sf.optimizer(partial(Lion, mistake=mistake))
    assert {"sound_steps", "layout_independent", "resumes", "descends"} < {*contract.properties}
    assert not failures(contract)


@pytest.mark.parametrize(
    ("mistake", "law", "cause"),
    [
        ("divides", "sound_steps", "finite"),
        ("decays_all", "sound_steps", "stray_move"),
        ("reshapes", "layout_independent", "axis_order"),
        ("counts_outside_state", "resumes", "resume"),
        ("climbs", "descends", "descent"),
        ("state_in_first_step", "descends", "descent"),
    ],
)
def test_a_law_of_optimizers(mistake, law, cause):
    assert (law, cause) in failures(sf.optimizer(partial(Lion, mistake=mistake)).only(law))


def test_an_optimizer_of_matrices_says_so():
    class Columns(Lion):
        def update(self, parameter, state, rate):
            _, _ = parameter.shape
            parameter.amax()
            super().update(parameter, state, rate)

    assert failures(sf.optimizer(Columns).only("sound_steps"))
    assert not failures(sf.optimizer(Columns, min_rank=2, max_rank=2, empty_parameters=False), 60)


def test_a_step_that_needs_a_closure_gets_one():
    class Twice(Lion):
        def step(self, closure):
            with torch.no_grad():
                assert closure().dim() == 0
            super().step()

    assert not failures(sf.optimizer(Twice), cases=40)


def test_the_flaws_that_it_refuses_are_declared():
    sf.check(sf.optimizer(optim.Adam, refuses="bad_option").only("refuses_invalid"))
    lax = sf.optimizer(Lion, refuses="bad_option").only("refuses_invalid")
    assert failures(lax) == {("refuses_invalid", "bad_option")}


def test_state_may_be_moved_to_strided_memory():
    class Flat(optim.SGD):
        def step(self):
            for state in self.state.values():
                if state.get("momentum_buffer") is not None:
                    state["momentum_buffer"].view(-1)
            super().step()

    options = {"state_layouts": True, "fixed_options": "nesterov", "events": "schedules"}
    sf.check(sf.optimizer(optim.Adam, **options).only("layout_independent"))
    flat = sf.optimizer(partial(Flat, momentum=0.9), **options).only("layout_independent")
    findings = sf.find(flat, explain_time=0, cases=600).findings
    assert any(finding.kind == "exception" for finding in findings)


class Warmup(lr_scheduler.LRScheduler):
    def __init__(self, optimizer, mistake=None):
        self.mistake = mistake
        super().__init__(optimizer)

    def get_lr(self):
        step = self.last_epoch
        end = 99 if self.mistake == "overshoots" else 100
        factor = (step + 1) / 10 if step < 10 else (end - step) / (end - 10)
        bases = self.base_lrs
        if self.mistake == "first_group":
            bases = bases[:1] * len(bases)
        return [base * factor for base in bases]

    def step(self):
        super().step()
        if self.mistake == "stale":
            self._last_lr = self.base_lrs

    def state_dict(self):
        return {} if self.mistake == "forgets" else super().state_dict()


@pytest.mark.parametrize(
    ("mistake", "found"),
    [
        (None, set()),
        ("overshoots", {("valid_rates", "rate")}),
        ("stale", {("valid_rates", "last_lr")}),
        ("first_group", {("groups_independent", "groups")}),
        ("forgets", {("resumes", "resume")}),
    ],
)
def test_the_laws_of_schedulers(mistake, found):
    assert failures(sf.scheduler(partial(Warmup, mistake=mistake)), cases=20) == found


def test_a_scheduler_is_held_to_its_formula():
    def contract(period):
        return sf.scheduler(
            partial(lr_scheduler.CosineAnnealingLR, T_max=30),
            steps=30,
            ref=lambda step, base: base * (1 + math.cos(math.pi * step / period)) / 2,
        )

    assert not failures(contract(30), cases=20)
    assert failures(contract(29), cases=20) == {("matches_ref", "rate")}


def test_a_scheduler_that_reads_the_loss_is_given_one():
    assert not failures(sf.scheduler(partial(lr_scheduler.ReduceLROnPlateau, patience=1)), 20)


def test_a_schedule_that_runs_to_its_end_has_the_dim_steps():
    make = partial(lr_scheduler.StepLR, step_size=99)
    contract = sf.scheduler(make, steps=30, ref=lambda step, base: base * (step < 30))
    (finding,) = sf.find(contract.only("matches_ref"), explain_time=0, fail_fast=True).findings
    assert finding.dims["steps"] == 30
