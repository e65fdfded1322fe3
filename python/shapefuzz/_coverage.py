"""What guides `fuzz`: the branches that Python code takes."""

from __future__ import annotations

import functools
import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FrameType
from typing import Any, cast

import torch

from shapefuzz import _frames

_TORCH = os.path.dirname(torch.__file__) + os.sep
#: The parts of torch that people test. The rest dispatches, compiles and prints.
_TESTED_IN_TORCH = tuple(_TORCH + part for part in ("nn", "optim", "distributions", "utils/data"))


@functools.cache
def _is_under_test(file: str) -> bool:
    """The user's code, and installed libraries other than the machinery around a case."""
    if file.startswith(_TORCH):
        return file.startswith(_TESTED_IN_TORCH)
    library = file.rpartition("-packages" + os.sep)[2]
    is_machinery = _frames.is_ours(file) or library.startswith(("_pytest", "pluggy", "numpy"))
    return not is_machinery and (_frames.is_users(file) or library != file)


def _integers_in(values: Iterable[object]) -> Iterator[int]:
    for value in values:
        if type(value) is int and abs(value) < 2**31:
            yield value
        elif type(value) in (tuple, frozenset):
            yield from _integers_in(itertools.islice(cast("Iterable[object]", value), 32))


def count_branches(counters: memoryview, add_constant: Callable[[int], None]) -> None:
    """From now on, each step from one place in the code to another raises a counter of its own.

    `add_constant` gets each integer that a function with a branch holds or names, once.
    """
    slots: dict[tuple[int, int, int], int] = {}
    constants: set[int] = set()

    def count(frame: FrameType, source: int, target: int) -> None:
        code = frame.f_code
        step = id(code), source, target
        if step not in slots:
            slots[step] = len(slots) % len(counters)
            held = [*code.co_consts, *map(frame.f_globals.get, code.co_names)]
            for constant in set(_integers_in(held if target >= 0 else ())) - constants:
                constants.add(constant)
                add_constant(constant)
        counters[slots[step]] = min(counters[slots[step]] + 1, 255)

    monitoring = getattr(sys, "monitoring", None)
    if monitoring is None:
        sys.settrace(functools.partial(_trace_lines, count))
        return

    def on_event(code: CodeType, source: int, target: int = -1) -> object:
        if not _is_under_test(code.co_filename):
            return disable
        count(sys._getframe(1), source, target)
        return None

    disable, events = monitoring.DISABLE, monitoring.events
    # 0 to 2 and 5 are meant for debuggers, coverage, profilers and optimizers.
    tool = 3 if monitoring.get_tool(3) is None else 4
    monitoring.use_tool_id(tool, "shapefuzz")
    for event in (events.BRANCH, events.PY_START):
        monitoring.register_callback(tool, event, on_event)
    monitoring.set_events(tool, events.BRANCH | events.PY_START)


def _trace_lines(
    count: Callable[[FrameType, int, int], None], frame: FrameType, _event: str, _argument: object
) -> Callable[..., Any] | None:
    """Before Python 3.12, which has no event for a branch. It misses those within one line."""
    if not _is_under_test(frame.f_code.co_filename):
        return None
    last = 0

    def on_line(frame: FrameType, _event: str, _argument: object) -> Callable[..., Any]:
        nonlocal last
        count(frame, last, frame.f_lineno)
        last = frame.f_lineno
        return on_line

    return on_line
