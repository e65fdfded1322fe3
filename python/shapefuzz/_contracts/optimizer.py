from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Literal

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of
from shapefuzz._contracts.training_run import Backward, Execution, Make, plain_backward
from shapefuzz._tensors import DTypes, dtype_names

_Event = Literal["late_groups", "changed_options", "resume"]
_ALGORITHMS = {
    torch.optim.SGD: "sgd",
    torch.optim.Adam: "adam",
    torch.optim.AdamW: "adamw",
    torch.optim.RMSprop: "rmsprop",
    torch.optim.Adagrad: "adagrad",
}


def _probe(make: Make) -> torch.optim.Optimizer:
    made: object = make([{"params": [torch.zeros(2, 2, requires_grad=True)]}])
    if not isinstance(made, torch.optim.Optimizer):
        raise TypeError(f"{name_of(make)} must return an optimizer; got a {type(made).__name__}")
    return made


def _algorithm_of(made: torch.optim.Optimizer) -> str:
    """That of the nearest class that it derives from."""
    found = next((_ALGORITHMS[base] for base in type(made).__mro__ if base in _ALGORITHMS), "other")
    return "adamw" if found == "adam" and made.defaults.get("decoupled_weight_decay") else found


def _defaults_of(made: torch.optim.Optimizer) -> dict[str, float]:
    defaults = dict(made.defaults)
    if len(defaults.get("betas", ())) == 2:
        defaults["beta1"], defaults["beta2"] = defaults["betas"]
    return {
        name: float(value)
        for name, value in defaults.items()
        if isinstance(value, int | float | torch.Tensor)
    }


def optimizer(
    make: Make,
    *,
    ref: Make | None = None,
    algorithm: Literal["sgd", "adam", "adamw", "rmsprop", "adagrad"] | None = None,
    dtypes: DTypes | None = None,
    layouts: bool = True,
    groups: bool = True,
    events: _Event | Iterable[_Event] = ("late_groups", "changed_options", "resume"),
    backward: Backward = plain_backward,
) -> Contract:
    """For `make(parameter_groups)` that returns a torch.optim.Optimizer: docs/optimizer.md.

    It must step as `ref` does, or without one as its `algorithm` says, which is known for classes
    that derive from torch's. Groups set options of their own over those that `make` gives.
    `backward(parameters, compute_loss)` stands for the rest of a training loop.
    """
    name = name_of(make)
    made = _probe(make)
    rule = algorithm or _algorithm_of(made if ref is None else _probe(ref))
    if rule == "other" and ref is None:
        raise TypeError(
            f"{type(made).__name__} has no reference here; pass ref=, or algorithm= if it follows "
            f"one of {', '.join(_ALGORITHMS.values())}"
        )
    if dtypes is None:
        # Without a rule to go by, nothing says where f16 may rightly underflow to 0 / 0.
        dtypes = ("f32", "f64", "bf16") if rule == "other" else ("f32", "f64", "f16", "bf16")
    options = {
        "algorithm": rule,
        "defaults": _defaults_of(made),
        "dtypes": dtype_names(dtypes),
        "layouts": layouts,
        "groups": groups,
        "events": [events] if isinstance(events, str) else list(events),
    }
    start = functools.partial(Execution, make, backward, made.defaults.get("betas"))
    start_ref = None
    if ref is not None:
        start_ref = functools.partial(
            Execution, ref, plain_backward, _probe(ref).defaults.get("betas")
        )
    return Contract("optimizer", name, lambda: _core.optimizer(start, start_ref, options))
