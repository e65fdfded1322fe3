"""Marks the calls of the user's code, so that a reproducer can make them again.

Both functions give back their argument, except in the one run of a case that `_issue` asks for.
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

#: Names the file in which a worker writes the calls of its first case.
LOG = "SHAPEFUZZ_CALLS"

recorder: Recorder | None = None


def begin_case(log: str) -> None:
    global recorder
    from shapefuzz._issue.recorder import Recorder

    recorder = None if os.path.exists(log) else Recorder(log)


def watched(function: Function, *, takes_last_result: bool = False) -> Function:
    return function if recorder is None else recorder.watched(function, takes_last_result)


def in_role(function: Function, role: Role, history: object = None) -> Function:
    """For the watched calls inside it. Those of one `history` depend on each other."""
    return function if recorder is None else recorder.in_role(function, role, history)
