"""What a search found."""

from __future__ import annotations

import functools
import os
from dataclasses import dataclass, field
from typing import Any

from shapefuzz import _frames


@dataclass(frozen=True)
class Finding:
    """A shrunk failure, with the fields of `--json` (docs/formats.md)."""

    property: str
    kind: str
    cause: str
    message: str
    dims: dict[str, int]
    case: dict[str, Any]
    #: When it fails, as an expression over `dims`; None if no short one was right.
    rule: str | None
    #: The operator that raised, broadcast, made a NaN or cut the gradient, with its line.
    op: str | None
    #: A program that builds the inputs with torch alone.
    repro: str | None = field(repr=False)
    rate: float = field(repr=False)
    fingerprint: str = field(repr=False)
    file: str | None = field(repr=False)
    calls_to_find: int = field(repr=False)
    seconds_to_find: float = field(repr=False, compare=False)
    calls_to_shrink: int = field(repr=False)
    calls_to_explain: int = field(repr=False)
    #: As `check` prints it.
    report: str = field(repr=False)
    _trace: str = field(repr=False)

    @functools.cached_property
    def issue(self) -> str:
        """A report in Markdown for a library's tracker, with a program that needs no shapefuzz.

        The first use runs the case again, and then that program.
        """
        if "_write_issue" not in vars(self):
            raise RuntimeError("a copy of a finding cannot run its case; use the original's issue")
        return str(vars(self)["_write_issue"]())

    def __getstate__(self) -> dict[str, object]:
        """The function under test may not go along."""
        return {name: value for name, value in vars(self).items() if name != "_write_issue"}

    def __str__(self) -> str:
        """The report, and where in a library it was raised."""
        _, in_libraries = _frames.split(_frames.from_text(self._trace))
        if not in_libraries:
            return self.report.rstrip()
        file, line, function = in_libraries[-1]
        place = file.rpartition("-packages" + os.sep)[2]
        return f"{self.report.rstrip()}\n  (in {function}, {place}:{line})"


@dataclass(frozen=True)
class Result:
    """Of all the properties of one search."""

    #: Those that were checked. The discarded ones are not among them.
    cases: int
    discarded: int
    seconds: float
    findings: list[Finding]
    #: The findings that the corpus expects.
    known: list[Finding]
    #: By property: which limits its very large cases passed, and what ruled out the next.
    very_large: dict[str, list[str]] = field(default_factory=dict)

    @property
    def status(self) -> str:
        return "fail" if self.findings else "known" if self.known else "pass"


class Failure(AssertionError):  # noqa: N818
    """A search found something. `findings` has it as data."""

    __module__ = "shapefuzz"

    def __init__(self, message: str, findings: list[Finding] | None = None) -> None:
        super().__init__(message)
        self.findings = findings or []
