"""The command line, for the properties and the pytest tests of Python files."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import sys
import traceback
from pathlib import Path

from shapefuzz import _core, _simt, _simt_command
from shapefuzz._command import Command
from shapefuzz._targets import CannotRunError, UsageError

_USAGE = """\
Usage: python -m shapefuzz VERB FILE.py... [ARGUMENT...]

Runs each search that the files' tests make with sf.given or sf.check, and each sf.target.
A folder of tests, or FILE.py::TEST, may stand for a file.

  list [PATTERN]       List property ids
  check [PATTERN...]   Search at random, and shrink what fails
  fuzz [PATTERN...]    Search where Python's branches and the operators' shapes lead
  nightly --time DURATION [PATTERN...]
                       Replay, fuzz on every device and write a report
  replay [PATH...]     Run case files; the whole corpus by default
  shrink FILE          Shrink one failing case
  explain FILE         Say when a case fails, and in which operator
  repro FILE           Print a program that builds a case's inputs with torch alone;
                       with --issue, a report for a library's tracker
  corpus add FILE...   Keep a case as a known fault or a regression test
  merge DIR...         Join the folders of shards in one report
  report DIR           Write the report of a folder's last run
  simt -- COMMAND      Run a build, a test suite or a program, with simt for its GPU

Each verb takes --help. Exit status: 0 nothing new, 1 a new finding, 2 bad usage, 3 could not run.
"""
_VERBS = {"help", *re.findall(r"^  (\w+)", _USAGE, re.MULTILINE)}
_TAKE_ONE_CASE = (["shrink"], ["explain"], ["repro"])
_BAD_USAGE = 2
_COULD_NOT_RUN = 3


def _print_usage(*, asked: bool) -> int:
    try:
        # Past the buffer, which Python would try to write again as it exits.
        os.write(1 if asked else 2, _USAGE.encode())
    except OSError:
        return _COULD_NOT_RUN
    return 0 if asked else _BAD_USAGE


def _split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The paths of tests, and the other words."""
    paths: list[str] = []
    words: list[str] = []
    for before, word in itertools.pairwise(["", *arguments]):
        is_text = word.startswith("--") or before in ("--note", "--statement", "--name")
        is_file = not is_text and word.partition("::")[0].endswith(".py")
        # Before the verb, as in the commands that a finding prints.
        is_early = not words and word not in _VERBS
        is_beside_case = words[:1] in _TAKE_ONE_CASE and before not in ("--out", "--corpus")
        is_folder = (is_early or is_beside_case) and Path(word).is_dir()
        (paths if is_file or is_folder else words).append(word)
    return paths, words


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["simt"]:
        return _simt_command.run_command(arguments[1:])
    command = Command(*_split(arguments))
    if _core.is_fresh_worker():
        return command.serve()
    words = command.words
    if not words or words[0] in ("help", "-h", "--help"):
        return _print_usage(asked=bool(words))
    # The engine prints the help, and says what is wrong with the words.
    with contextlib.suppress(ValueError):
        if not {"-h", "--help", "--version"} & set(words):
            command.parse()
    if command.verb in ("", "merge", "report") or "--fingerprint" in command.given:
        return command.search([], [])

    if "--device=simt" in "=".join(words) or command.has_tests_for_simt():
        _simt.restart()
    # With this, torch.cuda.is_available() does not start CUDA, and workers can stay quick forks.
    os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")
    try:
        return command.with_tests(command.run) if command.paths else command.run(None)
    except UsageError as error:
        print(f"shapefuzz: {error}", file=sys.stderr)
        return _BAD_USAGE
    except (CannotRunError, KeyboardInterrupt) as error:
        print(f"shapefuzz: {str(error) or 'interrupted'}", file=sys.stderr)
        return _COULD_NOT_RUN
    except Exception:
        # Python's own status would be 1, which stands for a finding.
        traceback.print_exc()
        return _COULD_NOT_RUN


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
