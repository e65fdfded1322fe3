"""The program in a finding's report, which makes the failing calls without shapefuzz.

The case runs once more, and recorder.py writes each call of the user's code as it is made, with
values.py. program.py puts those together that choice.py picks, and running.py tries the result.
fuzz/report/issue.cpp writes the page around it.
"""

from __future__ import annotations

import linecache
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shapefuzz import _frames, _watching
from shapefuzz._issue.choice import Failure
from shapefuzz._issue.names import UnwritableError
from shapefuzz._issue.program import comment, program_of
from shapefuzz._issue.running import Outcome, outcome_of, versions_for

_PLACE_OF_THE_CALL = "# Call the function under test here."


@dataclass(frozen=True)
class Reproducer:
    """As in fuzz/report/issue.h."""

    subject: str
    aside: str
    code: str
    outcome: str
    output: str
    versions: list[str]


def _recorded(run_again: Callable[[], object]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "calls")
        os.environ[_watching.LOG] = str(log)
        try:
            run_again()
        finally:
            del os.environ[_watching.LOG]
        return log.read_text() if log.exists() else ""


def _inputs_alone(code: str | None, why: str) -> Outcome:
    reason = comment(f"The call cannot be written: {why}.")
    start, _, end = (code or f"import torch\n\n{_PLACE_OF_THE_CALL}").rpartition(_PLACE_OF_THE_CALL)
    does = "only builds the inputs. It " if code else ""
    return Outcome(
        f"{start}{reason}\n{_PLACE_OF_THE_CALL}{end}",
        f"**Incomplete.** This program {does}makes no call, and was not run.",
    )


def reproduce(
    property_id: str, finding: Mapping[str, Any], run_again: Callable[[], object]
) -> Reproducer:
    """`finding` is from `finding_of` in native/search.cpp. `run_again` uses a new worker."""
    frames = _frames.from_text(finding["trace"])
    line = linecache.getline(frames[0].file, frames[0].line).strip() if frames else ""
    failure = Failure(finding["kind"], finding["cause"], finding["message"], line)
    device, subject = finding["issue"][2], property_id.rpartition("/")[0]
    aside = ""
    try:
        program = program_of(_recorded(run_again), failure)
        outcome, subject = outcome_of(program, failure, device), program.subject or subject
        aside = program.aside
    except (UnwritableError, SyntaxError) as error:
        outcome = _inputs_alone(finding["repro"], str(error))
    versions = versions_for(outcome.code, finding["trace"], device)
    return Reproducer(subject, aside, *outcome, versions)
