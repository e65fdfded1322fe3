"""The optimizers and schedulers of pytorch-optimizer."""

from functools import cache, partial, wraps

import optimizer_laws as laws
import pytest
import torch

import shapefuzz as sf

# Left out: those that take a model, a process group, pairs of LoRA matrices or a Hessian.
OPTIMIZERS = """
    A2Grad AccSGD AdaBelief AdaBound AdaDelta AdaFactor AdaGC AdaGO Adai Adalite AdaMax AdamC AdamG
    AdaMod AdamP AdamS AdaMuon AdamWSN Adan AdaNorm AdaPNM AdaShift AdaSmooth AdaTAM AdEMAMix ADOPT
    AggMo Aida Alice Amos Ano APOLLO ApolloDQN ASGD AvaGrad BCOS CAME Conda DAdaptAdaGrad DAdaptAdam
    DAdaptAdan DAdaptLion DAdaptSGD DASH DiffGrad DualAdam EmoFact EmoLynx EmoNavi EXAdam FAdam Fira
    FlashAdamW FOCUS Fromage FTRL GaLore Grams Gravity GrokFastAdamW Kate KLShampoo KLSOAP Kron Lamb
    LaProp LARS Lion MADGRAD MARS MSVAG Muon Nero NorMuon NovoGrad PAdam PID PNM Prodigy QHAdam QHM
    RACS RAdam Ranger Ranger21 ROSE SaRA ScalableShampoo ScheduleFreeAdamW ScheduleFreeRAdam
    ScheduleFreeSGD SCION SGDP SGDSaI SGDW Shampoo SignSGD SimplifiedAdEMAMix SM3 SOAP SPAM SPlus
    SRMM StableAdamW StableSPAM SWATS TAM Tiger VSGD Yogi
"""
#: One of each family gets the contract too, which costs most.
FAMILIES = """
    AdaBound AdaFactor AdEMAMix CAME Fromage Muon Prodigy Ranger ScheduleFreeAdamW SM3 SOAP
    StableAdamW
"""
SCALE_FREE = """
    AdaBelief AdaFactor AdaGO AdaMax AdamC AdamP AdaMuon Adan AdaNorm AdaPNM AdEMAMix ADOPT CAME
    DAdaptAdam DAdaptAdan DAdaptLion Grams LaProp Lion Muon NorMuon NovoGrad Prodigy QHAdam Tiger
"""
#: By their papers, these have no rate, or move by a floor, noise or a constraint besides.
WITHOUT_RATE = ["A2Grad", "AdaFactor", "AdaGO", "Gravity", "Nero"]
MUONS = ["AdaGO", "AdaMuon", "Muon", "NorMuon"]
#: SaRA trains only the weights below its threshold.
REQUIRED = {"Ranger21": {"num_iterations": 10}, "SaRA": {"threshold": 100.0, "lr": 0.001}}
VALUES = {
    "weight_decay": [0.1],
    "momentum": [0.0, 0.5],
    "variant": ["inc", "exp"],
    "mars_type": ["lion", "shampoo"],
    "mode": ["g", "m"],
    "rebound": ["belief"],
    "lr_power": [-1.0],
    "keep_num": [2],
    "p_bound": [1.0],
    "wd_schedule": [0.01],  # "`True` reads `max_lr` or `initial_lr` from the group."
    "precondition_frequency": [2],
    "preconditioning_compute_steps": [2],
    "update_proj_gap": [2],
    "projection_type": ["reverse_std", "left", "right", "full"],
}


def library():
    return pytest.importorskip("pytorch_optimizer")


def with_muon_groups(kind):
    """Each group must say whether it is for Muon, which takes matrices and kernels."""

    class Flagged(kind):
        @wraps(kind.__init__)
        def __init__(self, groups, **options):
            super().__init__([{"use_muon": True, **group} for group in groups], **options)

        def add_param_group(self, group):
            super().add_param_group({"use_muon": True, **group})

    return Flagged


def needing_a_gradient(kind):
    """It refuses a step with no gradient at all, with an error made for the purpose."""

    class Discarding(kind):
        def step(self):
            sf.assume(any(p.grad is not None for g in self.param_groups for p in g["params"]))
            super().step()

    return Discarding


@cache
def kinds():
    found = {}
    for name in OPTIMIZERS.split():
        kind = getattr(library(), name)
        if name in MUONS:
            kind = with_muon_groups(kind)
        if name in ("Adai", "AdamS", "Ranger21"):
            kind = needing_a_gradient(kind)
        make = partial(kind, **REQUIRED.get(name, {}))
        values = {key: one for key, one in VALUES.items() if key in laws.Kind(make).defaults}
        found[name] = laws.Kind(make, values, (2 if name in MUONS else 0, 4))
    return found


def check_contract(make, descends=True, **keywords):
    contract = sf.optimizer(
        make, algorithm="other", empty_parameters=False, max_size=12, max_rank=4, **keywords
    )
    sf.check(contract.only("sound_steps", "layout_independent", "resumes"), cases=20)
    if descends:
        sf.check(contract.only("descends"), cases=2)


@pytest.mark.parametrize("name", FAMILIES.split())
def test_optimizer(name):
    check_contract(kinds()[name].make, min_rank=kinds()[name].ranks[0])


@pytest.mark.parametrize("name", ["Lookahead", "OrthoGrad", "ScheduleFreeWrapper", "TRAC"])
def test_wrapper(name):
    kind = getattr(library(), name)
    # By design OrthoGrad drops the part of the gradient that lies along the weights.
    check_contract(lambda groups: kind(torch.optim.AdamW(groups)), descends=name != "OrthoGrad")


@pytest.mark.parametrize("name", ["BSAM", "LookSAM", "SAM"])
def test_sharpness_aware(name):
    options = {"num_data": 1000} if name == "BSAM" else {"base_optimizer": torch.optim.AdamW}
    check_contract(partial(getattr(library(), name), **options), closure=True)


def test_empty_parameter():
    laws.check_empty_parameter(kinds())


def test_options():
    laws.check(laws.steps, kinds())


def test_foreach():
    laws.check(laws.foreach, kinds(), taking="foreach", cases_each=10)


def test_maximize():
    laws.check(laws.maximize, kinds(), taking="maximize", cases_each=6)


def test_resumes():
    laws.check(laws.resumes, kinds(), cases_each=5)


def test_rate():
    rated = {name: one for name, one in kinds().items() if name not in WITHOUT_RATE}
    laws.check(laws.rate, rated, cases_each=10)


@pytest.mark.parametrize("option", ["weight_decay", "extra_l2"])
def test_decay(option):
    law = partial(laws.decay, option=option)
    # D-Adaptation finds its rate from the run, so two of its runs cannot be compared.
    steady = {name: one for name, one in kinds().items() if not name.startswith("DAdapt")}
    laws.check(law, steady, taking=option, min_rank=2, min_size=2, cases_each=10)


def test_amsgrad():
    law = partial(laws.amsgrad, option="ams_bound")
    laws.check(law, kinds(), taking="ams_bound", min_rank=1, cases_each=5)


def test_scale():
    scale_free = {name: kinds()[name] for name in SCALE_FREE.split()}
    laws.check(laws.scale, scale_free, most_options=0, cases_each=5)


def rex(step, _base_rate):
    return 0.5 * (1 - step / 100) / (1 - step / 200)


#: The options, and the formula.
SCHEDULERS = {
    "CosineAnnealingWarmupRestarts": ({"first_cycle_steps": 30, "warmup_steps": 5}, None),
    "REXScheduler": ({"total_steps": 100, "max_lr": 0.5}, rex),
    "get_chebyshev_schedule": ({"num_epochs": 100}, None),
    "get_wsd_schedule": (
        {"num_warmup_steps": 5, "num_stable_steps": 9, "num_decay_steps": 9},
        None,
    ),
}


@pytest.mark.parametrize("name", SCHEDULERS)
def test_scheduler(name):
    options, formula = SCHEDULERS[name]
    sf.check(sf.scheduler(partial(getattr(library(), name), **options), ref=formula), cases=6)
