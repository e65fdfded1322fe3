"""Each known case of pytorch-optimizer, without shapefuzz."""

from functools import partial

import pytest
import pytorch_optimizer as po
import torch
from pytest import approx  # noqa: PT013


def weights(*shape, dtype=torch.float64):
    return torch.ones(shape or (1,), dtype=dtype, requires_grad=True)


def step(optimizer, gradient=1.0, times=1):
    for _ in range(times):
        for group in optimizer.param_groups:
            for parameter in group["params"]:
                parameter.grad = torch.ones_like(parameter) * gradient
        optimizer.step()


def move(make, gradient=1.0, times=1, shape=(1,), **options):
    """Of the first element of a parameter of ones."""
    parameter = weights(*shape)
    step(make([{"params": [parameter], "use_muon": True}], **options), gradient, times)
    return parameter.flatten()[0].item() - 1


def test_coupled_decay_lost():
    coupled = {"weight_decay": 0.5, "gradient": 0.0}
    assert move(po.AdamP, weight_decouple=False, **coupled) == 0
    assert move(torch.optim.Adam, **coupled) == approx(-0.001)


def test_coupled_decay_skipped():
    coupled = {"weight_decay": 0.5, "gradient": 0.0, "times": 8}
    assert move(po.RAdam, weight_decouple=False, **coupled) == 0
    assert move(torch.optim.RAdam, **coupled) < 0


def test_amos_l2_sign():
    assert move(po.Amos, 0.0, extra_l2=0.5) == 0.25  # A penalty on the weight makes it larger.
    assert move(po.Amos, 0.0) == 0


def test_ams_bound_extra_root():
    # After one step the largest second moment is the only one.
    assert move(po.CAME, 1e-4, ams_bound=True) == approx(-1.124e-6, rel=1e-3)
    assert move(po.CAME, 1e-4) == approx(-2e-5)


def test_dadapt_adan_fourth_power():
    assert move(po.DAdaptAdan, 4.0) / move(po.DAdaptAdan, 1.0) == approx(0.25, rel=1e-3)
    assert move(po.Adan, 4.0) / move(po.Adan, 1.0) == approx(1)


def test_adago_missing_root():
    # The paper's first step is lr * |g| / sqrt(v^2 + |g|^2), whatever the size of g.
    large, small = (move(po.AdaGO, gradient, shape=(1, 1)) for gradient in (4.0, 1.0))
    assert large / small == approx(0.25, rel=0.05)


def test_srmm_shrinks_weights():
    assert move(po.SRMM, 0.0) == approx(0.5**0.5 - 1)  # With no gradient it should stay.


def test_ftrl_lr_power():
    assert move(po.FTRL, 2.0, lr=1e-9, lr_power=-1.0) == approx(1)
    assert move(po.FTRL, 2.0, lr=1e-9) == approx(-1e-9, rel=1e-3)


def test_schedulefree_sgd_phase_rate():
    assert move(po.ScheduleFreeRAdam, lr=0.001, silent_sgd_phase=False) == approx(-1)
    assert move(torch.optim.SGD, lr=0.001) == approx(-0.001)


def test_ranger_climbs():
    assert move(po.Ranger) == approx(0.001)
    assert move(po.RAdam) == 0


def test_bsam_climbs():
    def end(make):
        parameter = weights()
        optimizer = make([parameter])

        def closure():
            optimizer.zero_grad()
            with torch.enable_grad():
                parameter.square().sum().backward()

        for _ in range(10):
            closure()
            optimizer.step(closure)
        return parameter.item()

    assert end(partial(po.BSAM, num_data=10**9)) > 2
    assert end(partial(po.SAM, base_optimizer=torch.optim.SGD, lr=0.1)) < 0.2


def frozen_move(make, times=1):
    """Of a second group whose rate is 0."""
    second = weights()
    step(make([{"params": [weights()]}, {"params": [second], "lr": 0.0}]), times=times)
    return second.item() - 1


def test_first_groups_rate():
    assert frozen_move(po.Prodigy) == approx(-3.16e-6, rel=0.01)
    assert frozen_move(torch.optim.Adam) == 0


def test_apollo_warmup_ignores_rate():
    assert frozen_move(po.ApolloDQN) == approx(-0.003, rel=0.01)
    assert frozen_move(partial(po.ApolloDQN, warmup_steps=0)) == 0


def test_ranger21_warm_down_ignores_rate():
    make = partial(po.Ranger21, num_iterations=10)
    assert frozen_move(make, 6) == 0
    assert frozen_move(make, 7) < -1e-4


def test_a2grad_maximize_late():
    def late_move(gradient, **options):
        late = weights()
        optimizer = po.A2Grad([late], **options)
        optimizer.step()
        step(optimizer, gradient)
        return late.item() - 1

    assert late_move(1.0, maximize=True) == approx(0.06)
    assert late_move(-1.0) == approx(0.15)


def test_rex_starts_at_minimum():
    optimizer = torch.optim.SGD([weights()], lr=0.5)
    scheduler = po.REXScheduler(optimizer, total_steps=100, max_lr=0.5)
    assert optimizer.param_groups[0]["lr"] == 0
    assert scheduler.get_lr() == 0.5


def with_added_group(optimizer, **options):
    optimizer.add_param_group({"params": [weights(1, 1)], **options})
    return optimizer


def test_adabound_added_group():
    with pytest.raises(IndexError):
        step(with_added_group(po.AdaBound([weights()])))
    step(with_added_group(po.AdaMod([weights()])))


def test_muon_added_group():
    def make(count):
        return po.NorMuon([{"params": [weights(1, 1)], "use_muon": True} for _ in range(count)])

    with pytest.raises(KeyError):
        step(with_added_group(make(1), use_muon=True))
    step(make(2))


def test_sam_added_group():
    optimizer = with_added_group(po.LookSAM([weights()], torch.optim.AdamW))
    with pytest.raises(KeyError, match="betas"):
        optimizer.step(lambda: None)
    po.LookSAM([{"params": [weights()]}, {"params": [weights()]}], torch.optim.AdamW).step(dict)


def test_trac_added_group():
    optimizer = po.TRAC(torch.optim.AdamW([weights(dtype=torch.float32)]))
    step(optimizer)
    optimizer.add_param_group({"params": [weights(dtype=torch.float32)]})
    with pytest.raises(KeyError, match="tensor"):
        step(optimizer)


def test_channels_last_view():
    kernel = torch.ones(2, 2, 2, 2).to(memory_format=torch.channels_last).requires_grad_()
    with pytest.raises(RuntimeError, match="view size"):
        step(po.AdamP([kernel]))
    step(po.AdamP([weights(2, 2, 2, 2)]))


def test_spam_late_gradient():
    with pytest.raises(KeyError, match="exp_avg"):
        po.SPAM([weights(1, 1)], update_proj_gap=2).step()
    step(po.SPAM([weights(1, 1)], update_proj_gap=2))


def test_fadam_float64():
    with pytest.raises(RuntimeError, match="expected dtype"):
        step(po.FAdam([weights()]))
    step(po.FAdam([weights(dtype=torch.float32)]))


def test_trac_bfloat16():
    with pytest.raises(RuntimeError, match="same dtype"):
        step(po.TRAC(torch.optim.AdamW([weights(dtype=torch.bfloat16)])))
    step(torch.optim.AdamW([weights(dtype=torch.bfloat16)]))


def test_empty_parameter():
    with pytest.raises(IndexError, match="non-zero size"):
        step(po.SM3([weights(0, 1)]))
    step(torch.optim.Adagrad([weights(0, 1)]))


def test_adabound_resume_after_warmup():
    def last_move(resumes):
        parameter = weights()
        optimizer = po.AdaBound([{"params": [parameter], "lr": 0.0}])
        for number, rate in enumerate([0.0, 0.5, 1e-5]):
            if resumes and number == 2:
                state = optimizer.state_dict()
                optimizer = po.AdaBound([{"params": [parameter], "lr": 0.0}])
                optimizer.load_state_dict(state)
            optimizer.param_groups[0]["lr"] = rate
            before = parameter.item()
            step(optimizer)
        return before - parameter.item()

    assert last_move(resumes=False) == approx(1e-5, rel=0.01)
    assert last_move(resumes=True) > 2e-5
