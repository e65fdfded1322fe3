"""Reads an exception of the user's code, for the engine."""

from __future__ import annotations

import bdb
import dis
import functools
import itertools
import linecache
import sys
from dataclasses import dataclass
from types import CodeType, TracebackType

import torch

from shapefuzz import _frames

_RAISE = dis.opmap["RAISE_VARARGS"]

#: While cases run in the user's own process: the last real traceback for each trace.
live_tracebacks: dict[str, TracebackType | None] | None = None


def skip_reason(error: BaseException) -> str | None:
    """None unless it comes from `pytest.skip`."""
    if "pytest" not in sys.modules or not isinstance(error, sys.modules["pytest"].skip.Exception):
        return None
    return (str(error) or "skipped").encode(errors="backslashreplace").decode()


def is_exit(error: BaseException) -> bool:
    return "pytest" in sys.modules and isinstance(error, sys.modules["pytest"].exit.Exception)


def exit_reason(error: BaseException) -> str | None:
    """For `pytest.exit` in a worker, which says nothing about the case."""
    if live_tracebacks is not None or not is_exit(error):
        return None
    return f"the test called pytest.exit: {error}".encode(errors="backslashreplace").decode()


@dataclass
class Thrown:
    type: str
    message: str
    site: str
    call_site: str
    has_out_of_memory_type: bool


def _entries(traceback: TracebackType | None) -> list[TracebackType]:
    entries = []
    while traceback is not None:
        entries.append(traceback)
        traceback = traceback.tb_next
    return entries


def _site_of(traceback: TracebackType | None) -> str:
    """Empty unless a `raise` or an `assert` ended it. Their messages may print whole tensors."""
    entries = _entries(traceback)
    if not entries or entries[-1].tb_frame.f_code.co_code[entries[-1].tb_lasti] != _RAISE:
        return ""
    own = [one for one in entries if _frames.is_users(one.tb_frame.f_code.co_filename)]
    return " ".join(
        f"{one.tb_frame.f_code.co_filename}:{one.tb_lineno}" for one in [*own[-1:], entries[-1]]
    )


@functools.lru_cache(maxsize=1024)
def _position_of(code: CodeType, offset: int) -> object:
    """Tells the operators of one line apart. From Python 3.11 on, a call's offset can change."""
    if sys.version_info >= (3, 11):
        return next(itertools.islice(code.co_positions(), offset // 2, None), None)
    return offset


def _call_site_of(traceback: TracebackType | None) -> str:
    """The user's innermost call, and the library's below it. Empty if only this package ran."""
    entries = [
        one for one in _entries(traceback) if not _frames.is_ours(one.tb_frame.f_code.co_filename)
    ]
    own = [one for one in entries if _frames.is_users(one.tb_frame.f_code.co_filename)]
    return " ".join(
        f"{one.tb_frame.f_code.co_filename}:{one.tb_lineno}:"
        f"{_position_of(one.tb_frame.f_code, one.tb_lasti)}"
        for one in own[-1:] + entries[-1:]
    )


def _last_line_of(traceback: TracebackType | None) -> str:
    """What stands for the message of a bare `assert`."""
    return "".join(
        linecache.getline(one.tb_frame.f_code.co_filename, one.tb_lineno).strip()
        for one in _entries(traceback)[-1:]
    )


def read(error: BaseException, traceback: TracebackType | None) -> Thrown | None:
    """None if it is the user who wants to stop."""
    wants_to_stop = isinstance(error, KeyboardInterrupt | bdb.BdbQuit) or is_exit(error)
    if live_tracebacks is not None and wants_to_stop:
        return None
    try:
        message = str(error).encode(errors="backslashreplace").decode()
    except Exception:
        message = "(its message cannot be printed)"
    return Thrown(
        type=type(error).__name__,
        message=message or _last_line_of(traceback),
        site=_site_of(traceback),
        call_site=_call_site_of(traceback),
        has_out_of_memory_type=isinstance(error, MemoryError | torch.cuda.OutOfMemoryError),
    )


def trace_of(traceback: TracebackType | None) -> str:
    trace = _frames.to_text(
        _frames.Frame(one.tb_frame.f_code.co_filename, one.tb_lineno, one.tb_frame.f_code.co_name)
        for one in reversed(_entries(traceback))
    )
    if live_tracebacks is not None:
        live_tracebacks[trace] = traceback
    return trace
