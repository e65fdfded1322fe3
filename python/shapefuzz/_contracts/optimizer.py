from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Literal

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, parameters_by_name
from shapefuzz._contracts.descent import descent
from shapefuzz._contracts.laws import listed, with_laws
from shapefuzz._contracts.training_run import (
    Backward,
    Execution,
    Loop,
    Make,
    needs_closure,
    plain_backward,
)
from shapefuzz._tensors import DTypes, dtype_names

_Event = Literal["late_groups", "schedules", "changed_options", "resume"]
_ALGORITHMS = {
    torch.optim.SGD: "sgd",
    torch.optim.Adam: "adam",
    torch.optim.AdamW: "adamw",
    torch.optim.RMSprop: "rmsprop",
    torch.optim.Adagrad: "adagrad",
}


def _probe(make: Make, rank: int) -> torch.optim.Optimizer:
    made: object = make([{"params": [torch.zeros((2,) * rank, requires_grad=True)]}])
    if not isinstance(made, torch.optim.Optimizer):
        raise TypeError(f"{name_of(make)} must return an optimizer; got a {type(made).__name__}")
    return made


def _algorithm_of(made: torch.optim.Optimizer) -> str:
    """That of the nearest class that it derives from."""
    found = next((_ALGORITHMS[base] for base in type(made).__mro__ if base in _ALGORITHMS), "other")
    return "adamw" if found == "adam" and made.defaults.get("decoupled_weight_decay") else found


def _defaults_of(made: torch.optim.Optimizer) -> dict[str, float]:
    defaults = dict(made.defaults)
    if len(defaults.get("betas") or ()) == 2:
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
    algorithm: Literal["sgd", "adam", "adamw", "rmsprop", "adagrad", "other"] | None = None,
    dtypes: DTypes | None = None,
    min_rank: int = 0,
    max_rank: int = 5,
    max_size: int | None = None,
    empty_parameters: bool = True,
    layouts: bool = True,
    state_layouts: bool = False,
    groups: bool = True,
    fixed_options: str | Iterable[str] = (),
    events: _Event | Iterable[_Event] = ("late_groups", "changed_options", "resume"),
    refuses: str | Iterable[str] = ("repeated_parameter", "non_leaf"),
    backward: Backward = plain_backward,
    closure: bool = False,
) -> Contract:
    """For `make(parameter_groups)` that returns a torch.optim.Optimizer: docs/optimizer.md.

    It must step as `ref` does, or without one as its `algorithm` says, which is known for classes
    that derive from torch's. Any other is held to the laws of all optimizers. Groups set options of
    their own over those that `make` gives, except the `fixed_options`.
    `backward(parameters, compute_loss)` stands for the rest of a training loop. With `closure`,
    `step` is given a function that computes the gradients again.
    """
    name = name_of(make)
    if not 0 <= min_rank <= max_rank:
        raise ValueError(f"optimizer: no rank lies in min_rank={min_rank} to max_rank={max_rank}")
    rank = min(max(2, min_rank), max_rank)
    made = _probe(make, rank)
    rival = made if ref is None else _probe(ref, rank)
    rule = algorithm or _algorithm_of(rival)
    if dtypes is None:
        # Without a rule to go by, nothing says where f16 may rightly underflow to 0 / 0.
        dtypes = ("f32", "f64", "bf16") if rule == "other" else ("f32", "f64", "f16", "bf16")
    has_only_laws = rule == "other" and ref is None
    if max_size is None:
        # Factoring a preconditioner for a longer axis would look like a hang.
        max_size = 300 if has_only_laws else 1 << 24
    if max_size < 1:
        raise ValueError(f"optimizer: max_size must be 1 or more; got {max_size}")
    flaws = listed(refuses)
    if "gradient_shape" in flaws:
        raise ValueError("refuses: torch itself refuses a gradient_shape, before any optimizer can")
    if "bad_option" in flaws and "lr" not in parameters_by_name(make):
        raise TypeError(f"to refuse a bad_option, {name} must take its options, such as lr=")
    options = {
        "algorithm": rule,
        "defaults": _defaults_of(made),
        "dtypes": dtype_names(dtypes),
        "min_rank": min_rank,
        "max_rank": max_rank,
        "max_size": max_size,
        "empty_parameters": empty_parameters,
        "layouts": layouts,
        "state_layouts": state_layouts,
        "groups": groups,
        "fixed_options": listed(fixed_options),
        "events": listed(events),
        "refuses": flaws,
    }
    loop = Loop(
        make, backward, made.defaults.get("betas"), closure or needs_closure(made), has_only_laws
    )
    start = functools.partial(Execution, loop)
    start_ref = None
    if ref is not None:
        betas = rival.defaults.get("betas")
        rival_loop = Loop(
            ref, plain_backward, betas, closure or needs_closure(rival), False, "want"
        )
        start_ref = functools.partial(Execution, rival_loop)
    laws = [descent(loop, dtype_names(dtypes), min_rank, max_rank)] if has_only_laws else []
    return with_laws("optimizer", name, laws, lambda: _core.optimizer(start, start_ref, options))
