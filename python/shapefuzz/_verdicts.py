"""What the body of a property can call."""

from __future__ import annotations

import operator
from typing import Any, NoReturn

import torch

from _shapefuzz_simt import autotuning
from shapefuzz import _core
from shapefuzz._tensors import device_type


def assume(condition: object) -> None:
    """Discards the case unless `condition` is true. Works in a generator and in a check."""
    if not condition:
        _core.discard()


def fail(label: str, message: str) -> NoReturn:
    """Fails the case as a wrong result. The label names the check, and holds no size."""
    _core.fail(label, message)


def _is_boolean(value: object) -> bool:
    """NumPy's too."""
    return isinstance(value, bool) or str(getattr(value, "dtype", "")) in ("torch.bool", "bool")


def expect_not_false(result: object) -> None:
    """For a function that nothing else checks, so that a predicate can fail."""
    if result is None or (isinstance(result, torch.Tensor) and result.dtype != torch.bool):
        return
    parts = list(result.values()) if isinstance(result, dict) else result
    # A verdict may come with a message.
    verdicts: list[Any] = [
        part
        for part in (parts if isinstance(parts, list | tuple) else [parts])
        if part is not None and not isinstance(part, str)
    ]
    if not all(map(_is_boolean, verdicts)):
        return
    for verdict in verdicts:
        if getattr(verdict, "ndim", 0) == 0:
            if not verdict:
                _core.fail("holds", "returned False")
        elif not verdict.all():
            _core.refuse_property(
                "it returns a mask that nothing checks. Return mask.all() if it is a verdict, or "
                "add ref= or a check"
            )


def device() -> torch.device:
    """Where the tensors of the running case live."""
    return torch.device(device_type())


def use_config(position: int) -> None:
    """Under simt, runs the case only with that configuration of each autotuned kernel.

    A position past a kernel's last wraps around. On a GPU the autotuner chooses as usual.
    """
    position = operator.index(position)
    if autotuning.rounds is not None:
        autotuning.rounds.asked = position
