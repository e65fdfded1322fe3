"""Each known case of timm, without shapefuzz."""

import copy

import pytest
import timm.optim
import timm.scheduler
import torch


def trained(make, gradients, dtype=torch.float64, saved_at=None):
    parameter = torch.zeros(1, dtype=dtype, requires_grad=True)
    optimizer = make([parameter])
    for step, gradient in enumerate(gradients):
        if step == saved_at:
            state = copy.deepcopy(optimizer.state_dict())
            optimizer = make([parameter])
            optimizer.load_state_dict(state)
        parameter.grad = torch.full_like(parameter, gradient)
        optimizer.step()
    return parameter.item(), optimizer.state[parameter]


def step(kind, *values):
    parameters = [one.requires_grad_() for one in values]
    sum(one.sum() for one in parameters).backward()
    kind(parameters).step()


def test_adabelief_ignores_amsgrad():
    def end(**options):
        return trained(lambda p: timm.optim.AdaBelief(p, **options), [1] + [0.01] * 99)[0]

    assert end(amsgrad=True) == end(amsgrad=False)
    assert end(amsgrad=True, rectify=False) != end(amsgrad=False, rectify=False)


def test_bigvision_resume_rounds_momentum():
    def momentum(saved_at):
        def make(parameters):
            return timm.optim.AdafactorBigVision(parameters, momentum_dtype=torch.float32)

        return trained(make, [1, 1], torch.bfloat16, saved_at)[1]["exp_avg"].item()

    assert momentum(1) == pytest.approx(0.190088, abs=1e-6)
    assert momentum(None) == pytest.approx(0.19, abs=1e-6)


def test_restart_one_epoch_late():
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
    scheduler = timm.scheduler.CosineLRScheduler(optimizer, 1, cycle_mul=3.0, cycle_limit=6)
    rates = []
    for cycles in range(6):
        scheduler.step(sum(3**one for one in range(cycles)))
        rates.append(optimizer.param_groups[0]["lr"])
    assert rates == [1, 1, 1, 1, 1, 0]  # Each cycle starts at the full rate.


def test_adamp_empty_parameter():
    with pytest.raises(RuntimeError, match="cannot reshape"):
        step(timm.optim.AdamP, torch.zeros(0, 1))
    step(torch.optim.Adam, torch.zeros(0, 1))


def test_lamb_mixed_dtypes():
    with pytest.raises(RuntimeError, match="for `end` but got dtype"):
        step(timm.optim.Lamb, torch.zeros(()), torch.zeros(1, dtype=torch.float64))
    step(torch.optim.Adam, torch.zeros(()), torch.zeros(1, dtype=torch.float64))
