"""Carries a traceback from a worker to the user's process, in the words of `faulthandler`."""

from __future__ import annotations

import functools
import itertools
import linecache
import os
import re
import sysconfig
from collections.abc import Iterable
from types import TracebackType
from typing import NamedTuple

_PACKAGE = os.path.dirname(__file__) + os.sep
_OURS = (_PACKAGE, os.path.join(os.path.dirname(os.path.dirname(__file__)), "_shapefuzz_simt", ""))
_LIBRARIES = (sysconfig.get_path("stdlib") + os.sep, "<frozen ")
_LINE = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})")


class Frame(NamedTuple):
    file: str
    line: int
    function: str


@functools.cache
def is_users(file: str) -> bool:
    is_installed = "/site-packages/" in file or "/dist-packages/" in file
    return not is_installed and not file.startswith((*_OURS, *_LIBRARIES))


def is_ours(file: str) -> bool:
    return file.startswith(_OURS)


def starts_search(file: str, function: str) -> bool:
    """Whether it is a frame from which this package calls the engine."""
    return function in ("search", "serve") and file.startswith(_PACKAGE)


def to_text(innermost_first: Iterable[Frame]) -> str:
    lines = (
        f'  File "{file}", line {line} in {function}\n' for file, line, function in innermost_first
    )
    return "".join(lines).encode("ascii", "backslashreplace").decode()


def from_text(trace: str) -> list[Frame]:
    """The frames below the engine's call, from the outermost inwards."""
    trace = _ESCAPE.sub(lambda escape: chr(int(escape[1][1:], 16)), trace)
    frames = [Frame(file, int(line), function) for file, line, function in _LINE.findall(trace)]

    # After a crash the trace goes on, through this package, to whatever started the worker.
    below = itertools.takewhile(lambda one: not starts_search(one.file, one.function), frames)
    return [frame for frame in below if not is_ours(frame.file)][::-1]


def split(frames: list[Frame]) -> tuple[list[Frame], list[Frame]]:
    """Those up to the user's last, and those of libraries after it."""
    end = max((depth + 1 for depth, frame in enumerate(frames) if is_users(frame.file)), default=0)
    return frames[:end], frames[end:]


def _first_line(frame: Frame) -> int:
    definition = re.compile(rf"\s*(async\s+)?def\s+{re.escape(frame.function)}\b")
    lines = range(frame.line, 0, -1)
    return next(
        (line for line in lines if definition.match(linecache.getline(frame.file, line))),
        frame.line,
    )


def as_traceback(frames: list[Frame]) -> TracebackType | None:
    """One that prints as the real one would, but has no variables."""
    traceback = None
    for frame in reversed(frames):
        code = compile("__import__('sys')._getframe()", frame.file, "eval")
        code = code.replace(co_name=frame.function, co_firstlineno=_first_line(frame))
        traceback = TracebackType(traceback, eval(code, {}), -1, frame.line)
    return traceback
