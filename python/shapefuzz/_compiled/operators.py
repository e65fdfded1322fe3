"""`torch.library.opcheck` on each of a signature's inputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch._library.custom_ops import CustomOpDef
from torch.testing._internal.optests.generate_tests import ALL_TEST_UTILS, DEFAULT_TEST_UTILS

from shapefuzz import _core
from shapefuzz._contract import name_of
from shapefuzz._executor import Function
from shapefuzz._tensors import tensors_among
from shapefuzz._worker import untimed


def _has_nan(operator: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """In a result or a gradient. It raises what the operator does."""
    copies = torch.utils._pytree.tree_map_only(
        torch.Tensor,
        lambda one: one.detach().clone().requires_grad_(one.requires_grad),
        (args, kwargs),
    )
    found = list(tensors_among([operator(*copies[0], **copies[1])]))
    leaves = [one for one in tensors_among(copies) if one.requires_grad]
    roots = [one.sum().abs() for one in found if one.requires_grad]
    if leaves and roots:
        found += tensors_among(torch.autograd.grad(roots, leaves, allow_unused=True))
    return any(bool(one.isnan().any()) for one in found)


def checking(operator: Function, keywords: Mapping[str, Any]) -> Function:
    """A function that fails the case where `opcheck` does."""
    if not isinstance(operator, CustomOpDef | torch._ops.OpOverload | torch._ops.OpOverloadPacket):
        raise TypeError(
            f"opcheck needs an operator, such as torch.ops.mine.op; {name_of(operator)} is none"
        )
    if isinstance(operator, torch._ops.OpOverloadPacket) and len(operator.overloads()) > 1:
        raise TypeError(f"opcheck needs one overload of {operator}: {operator.overloads()}")
    asked = keywords.get("test_utils", DEFAULT_TEST_UTILS)
    if isinstance(asked, str):
        asked = list(ALL_TEST_UTILS) if asked == "ALL" else [asked]

    def check(*args: Any, **kwargs: Any) -> None:
        tests = list(asked)
        # They compare values, and take two NaNs for a difference.
        if _has_nan(operator, args, kwargs):
            tests = [one for one in tests if "aot_dispatch" not in one]
            if len(tests) < len(asked):
                _core.note_unchecked("opcheck's comparison of values", "the operator gave a NaN")
        for test in tests:
            given = {**keywords, "test_utils": test, "raise_exception": False}
            with untimed():
                outcomes = torch.library.opcheck(operator, args, kwargs, **given)
            for name, outcome in outcomes.items():
                if outcome != "SUCCESS":
                    _core.fail(
                        f"opcheck: {name}", str(outcome).strip().partition("\n\n\n")[0][:600]
                    )

    return check
