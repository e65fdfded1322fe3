"""The schedulers of transformers, timm and pytorch-optimizer."""

from functools import partial

import pytorch_optimizer
import timm.scheduler
import torch
import transformers
from subject import Fault, Subject

import shapefuzz as sf

cosine = partial(
    transformers.get_cosine_schedule_with_warmup, num_warmup_steps=10, num_training_steps=100
)
timm_cosine = partial(timm.scheduler.CosineLRScheduler, t_initial=40, warmup_t=5, cycle_limit=2)
timm_plateau = partial(timm.scheduler.PlateauLRScheduler, patience_t=1)
restarts = partial(
    pytorch_optimizer.CosineAnnealingWarmupRestarts, first_cycle_steps=30, warmup_steps=5
)


def forgets_its_patience():
    def made():
        return timm_plateau(torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=0.5))

    unbroken, resumed = made(), made()
    for epoch in (1, 2):
        unbroken.step(epoch, 0.0)
    resumed.load_state_dict(unbroken.state_dict())
    for scheduler in (unbroken, resumed):
        scheduler.step(3, 0.0)
    return resumed.optimizer.param_groups[0]["lr"] != unbroken.optimizer.param_groups[0]["lr"]


SUBJECTS = [
    Subject("transformers", "get_cosine_schedule_with_warmup", sf.scheduler(cosine)),
    Subject("timm", "CosineLRScheduler", sf.scheduler(timm_cosine)),
    Subject(
        "timm",
        "PlateauLRScheduler",
        sf.scheduler(timm_plateau),
        [
            Fault(
                "a checkpoint lacks the count of bad epochs", "resumes resume", forgets_its_patience
            )
        ],
    ),
    Subject("pytorch-optimizer", "CosineAnnealingWarmupRestarts", sf.scheduler(restarts)),
]
