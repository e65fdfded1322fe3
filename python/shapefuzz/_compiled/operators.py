"""`torch.library.opcheck` on each of a signature's inputs."""

from __future__ import annotations

import contextlib
import copy
import ctypes
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
import torch.utils.deterministic
from torch._library.custom_ops import CustomOpDef
from torch.testing._internal.optests.generate_tests import ALL_TEST_UTILS, DEFAULT_TEST_UTILS

from shapefuzz import _core, _guards
from shapefuzz._contract import name_of
from shapefuzz._executor import Function
from shapefuzz._tensors import plain, tensors_among
from shapefuzz._worker import untimed

#: Tensors, by what a finding calls them.
Results = dict[str, torch.Tensor]
#: From glibc's malloc.h.
_M_PERTURB = -6


def _results(operator: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Results:
    """Outputs, arguments and gradients, from copies. It raises what the operator does."""
    copies = torch.utils._pytree.tree_map_only(
        torch.Tensor,
        lambda one: copy.deepcopy(one.detach()).requires_grad_(one.requires_grad),
        (args, kwargs),
    )
    outputs = list(tensors_among([operator(*copies[0], **copies[1])]))
    results = {f"output {index}": one for index, one in enumerate(outputs)}
    leaves = {f"tensor argument {index}": one for index, one in enumerate(tensors_among(copies))}
    results |= leaves
    leaves = {f"the gradient of {name}": one for name, one in leaves.items() if one.requires_grad}
    roots = [one.sum().real for one in outputs if one.requires_grad]
    if leaves and roots:
        gradients = torch.autograd.grad(roots, list(leaves.values()), allow_unused=True)
        results |= {
            name: one for name, one in zip(leaves, gradients, strict=True) if one is not None
        }
    return results


@contextlib.contextmanager
def _new_memory(has_nans: bool) -> Iterator[None]:
    """glibc fills it with one of two bytes. It skips some small blocks, so torch adds NaNs."""
    mallopt = ctypes.CDLL(None).mallopt
    settings: Any = torch.utils.deterministic
    with contextlib.ExitStack() as undo:
        devices = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
        undo.enter_context(torch.random.fork_rng(devices))
        undo.callback(
            torch.use_deterministic_algorithms,
            torch.are_deterministic_algorithms_enabled(),
            warn_only=torch.is_deterministic_algorithms_warn_only_enabled(),
        )
        fill = "fill_uninitialized_memory"
        undo.callback(setattr, settings, fill, getattr(settings, fill))
        undo.callback(mallopt, _M_PERTURB, 0)
        torch.use_deterministic_algorithms(True, warn_only=True)
        setattr(settings, fill, has_nans)
        mallopt(_M_PERTURB, 0xBE if has_nans else 0xC0)
        yield


def _difference(first: Results, second: Results) -> str | None:
    for name in filter(second.__contains__, first):
        one, other = plain(first[name]), plain(second[name])
        if one.shape != other.shape:
            return f"the shape of {name}"
        places = ((one != other) & ~(one.isnan() & other.isnan())).nonzero()
        if len(places):
            return f"{name}, at {places[0].tolist()}," if one.ndim else name
    return None


def _in_filled_memory(call: Callable[[], Results]) -> Results:
    """Fails if they depend on the fill. opcheck would then fail only now and then."""

    def call_with(has_nans: bool) -> Results:
        with _new_memory(has_nans):
            return call()

    results, poisoned = call_with(False), call_with(True)
    place = _difference(results, poisoned)
    # The operator may also have random numbers of its own, or tune itself in its first call.
    if (
        place
        and not _difference(call_with(True), poisoned)
        and _difference(call_with(False), poisoned)
    ):
        _core.fail(
            "opcheck: uninitialised memory",
            f"{place} comes from memory that nothing wrote, such as that of torch.empty",
        )
    return results


def _has_nan(results: Results) -> bool:
    made = (one for name, one in results.items() if not name.startswith("tensor argument"))
    return any(bool(plain(one).isnan().any()) for one in made)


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
    without_values = [one for one in asked if "aot_dispatch" not in one]

    def check(*args: Any, **kwargs: Any) -> None:
        if _guards.request:
            operator(*args, **kwargs)
            return
        tests = asked
        call = functools.partial(_results, operator, args, kwargs)
        if len(without_values) == len(asked):
            # What the operator itself raises is no finding of opcheck's.
            call()
        elif _has_nan(_in_filled_memory(call)):
            # The others take two NaNs for a difference.
            tests = without_values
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
