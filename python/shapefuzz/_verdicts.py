"""What the body of a property can call."""

from __future__ import annotations

from typing import NoReturn

import torch

from shapefuzz import _core


def assume(condition: object) -> None:
    """Discards the case unless `condition` is true. Works in a generator and in a check."""
    if not condition:
        _core.discard()


def fail(label: str, message: str) -> NoReturn:
    """Fails the case as a wrong result. The label names the check, and holds no size."""
    _core.fail(label, message)


def device() -> torch.device:
    """Where the tensors of the running case live."""
    return torch.device(_core.device_name())
