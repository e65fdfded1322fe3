"""The command line, for the properties of Python files."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import re
import shlex
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NoReturn

from shapefuzz import _core
from shapefuzz._given import declared
from shapefuzz._options import CORPUS
from shapefuzz._worker import Contracts, Worker

_USAGE = """\
Usage: python -m shapefuzz VERB FILE.py... [ARGUMENT...]

Runs the properties that the files declare with sf.given or sf.target.

  list [PATTERN]       List property ids
  check [PATTERN...]   Search at random, and shrink what fails
  replay [PATH...]     Run case files; the whole corpus by default
  shrink FILE          Shrink one failing case
  explain FILE         Say when a case fails, and in which operator
  repro FILE           Print a program that builds a case's inputs with torch alone
  corpus add FILE...   Keep a case as a known fault or a regression test
  merge DIR...         Join the folders of shards in one report
  report DIR           Write the report of a folder's last run

Each verb takes --help. Exit status: 0 nothing new, 1 a new finding, 2 bad usage, 3 could not run.
"""
_BAD_USAGE = 2
_COULD_NOT_RUN = 3
#: Names the descriptor from which a restarted interpreter reads the names of the properties.
_OUTLINES = "SHAPEFUZZ_OUTLINES"


def _refuse(message: str) -> int:
    print(f"shapefuzz: {message}", file=sys.stderr)
    return _BAD_USAGE


def _print_usage(*, asked: bool) -> int:
    try:
        # Past the buffer, which Python would try to write again as it exits.
        os.write(1 if asked else 2, _USAGE.encode())
    except OSError:
        return _COULD_NOT_RUN
    return 0 if asked else _BAD_USAGE


def _load(file: Path) -> None:
    spec = importlib.util.spec_from_file_location(file.stem, file)
    if spec is None or spec.loader is None:
        raise ImportError(f"{file} is no Python module")
    sys.path.insert(0, str(file.resolve().parent))
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)
    spec.loader.exec_module(module)


def _declared_contracts() -> Contracts:
    return [(f"{prefix}/holds", contract._build()) for prefix, contract in declared.items()]


def _run(contracts: Contracts, worker: Worker, files: list[str], words: list[str]) -> int:
    command = shlex.join(["python", "-m", "shapefuzz", *files])
    sys.stdout.flush()
    options = {"corpus": CORPUS, "command": command}
    return _core.run_command(contracts, worker, ["python -m shapefuzz", *words], options)


def _restart(contracts: Contracts, arguments: list[str], folder: Path) -> NoReturn:
    """Becomes an interpreter that never imports the files, so that its forks can use CUDA."""
    with tempfile.TemporaryFile("w+") as file:
        json.dump([(name, contract.outline()) for name, contract in contracts], file)
        file.seek(0)
        os.set_inheritable(file.fileno(), True)
        os.environ[_OUTLINES] = str(file.fileno())
        sys.stdout.flush()
        os.chdir(folder)
        os.execv(sys.executable, [sys.executable, "-m", "shapefuzz", *arguments])


def _run_restarted(files: list[str], words: list[str]) -> int:
    def load() -> Contracts:
        for file in files:
            _load(Path(file))
        return _declared_contracts()

    with open(int(os.environ.pop(_OUTLINES))) as file:
        outlined = [(name, _core.outlined(outline)) for name, outline in json.load(file)]
    return _run(outlined, Worker(load=load), files, words)


def main(arguments: list[str]) -> int:
    files = [word for word in arguments if word.endswith(".py")]
    words = [word for word in arguments if not word.endswith(".py")]
    if not words or words[0] in ("help", "-h", "--help"):
        return _print_usage(asked=bool(words))
    wants_help = bool({"-h", "--help", "--version"} & set(words))
    if not wants_help:
        # Before a file can fail to import. Bad usage is reported below.
        with contextlib.suppress(ValueError):
            _core.remove_requested_files(["python -m shapefuzz", *words])
    if words[0] in ("fuzz", "nightly") or re.search(r"--device[ =]simt\b", " ".join(words)):
        return _refuse("fuzz, nightly and simt need compiled code; use check --time instead")
    if _OUTLINES in os.environ:
        return _run_restarted(files, words)
    # With this, torch.cuda.is_available() does not start CUDA, and workers can stay quick forks.
    os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")
    folder = Path.cwd()
    for file in map(Path, files):
        if not file.is_file():
            return _refuse(f"there is no file {file}")
        try:
            _load(file)
        except Exception:
            traceback.print_exc()
            return _refuse(f"{file} cannot be imported")
    only_records = any(word.partition("=")[0] == "--fingerprint" for word in words)
    if not (declared or wants_help or only_records or words[0] in ("merge", "report")):
        return _refuse("name a FILE.py that has an sf.target, or an sf.given test without fixtures")

    contracts = _declared_contracts()
    if _core.has_started_cuda():
        _restart(contracts, arguments, folder)
    return _run(contracts, Worker(), files, words)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
