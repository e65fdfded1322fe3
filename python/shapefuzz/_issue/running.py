"""Runs a program in a new interpreter, and says only what that showed."""

from __future__ import annotations

import ast
import contextlib
import functools
import os
import re
import signal
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import torch

from shapefuzz import _frames, _simt
from shapefuzz._issue.choice import Failure
from shapefuzz._issue.names import is_library
from shapefuzz._issue.program import Program

_FILE = "repro.py"
_SECONDS, _SECONDS_OF_A_HANG = 600, 60
_MOST_LINES = 60
_ERROR = re.compile(r"^(?:\w+\.|<locals>\.)*(\w+)(?::[ \n]*(.*))?$", re.MULTILINE)


class Outcome(NamedTuple):
    code: str
    sentence: str
    output: str = ""


class _Run(NamedTuple):
    #: None if it was stopped.
    status: int | None
    out: str
    errors: str


def _imported_by(code: str) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names += [one.name for one in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return list(dict.fromkeys(name.partition(".")[0] for name in names))


@functools.cache
def _versions_of(package: str) -> list[str]:
    with contextlib.suppress(metadata.PackageNotFoundError):
        return [f"{package} {metadata.version(package)}"]
    # This reads the list of every installed file.
    if names := metadata.packages_distributions().get(package):
        return [f"{name} {metadata.version(name)}" for name in names]
    return [f"{package} {getattr(sys.modules.get(package), '__version__', '(no version)')}"]


def versions_for(code: str, trace: str, device: str) -> list[str]:
    """Of what the program imports, and of the libraries in which the case raised."""
    files = [frame.file.partition("-packages/")[2] for frame in _frames.from_text(trace)]
    names = [*_imported_by(code), *(file.partition("/")[0] for file in files)]
    names += ["triton"] * (device != "cpu" and "triton" in sys.modules)
    versions = [one for name in names if is_library(name) for one in _versions_of(name)]
    python = sys.version.split()[0]
    return [*dict.fromkeys(versions), f"torch {torch.__version__}", f"Python {python}"]


def _own_packages(code: str) -> list[Path]:
    """Those that are not installed, as a library may not be for the one who works on it."""
    modules = [sys.modules.get(name) for name in _imported_by(code)]
    folders = [one for module in modules for one in list(getattr(module, "__path__", []))[:1]]
    return [Path(one).absolute() for one in folders if _frames.is_users(f"{one}/")]


def _run(code: str, device: str, seconds: float) -> _Run:
    command = [sys.executable, "-u", "-X", "faulthandler", _FILE]
    if device == "simt":
        command = [sys.executable, "-m", "shapefuzz", "simt", "--", *command]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, _FILE).write_text(code, encoding="utf-8", errors="backslashreplace")
        for package in _own_packages(code):
            Path(folder, package.name).symlink_to(package)
        with subprocess.Popen(
            ["env", "--unset=PYTEST_CURRENT_TEST", *_simt.command_for("cpu"), *command],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as process:
            status = None
            try:
                out, errors = process.communicate(timeout=seconds)
                status = process.returncode
            except subprocess.TimeoutExpired:
                # It then prints where it was.
                os.killpg(process.pid, signal.SIGABRT)
                out, errors = process.communicate()
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        errors = errors.replace(f"{os.path.realpath(folder)}/", "")
    return _Run(status, out, re.sub(r'[^\s"]*/(site|dist)-packages/', "", errors))


def _shortened(text: str) -> str:
    lines = [line[:300] for line in text.partition("\nExtension modules:")[0].strip().split("\n")]
    half = _MOST_LINES // 2
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:half], "...", *lines[-half:]])


def _error_of(run: _Run) -> tuple[str, str]:
    """The class and the first line of the exception that ended it."""
    _, found, rest = run.errors.rpartition("Traceback (most recent call last):\n")
    match = _ERROR.search(rest) if found and run.status else None
    return (match[1], match[2] or "") if match else ("", "")


def _words_of(code: str) -> str:
    """The program spells quotes and this package's functions in its own way."""
    return re.sub(r"\b(sf|shapefuzz)\.|[\s'\"()]", "", code)


def _fails_alike(run: _Run, failure: Failure, raised: str) -> bool:
    kind, text = _error_of(run)
    start = re.sub(r"\d+", "#", text)[:60]
    has_text = start in re.sub(r"\d+", "#", f"{failure.cause}: {failure.message}")
    if failure.kind == "exception":
        # Its message may be pytest's, or empty.
        if kind == failure.cause == "AssertionError" and failure.line.startswith("assert"):
            return _words_of(failure.line) in _words_of(run.errors.rpartition('  File "')[2])
        return kind == failure.cause and has_text
    if failure.kind == "mismatch":
        return (bool(start) and has_text) or (bool(kind) and kind == raised)
    if failure.kind == "sanitizer":
        return run.status == 1 and f"simt: {failure.cause}" in run.errors
    number = -run.status if run.status and run.status < 0 else (run.status or 0) - 128
    return any(one == number and one.name in failure.cause for one in signal.Signals)


def _without_addresses(text: str) -> str:
    return re.sub(r"0x[0-9a-f]+|grad_fn=<\w+>|requires_grad=True|\s+", "", text)


def outcome_of(program: Program, failure: Failure, device: str) -> Outcome:
    if failure.kind == "memory":
        return Outcome(program.code, "This program was not run, since it may use up the memory.")
    code = program.code + f"{program.assertion}\n" * bool(program.assertion)
    seconds = _SECONDS_OF_A_HANG if failure.kind == "timeout" else _SECONDS
    run = _run(code, device, seconds)
    start = "Run in a new interpreter" + " under simt" * (device == "simt") + ", this program"
    everything = _shortened(f"{run.out}{run.errors}")
    if run.status is None:
        return Outcome(code, f"{start} had not ended after {seconds} s:", everything)
    if _fails_alike(run, failure, program.raised):
        return Outcome(code, f"{start} fails in the same way:", everything)

    last_line = f'"{_FILE}", line {code.count(chr(10))},'
    has_come_to_end = run.status == 0 or (bool(program.assertion) and last_line in run.errors)
    if not has_come_to_end or failure.kind != "mismatch":
        how = "fails in another way" if run.status else "ends without an error"
        return Outcome(code, f"**Not reproduced.** {start} {how}:", everything)
    out = _without_addresses(run.out)
    is_same = all(_without_addresses(line) in out for line in program.printed)
    if run.status and _error_of(run)[0] == "AssertionError":
        if is_same:
            return Outcome(code, f"{start} fails its assertion:", everything)
        # Then the difference may be one that the search allowed.
        how = "gives other results than the search saw"
        return Outcome(code, f"**Not reproduced.** {start} {how}:", everything)
    if is_same and program.printed and " object at 0x" not in run.out:
        how = "prints what its calls gave in the search. It does not judge that itself"
        return Outcome(program.code, f"{start} {how}:", _shortened(run.out))
    how = "does not print what the search saw"
    return Outcome(program.code, f"**Not reproduced.** {start} {how}:", _shortened(run.out))
