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


def expect_not_false(result: object) -> None:
    """For a function that nothing else checks, so that a predicate can fail."""
    if isinstance(result, torch.Tensor):
        is_verdict = result.dtype == torch.bool and result.dim() == 0
    else:
        # NumPy's too.
        is_verdict = type(result).__name__ in ("bool", "bool_")
    if is_verdict and not result:
        _core.fail("holds", "returned False")


def device() -> torch.device:
    """Where the tensors of the running case live."""
    return torch.device(_core.device_name())
