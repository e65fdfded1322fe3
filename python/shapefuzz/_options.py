"""How a search runs."""

from __future__ import annotations

import difflib
import os
from datetime import timedelta
from typing import Any, Literal, TypedDict

from shapefuzz import _core

CORPUS = "shapefuzz-corpus"
OUT = ".shapefuzz"

Folder = str | os.PathLike[str] | None
#: Options that were given, checked, and as the engine takes them. It has the defaults.
Checked = dict[str, Any]
Duration = float | str | timedelta


class Options(TypedDict, total=False):
    """The keywords of `check`, `find` and `given`. Times are seconds, or texts such as "2m"."""

    seed: int
    cases: int | None
    time: Duration | None
    timeout: Duration
    jobs: int
    device: str
    memory: int | str
    corpus: Folder
    out: Folder
    fail_fast: bool
    explain_time: Duration
    isolate: bool | Literal["spawn"]


def _seconds(name: str, value: Any) -> float:
    if isinstance(value, str):
        return _core.parse_duration(name, value)
    try:
        seconds = value.total_seconds() if isinstance(value, timedelta) else float(value)
    except TypeError:
        raise TypeError(f'{name} must be seconds, or a text such as "2m"; got {value!r}') from None
    if not seconds >= 0:
        raise ValueError(f"{name} must be seconds, and not negative; got {value!r}")
    return seconds


def _checked(name: str, value: Any) -> object:
    if name == "corpus":
        return [] if value in (None, "") else [os.fspath(value)]
    if name == "out":
        return "" if value is None else os.fspath(value)
    if value is None and name in ("cases", "time"):
        return None
    if name in ("time", "timeout", "explain_time"):
        return _seconds(name, value)
    if name == "memory" and isinstance(value, str):
        return _core.parse_bytes(name, value)
    if name in ("seed", "cases", "jobs", "memory"):
        if not isinstance(value, int) or not 0 <= value < (2**64 if name == "seed" else 2**63):
            raise ValueError(f"{name} must be a whole number, and not negative; got {value!r}")
        return value
    if name == "fail_fast" and value not in (True, False):
        raise ValueError(f"fail_fast must be True or False; got {value!r}")
    if name == "isolate" and value not in (True, False, "spawn"):
        raise ValueError(f'isolate must be True, False or "spawn"; got {value!r}')
    return str(value) if name == "device" else value


def checked(options: Options) -> Checked:
    known = list(Options.__annotations__)
    values: Checked = {}
    for name, value in options.items():
        if name not in known:
            keywords = ["ref", "props", "rtol", "atol", *known]
            near = difflib.get_close_matches(name, keywords, 1)
            hint = f"did you mean {near[0]}?" if near else "there are " + ", ".join(keywords)
            raise TypeError(f"there is no option {name}; {hint}")
        values[name] = _checked(name, value)
    return {name: value for name, value in values.items() if value is not None}
