"""Checks that need no reference, for `props=`. docs/checks.md says what each one accepts."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import torch

from shapefuzz import _core

Tolerance = tuple[float, float] | None
NO_INDEX_OVERFLOW = "no_index_overflow"
COMPILED, EXPORTED, OPCHECK = OF_COMPILED_CODE = "matches_compiled", "matches_exported", "opcheck"
#: They have cases of their own, and so are properties beside that of the other checks.
WITH_OWN_CASES = (NO_INDEX_OVERFLOW, *OF_COMPILED_CODE)


@dataclass(frozen=True)
class Check:
    """A check and its arguments, for `props=`.

    The functions below make one, and any check can also be asked for by name: `Check("finite")`.
    """

    name: str
    #: For a check that takes one, such as the dim of `batch_independent`.
    text: str = ""
    _: KW_ONLY
    rtol: float | None = None
    atol: float | None = None
    #: For torch, in a check of compiled code.
    keywords: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        # A mistake in the arguments shows where it was made.
        if self.name not in WITH_OWN_CASES:
            self._build()

    def _build(self) -> _core.Check:
        return _core.Check(self.name, self.text, tolerance_of(self.rtol, self.atol), None)


def compiles(checks: list[Check]) -> bool:
    return any(check.name in OF_COMPILED_CODE for check in checks)


def tolerance_of(rtol: float | None, atol: float | None) -> Tolerance:
    if rtol is None and atol is None:
        return None
    if not ((rtol or 0) >= 0 and (atol or 0) >= 0):
        raise ValueError(f"rtol and atol must be 0 or more; got rtol={rtol}, atol={atol}")
    # To the engine, a relative tolerance with an absolute one of 0 stands alone.
    return rtol or 0.0, sys.float_info.min if atol == 0 and rtol else atol or 0.0


def _name(check: str, name: object, example: str) -> str:
    if not isinstance(name, str):
        raise TypeError(
            f'{check} takes a name from the signature, such as "{example}"; got {name!r}'
        )
    return name


def batch_independent(dim: str, *, rtol: float | None = None, atol: float | None = None) -> Check:
    """A sample gives the same result alone as in a batch. `dim` names the batch's size."""
    return Check("batch_independent", _name("batch_independent", dim, "B"), rtol=rtol, atol=atol)


def padding_independent(
    mask: str, *, rtol: float | None = None, atol: float | None = None
) -> Check:
    """What lies under the padding, and how much there is, changes no result at a real place.

    `mask` names a mask or lengths of the signature.
    """
    return Check(
        "padding_independent", _name("padding_independent", mask, "m"), rtol=rtol, atol=atol
    )


def equivariant(dim: str, *, rtol: float | None = None, atol: float | None = None) -> Check:
    """Permuting the arguments along `dim` permutes the outputs that have it, and no others."""
    return Check("equivariant", _name("equivariant", dim, "B"), rtol=rtol, atol=atol)


def layout_independent(*, rtol: float | None = None, atol: float | None = None) -> Check:
    """Permuted, sliced and offset arguments give what their contiguous copies give."""
    return Check("layout_independent", rtol=rtol, atol=atol)


def device_independent(*, rtol: float | None = None, atol: float | None = None) -> Check:
    """With `device="cuda"` or `"simt"`, the GPU gives what the CPU gives."""
    return Check("device_independent", rtol=rtol, atol=atol)


def close_to_float64(
    values: Literal["", "ordinary"] = "", *, rtol: float | None = None, atol: float | None = None
) -> Check:
    """The result is close to that for the same arguments in float64.

    With "ordinary", a difference counts only if ordinary values of the same shapes show one too.
    """
    return Check("close_to_float64", values, rtol=rtol, atol=atol)


def gradients_match(*, rtol: float | None = None, atol: float | None = None) -> Check:
    """Autograd agrees with finite differences, for the arguments marked `grad`."""
    return Check("gradients_match", rtol=rtol, atol=atol)


def inputs_unchanged() -> Check:
    """No byte of an argument's memory changes."""
    return Check("inputs_unchanged")


def finite() -> Check:
    """Finite arguments give finite outputs, and finite gradients for those marked `grad`."""
    return Check("finite")


def repeatable() -> Check:
    """A second call gives exactly the same."""
    return Check("repeatable")


def returns(types: str) -> Check:
    """The outputs have these types, in the signature's names: "f32[B]; [B,C]"."""
    return Check("returns", types)


def no_index_overflow() -> Check:
    """With `device="simt"`, no kernel's index wraps at shapes past 2^31, which take no memory."""
    return Check(NO_INDEX_OVERFLOW)


def _for_torch(
    name: str, function: Callable[..., object], keywords: dict[str, Any], ours: tuple[str, ...]
) -> dict[str, Any]:
    """`ours` are the parameters that the check itself fills."""
    if torch.__version__ < "2.7":
        raise RuntimeError(f"{name} needs torch 2.7 or later; this is {torch.__version__}")
    known = [one for one in inspect.signature(function).parameters if one not in ours]
    for keyword in keywords.keys() - known:
        raise TypeError(f"{name} has no keyword {keyword}; there are {', '.join(known)}")
    return keywords


def matches_compiled(
    *, rtol: float | None = None, atol: float | None = None, **keywords: Any
) -> Check:
    """`torch.compile(function, **keywords)` gives what the function does, after any other calls."""
    keywords = _for_torch(
        COMPILED, torch.compile, keywords, ("model", "disable", "recompile_limit")
    )
    # torch refuses an unknown backend or mode here.
    torch.compile(lambda: None, **keywords)
    return Check(COMPILED, rtol=rtol, atol=atol, keywords=keywords)


def matches_exported(
    *, rtol: float | None = None, atol: float | None = None, **keywords: Any
) -> Check:
    """A program that `torch.export` makes from one input takes the others, and gives the same."""
    ours = "mod", "args", "kwargs", "dynamic_shapes"
    keywords = _for_torch(EXPORTED, torch.export.export, keywords, ours)
    return Check(EXPORTED, rtol=rtol, atol=atol, keywords=keywords)


def opcheck(**keywords: Any) -> Check:
    """`torch.library.opcheck(operator, arguments, **keywords)` passes."""
    ours = "op", "args", "kwargs", "raise_exception"
    return Check(OPCHECK, keywords=_for_torch(OPCHECK, torch.library.opcheck, keywords, ours))
