"""Tells a function's refusal of its arguments, and an operator's bound, from a fault."""

from __future__ import annotations

import dis
import enum
import linecache
import re
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from shapefuzz import _core, _frames
from shapefuzz._raised import skip_reason
from shapefuzz._tensors import tensors_among
from shapefuzz._verdicts import assume

_RAISE = dis.opmap["RAISE_VARARGS"]
#: What these raise is an operator's failure.
_OPERATOR_PACKAGES = ("torch", "einops", "numpy")
_ASSERTIONS = ("_assert", "_check_with")
_TOO_SMALL = re.compile(
    r"kernel size can't be greater|output size is too small|smaller than (the )?kernel"
    r"|padding size should be less|padding value causes wrapping"
    r"|k (is )?out of range|k not in range"
    r"|sizes should be greater than 0|more than 1 spatial element|maximum size for tensor at dim"
    r"|sliding blocks.*(at least one|too small|non-positive)|exceeds dimension size|is too small"
    r"|expected 0 < n_fft|invalid number of data points",
    re.IGNORECASE | re.DOTALL,
)
#: The preconditions that an operator states: a divisor, or what no range of values describes.
_STATED = re.compile(
    r"to be divisible by|must be divisible by|must be sorted|is singular|not positive.definite"
    r"|is not invertible"
)
#: BatchNorm raises it, but it is the caller who meets a last batch of 1 unprepared.
_BATCH_OF_ONE = "more than 1 value per channel"
_LOOK_UPS = ("embedding", "embedding_bag", "__getitem__", "index_select", "narrow", "gather")
_PRODUCTS = re.compile("conv|linear|mm$|matmul|einsum|attention|lstm|gru|rnn")


class Kind(enum.Enum):
    PASSED = enum.auto()
    #: An explicit `raise` or `assert`.
    REFUSED = enum.auto()
    TOO_SMALL = enum.auto()
    #: An operand has no element: too small at a dim's least values, and a fault elsewhere.
    EMPTIED = enum.auto()
    #: Longer than a table that the function holds, such as its positions.
    PAST_TABLE = enum.auto()
    UNLIKE_WEIGHT = enum.auto()
    FAULT = enum.auto()
    #: A crash or a hang.
    DIED = enum.auto()


#: These are bounds only while no size beyond them works.
BOUNDS = frozenset({Kind.TOO_SMALL, Kind.PAST_TABLE})


class _Origin(enum.Enum):
    ARGUMENT = enum.auto()
    WEIGHT = enum.auto()
    TABLE = enum.auto()


@dataclass
class FailedOperator:
    name: str = ""
    shapes: list[tuple[int, ...]] = field(default_factory=list)
    has_weight: bool = False
    has_table: bool = False
    has_constant_index: bool = False
    #: An operand is left from an earlier call, as a cache is.
    is_stale: bool = False


class Watch(TorchFunctionMode):
    """Follows which tensors come from weights alone, and estimates what a call costs.

    A weight is any tensor that was there before the call and is no argument.
    """

    def __init__(self) -> None:
        super().__init__()
        self._origins = WeakIdKeyDictionary()
        self._call = 0
        self.begin([])

    def begin(self, arguments: Iterable[object]) -> Watch:
        self._call += 1
        self.failed = FailedOperator()
        self.operators = 0
        #: In seconds of a usual core. It is counted, not timed, so that inference is repeatable.
        self.cost = 0.0
        self.has_idle_backward = False
        for tensor in tensors_among(arguments):
            self._origins[tensor] = _Origin.ARGUMENT, self._call
        return self

    def _origin(self, tensor: torch.Tensor) -> tuple[_Origin, int]:
        origin: tuple[_Origin, int] = self._origins.get(tensor, (_Origin.WEIGHT, self._call))
        return origin

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, object] | None = None,
    ) -> object:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        inputs = list(tensors_among([args, kwargs]))
        if name == "backward" and inputs and all(one.grad_fn is None for one in inputs):
            self.has_idle_backward = True
        try:
            result = func(*args, **kwargs)
        except Exception:
            self._note_failure(name, args, inputs)
            raise
        if outputs := list(tensors_among([result])):
            self._note_result(name, inputs, outputs)
        return result

    def _note_failure(self, name: str, args: tuple[Any, ...], inputs: list[torch.Tensor]) -> None:
        known = [self._origin(one) for one in inputs if one.ndim]
        origins = {origin for origin, _ in known}
        has_weight = _Origin.WEIGHT in origins
        self.failed = FailedOperator(
            name,
            [tuple(one.shape) for one in inputs],
            has_weight,
            has_table=_Origin.TABLE in origins or (has_weight and name in _LOOK_UPS),
            has_constant_index=name in ("__getitem__", "select")
            and not any(tensors_among(args[1:])),
            is_stale=any(call != self._call for _, call in known),
        )

    def _note_result(
        self, name: str, inputs: list[torch.Tensor], outputs: list[torch.Tensor]
    ) -> None:
        known = [self._origin(one) for one in inputs]
        origins = {origin for origin, _ in known}
        call = self._call
        if not origins or _Origin.ARGUMENT in origins:
            origin = _Origin.ARGUMENT
        else:
            is_part = _Origin.TABLE in origins or name in ("__getitem__", "narrow")
            origin = _Origin.TABLE if is_part else _Origin.WEIGHT
        if inputs and all(earlier != call for _, earlier in known):
            call = known[0][1]
        fresh = [one for one in outputs if not any(one is given for given in inputs)]
        for output in fresh:
            self._origins[output] = origin, call
        made = sum(one.numel() for one in fresh if one._base is None)
        self.operators += 1
        self.cost += 1e-5 + 2e-9 * made
        if len(inputs) > 1 and _PRODUCTS.search(name) and inputs[1].ndim > 1:
            other = inputs[1]
            is_layer = "conv" in name or "linear" in name
            terms = other.numel() // max(1, len(other)) if is_layer else 2 * other.shape[-2]
            self.cost += 5e-5 + 1e-9 * other.numel() + 6e-11 * terms * outputs[0].numel()


def _entries(error: BaseException) -> list[TracebackType]:
    entries, entry = [], error.__traceback__
    while entry is not None:
        if not _frames.is_ours(entry.tb_frame.f_code.co_filename):
            entries.append(entry)
        entry = entry.tb_next
    return entries


def _is_operators(entry: TracebackType) -> bool:
    return entry.tb_frame.f_globals.get("__name__", "").partition(".")[0] in _OPERATOR_PACKAGES


def is_refusal(error: BaseException) -> bool:
    """Whether the code under test raised it on purpose."""
    entries, message = _entries(error), str(error)
    if _STATED.search(message) or isinstance(error, torch.jit.Error):
        return True
    # A type checker also raises when the result is wrong.
    is_about_result = "TypeCheck" in type(error).__name__ and "the return value" in message
    if not entries or _BATCH_OF_ONE in message or is_about_result:
        return False
    last = entries[-1]
    if last.tb_frame.f_code.co_code[last.tb_lasti] != _RAISE:
        return False
    is_assertion = last.tb_frame.f_code.co_name in _ASSERTIONS
    return is_assertion or not _is_operators(last) or all(map(_is_operators, entries))


def _is_assumption(error: BaseException) -> bool:
    frames = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    return assume.__code__ in frames or skip_reason(error) is not None


def kind_of(error: BaseException, operator: FailedOperator) -> Kind:
    # `sf.fail` and `pytest.fail` raise what is no Exception, as `assume` and `pytest.skip` do.
    if not isinstance(error, Exception | SystemExit):
        return Kind.REFUSED if _is_assumption(error) else Kind.FAULT
    # A handler that only adds words to an error has refused nothing.
    if error.__context__ is not None and type(error.__context__) is type(error):
        return kind_of(error.__context__, operator)
    if is_refusal(error):
        return Kind.REFUSED
    message = str(error)
    is_past_end = "out of bounds" in message or "index out of range" in message
    if _TOO_SMALL.search(message):
        return Kind.TOO_SMALL
    if any(0 in shape for shape in operator.shapes):
        return Kind.EMPTIED
    if operator.has_table:
        return Kind.PAST_TABLE
    if is_past_end and operator.has_constant_index:
        return Kind.TOO_SMALL
    is_about_sizes = _BATCH_OF_ONE not in message and "view size is not" not in message
    return Kind.UNLIKE_WEIGHT if operator.has_weight and is_about_sizes else Kind.FAULT


def summary_of(error: BaseException) -> str:
    """One line; for a bare `assert`, its code."""
    message = "" if isinstance(error, _core.Unwinding) else str(error).strip().partition("\n")[0]
    if not message:
        frames = traceback.extract_tb(error.__traceback__)
        last = next(
            (one for one in reversed(frames) if not _frames.is_ours(one.filename)), frames[-1]
        )
        message = linecache.getline(last.filename, last.lineno or 0).strip()
    return (message if len(message) <= 140 else message[:137] + "...") or type(error).__name__
