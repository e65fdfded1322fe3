"""The optimizers of timm and pytorch-optimizer, each as it is made with no options."""

import pytorch_optimizer
import timm.optim
import torch
from subject import Fault, Subject, raises

import shapefuzz as sf

TIMM = """
    AdaBelief Adafactor AdafactorBigVision AdamP Adan Adopt Lamb LaProp Lars Lion MADGRAD
    Mars Muon NAdamW NvNovoGrad
"""
OTHERS = """
    AdaBound AdEMAMix AdaMod CAME DiffGrad Fromage Prodigy QHAdam Ranger ScheduleFreeAdamW
    SM3 SOAP StableAdamW Tiger Yogi
"""


def stepped(kind, *values, late=()):
    """After one step with gradients of 1. The `late` values come in a group that is added."""
    parameters = [value.clone().requires_grad_() for value in (*values, *late)]
    optimizer = kind(parameters[: len(values)])
    if late:
        optimizer.add_param_group({"params": parameters[len(values) :]})
    sum(parameter.sum() for parameter in parameters).backward()
    optimizer.step()
    return parameters


def raises_for(what, text, kind, *values, late=()):
    return Fault(
        f"raises for {what}", text, lambda: raises(lambda: stepped(kind, *values, late=late), text)
    )


ZERO = torch.zeros(1)
FAULTS = {
    "AdamP": [
        raises_for(
            "a parameter of [0,1]",
            "cannot reshape tensor of 0",
            timm.optim.AdamP,
            torch.zeros(0, 1),
        ),
        raises_for("a parameter of [1,0]", "division by zero", timm.optim.AdamP, torch.zeros(1, 0)),
    ],
    "Lamb": [
        raises_for(
            "an f32 scalar beside an f64 parameter",
            "for `end` but got dtype",
            timm.optim.Lamb,
            ZERO[0],
            ZERO.double(),
        )
    ],
    "AdaBound": [
        raises_for(
            "a group that is added",
            "list index out of range",
            pytorch_optimizer.AdaBound,
            ZERO,
            late=[ZERO],
        )
    ],
    "Ranger": [
        Fault(
            "its first steps go up the gradient",
            "descends descent: .* climbs",
            lambda: stepped(pytorch_optimizer.Ranger, ZERO)[0] > 0,
        )
    ],
    "SM3": [
        raises_for(
            "a parameter of [0,1]",
            "to have non-zero size",
            pytorch_optimizer.SM3,
            torch.zeros(0, 1),
        )
    ],
}

SUBJECTS = [
    Subject(library, name, sf.optimizer(getattr(module, name)), FAULTS.get(name, []))
    for library, module, names in (
        ("timm", timm.optim, TIMM),
        ("pytorch-optimizer", pytorch_optimizer, OTHERS),
    )
    for name in names.split()
]
