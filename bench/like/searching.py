"""One search from an example, with what was inferred and what it cost."""

import contextlib
import io
import os
import time
from dataclasses import dataclass, field
from unittest import mock

import shapefuzz as sf
from shapefuzz._like import plan


@dataclass
class Search:
    inferred: object = None
    signature: str = ""
    findings: list[sf.Finding] = field(default_factory=list)
    #: Why there was no verdict.
    error: str = ""
    cases: int = 0
    seconds: float = 0
    cpu_seconds: float = 0


def search(function, example, verbose: bool, **options) -> Search:
    found, said = Search(), io.StringIO()
    start, cpu_start = time.monotonic(), sum(os.times()[:4])
    spy = mock.patch.object(plan, "signature_text", wraps=plan.signature_text)
    with spy as calls, contextlib.redirect_stdout(said):
        try:
            result = sf.find(function, example, **options)
            found.findings, found.cases = result.findings, result.cases
        except (RuntimeError, ValueError) as error:
            found.error = str(error)
    found.seconds, found.cpu_seconds = time.monotonic() - start, sum(os.times()[:4]) - cpu_start
    if calls.called:
        found.inferred = calls.call_args.args[0]
        found.signature = plan.signature_text(found.inferred)
    if verbose:
        print(said.getvalue(), *found.findings, sep="\n")
    return found
