"""`python -m shapefuzz simt -- COMMAND`, and its report."""

from __future__ import annotations

import collections
import os
import signal
import subprocess
import sys
import tempfile

from shapefuzz._simt import variables

_USAGE = "Usage: python -m shapefuzz simt -- COMMAND [ARGUMENT...]"


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number > 1)}"


def _report(log: str, status: int) -> int:
    entries: dict[str, dict[str, str]] = collections.defaultdict(dict)
    unfinished: dict[str, str] = {}
    for entry in log.split("\0")[:-1]:
        kind, _, text = entry.partition(" ")
        if kind in ("launch", "end"):
            launch, _, kernel = text.partition(" ")
            unfinished[launch] = kernel
            if kind == "end":
                del unfinished[launch]
            continue
        # The same lines fail in many launches and tests, each time at another thread.
        cause, *lines = text.split("\n")
        places = [line.rpartition(" at ")[2] for line in lines if " at " in line]
        key = f"{cause.partition(':')[0]} {places}" if kind == "fault" and places else cause
        entries[kind].setdefault(key, text)
    for kernel in unfinished.values():
        entries["lack"][kernel] = f"a process ended before its launch of {kernel} had finished"
    for text in [*entries["fault"].values(), *entries["lack"].values()]:
        print("simt:", text.replace("\n", "\n      "), end="\n\n", file=sys.stderr)
    summary = f"{_count(len(entries['kernel']), 'kernel')} ran"
    if entries["kernel"] or entries["fault"]:
        summary += f", with {_count(len(entries['fault']), 'fault')}"
        summary += " outside the searches" * bool(entries["search"])
    if entries["lack"]:
        summary += "; the rest could not run"
    print(f"simt: {summary}", file=sys.stderr)
    return 1 if entries["fault"] else 3 if entries["lack"] else status


def run_command(words: list[str]) -> int:
    """Gives 1 if a check fired, 3 if simt lacked something, and else the command's own status."""
    if words[:1] in (["-h"], ["--help"]):
        print(f"{_USAGE}\n\nRuns a build, a test suite or a program, with simt for its GPU.")
        return 0
    command = words[1:] if words[:1] == ["--"] else words
    if not command:
        print(_USAGE, file=sys.stderr)
        return 2
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        environment = {**os.environ, **variables(), "SHAPEFUZZ_SIMT_LOG": log.name}
        try:
            process = subprocess.Popen(command, env=environment)
        except OSError as error:
            print(f"shapefuzz: cannot start {command[0]}: {error.strerror}", file=sys.stderr)
            return 3
        # The terminal tells the command itself, and what it found so far is still printed.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        status = process.wait()
        return _report(log.read(), status if status >= 0 else 128 - status)
