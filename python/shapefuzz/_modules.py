"""An nn.Module as the function under test."""

from __future__ import annotations

import copy
import re
import warnings
from collections.abc import Callable

import torch

from shapefuzz._outputs import tensors_in

_DEPEND_ON_TRAINING = (torch.nn.modules.batchnorm._BatchNorm, torch.nn.modules.dropout._DropoutNd)


def warn_if_training(module: torch.nn.Module, checks: list[str]) -> None:
    layers = [
        one for one in module.modules() if one.training and isinstance(one, _DEPEND_ON_TRAINING)
    ]
    if layers and {"batch_independent", "repeatable", "layout_independent"} & set(checks):
        warnings.warn(
            f"its {type(layers[0]).__name__} is in training mode; is .eval() missing?", stacklevel=5
        )


def following_its_inputs(module: torch.nn.Module, signature: str) -> Callable[..., object]:
    """Where a check passes float64 or changes the device, a copy of the module goes along."""
    asks_for_float64 = re.search(r"\b(f64|float64|double)\b", signature, re.IGNORECASE) is not None
    copies: dict[tuple[str, bool], torch.nn.Module] = {}

    def call(*arguments: object) -> object:
        tensors = tensors_in([one for one in arguments if isinstance(one, torch.Tensor | list)])
        device = tensors[0].device.type if tensors else "cpu"
        is_double = not asks_for_float64 and any(one.dtype == torch.float64 for one in tensors)
        if not is_double and all(one.device.type == device for one in module.parameters()):
            return module(*arguments)
        if (device, is_double) not in copies:
            moved = copy.deepcopy(module).to(device)
            copies[device, is_double] = moved.double() if is_double else moved
        return copies[device, is_double](*arguments)

    return call
