"""The optimizers of timm and pytorch-optimizer, each as it is made with no options."""

import pytorch_optimizer
import timm.optim
from subject import Subject

import shapefuzz as sf

TIMM = "AdaBelief Adafactor AdafactorBigVision AdamP Adan Adopt Lamb LaProp Lars Lion MADGRAD Mars Muon NAdamW NvNovoGrad"
OTHERS = "AdaBound AdEMAMix AdaMod CAME DiffGrad Fromage Prodigy QHAdam Ranger ScheduleFreeAdamW SM3 SOAP StableAdamW Tiger Yogi"

SUBJECTS = [
    Subject(library, name, sf.optimizer(getattr(module, name)))
    for library, module, names in (("timm", timm.optim, TIMM), ("pytorch-optimizer", pytorch_optimizer, OTHERS))
    for name in names.split()
]
