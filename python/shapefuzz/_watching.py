"""Marks the calls of the user's code, so that a reproducer can make them again.

`watched` and `in_role` give back their argument, except in a run that `_issue` asks for.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from shapefuzz._issue.recorder import Recorder

Function = Callable[..., Any]
#: Of the function under test, of its reference, or of calls that are to be left out.
Role = Literal["got", "want", ""]

#: Names the file in which a worker writes the calls that it makes.
LOG = "SHAPEFUZZ_CALLS"

recorder: Recorder | None = None


def start(log: str | None) -> None:
    """From an empty log. None changes nothing."""
    global recorder
    if log is not None:
        from shapefuzz._issue.recorder import Recorder

        recorder = Recorder(log)


def claim_log() -> str | None:
    """For the first worker that asks."""
    log = os.environ.pop(LOG, None)
    return None if log is None or os.path.exists(log) else log


def watched(function: Function, *, takes_last_result: bool = False) -> Function:
    return function if recorder is None else recorder.watched(function, takes_last_result)


def in_role(function: Function, role: Role, history: object = None) -> Function:
    """For the watched calls inside it. Those of one `history` depend on each other."""
    return function if recorder is None else recorder.in_role(function, role, history)
