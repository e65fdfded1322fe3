"""Runs one command on the targets of some files."""

from __future__ import annotations

import functools
import importlib.util
import itertools
import os
import runpy
import shlex
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import torch

from shapefuzz import _core, _simt
from shapefuzz._forks import has_started_cuda
from shapefuzz._issue import reproduce
from shapefuzz._options import CORPUS, OUT
from shapefuzz._orphans import MOST_FILES, paths_below
from shapefuzz._selection import Selection, file_of, names_simt, test_files
from shapefuzz._targets import (
    Missed,
    Target,
    UsageError,
    declared_targets,
    refuse_shared_ids,
    with_targets_for,
)
from shapefuzz._test_context import folders_named, id_part, overridden, prefix_of
from shapefuzz._worker import Contracts, Worker

if TYPE_CHECKING:
    from shapefuzz._pytest_run import Suite

_NAME = "python -m shapefuzz"
#: Tells a fresh worker the `address` of its target.
_ADDRESS = "SHAPEFUZZ_TARGET"
#: From a script that starts this command: the shell words to print in place of it and its files.
_WRAPPER = "SHAPEFUZZ_COMMAND"


def _holds_tests(word: str) -> bool:
    return os.path.isdir(word) and any(Path(word).rglob("*.py"))


def _import(file: str) -> None:
    """Where there is no pytest."""
    try:
        runpy.run_path(file, run_name=Path(file).stem)
    except Exception:
        traceback.print_exc()
        raise UsageError(f"{file} cannot be imported") from None


class Command:
    def __init__(self, paths: list[str], words: list[str]) -> None:
        self.paths, self.words = paths, words
        self.verb = ""
        self.given: set[str] = set()
        self.corpus: str | None = None
        self.reads_corpus = False
        self._is_strict = False
        self._selection = Selection()
        #: The test files that the command has no use for.
        self._left_out: set[Path] = set()
        self._folder = os.getcwd()
        #: The contract of the test that is waiting inside its search.
        self._live: Contracts | None = None

    def parse(self) -> None:
        """Raises ValueError."""
        begun = _core.begin_command([_NAME, *self.words])
        self.verb, arguments, self.given, self.corpus, self._is_strict = begun
        for folder in [] if self.paths else list(filter(_holds_tests, arguments)):
            self.paths.append(os.path.join(folder, ""))
            self.words.remove(folder)
            arguments.remove(folder)
        if self.verb == "replay" and arguments:
            self.corpus = next(filter(os.path.isdir, arguments), None)
        is_replay_of_folder = self.verb == "replay" and (self.corpus or not arguments)
        self.reads_corpus = bool(is_replay_of_folder) or self.verb in ("check", "fuzz", "nightly")
        if self.verb in ("list", "check", "fuzz", "nightly"):
            self._selection = Selection.of_patterns(arguments)
        elif self.verb not in ("merge", "report"):
            self._selection = Selection.of_cases(arguments or [self.corpus or ""])
        self._left_out = self._selection.left_out(self.paths)

    def has_tests_for_simt(self) -> bool:
        """By their text, since simt has to be there before they are imported."""
        if "--device" in self.given or torch.version.cuda is None:
            return False
        return names_simt(set(test_files(self.paths)) - self._left_out)

    def with_tests(self, work: Callable[[Suite | None], int]) -> int:
        for path in self.paths:
            file = Path(path.partition("::")[0])
            if not file.exists():
                raise UsageError(f"there is no file {file}")
            sys.path.append(str(file.resolve().parent))
        if importlib.util.find_spec("pytest") is None:
            for path in self.paths:
                _import(path)
            return work(None)
        from shapefuzz._pytest_run import run_with_pytest

        return run_with_pytest(self.paths, self._left_out, self.corpus, work)

    def _declared(self, suite: Suite | None) -> list[Target]:
        return declared_targets(self.paths, suite.collected if suite else set())

    def run(self, suite: Suite | None) -> int:
        if suite and suite.lost_cases and self.reads_corpus:
            raise UsageError(suite.lost_cases)
        targets = self._declared(suite)
        if suite:
            needed = self._selection.tests(suite.items, [target.prefix for target in targets])
            targets += [one for item in needed for one in suite.targets_of(item)]
        if not targets and not self._is_strict:
            raise UsageError(
                "name a FILE.py that has an sf.target, or tests that use sf.given or sf.check"
            )
        refuse_shared_ids(targets)
        return self.search(targets, suite.corpus if suite else None)

    def search(self, targets: list[Target], corpus_of_pytest: Path | None = None) -> int:
        corpus = [str(corpus_of_pytest)] if corpus_of_pytest else []
        corpus += [folder for target in targets for folder in target.options.get("corpus", [])]
        if missing := [one for one in corpus if not (os.path.isdir(one) or self.corpus)]:
            raise UsageError(f"corpus: there is no folder {missing[0]}")
        for file in dict.fromkeys(target.file for target in targets):
            corpus += map(str, folders_named(CORPUS, Path.cwd(), file))
        if self._is_strict:
            # Also those beside a test that is skipped, or gone.
            below = (one for path in self.paths for one in paths_below(file_of(path)))
            corpus += [
                one for one in itertools.islice(below, MOST_FILES) if Path(one).name == CORPUS
            ]
        if self.verb == "replay":
            cases = self._selection.properties or Selection.of_cases(corpus).properties
            targets = with_targets_for(cases, targets, self._is_required)
        given = {name.removeprefix("--").replace("-", "_") for name in self.given}
        if "no_explain" in given:
            given.add("explain_time")
        if self.verb == "nightly":
            given.add("fail_fast")
        for target in targets:
            is_spawned = target.options.get("isolate", True) is not True
            target.worker_command = functools.partial(
                self._fresh_worker, target.address, is_spawned
            )
            target.enter = functools.partial(self._enter, target) if target.visit else None
            target.options = overridden(target.options, given)
            usual = [*map(str, folders_named(OUT, Path.cwd(), target.file)), ""][0]
            target.out = target.options.get("out", usual)
        program = {
            "targets": targets,
            "corpus": list(dict.fromkeys(corpus)) or [CORPUS],
            "command": os.environ.get(_WRAPPER) or shlex.join([*_NAME.split(), *self.paths]),
            "worker_command": functools.partial(self._fresh_worker, "", False, "cuda"),
            "reproduce": reproduce,
        }
        contracts = [(f"{target.prefix}/holds", target.contract) for target in targets]
        worker = Worker(load=lambda: self._live)
        return _core.run_command(contracts, worker, [_NAME, *self.words], program)

    def _is_required(self, prefix: str) -> bool:
        """A corpus also serves files that are not named, but a folder stands for them all."""
        stems = {id_part(file_of(path).stem) for path in self.paths if "::" not in path}
        has_folder = any(map(os.path.isdir, self.paths))
        return self._is_strict and (has_folder or prefix.partition("/")[0] in stems)

    def _enter(self, target: Target, work: Callable[[], None]) -> Missed | None:
        def search(contract: _core.Contract) -> None:
            self._live = [(f"{target.prefix}/holds", contract)]
            work()
            self._live = None

        return target.visit(search) if target.visit else None

    def _fresh_worker(self, address: str, is_asked_for: bool, device: str) -> list[str]:
        """No words while a fork will do. One cannot use CUDA once a file or a fixture has."""
        needs_other_gpu = (device == "simt" and not _simt.is_active()) or (
            device == "cuda" and _simt.has_restarted()
        )
        if not (is_asked_for or needs_other_gpu or has_started_cuda()):
            return []
        start = ["env", f"--chdir={self._folder}", f"{_ADDRESS}={address}"]
        return [*start, *_simt.command_for(device), sys.executable, "-m", "shapefuzz", *self.paths]

    def serve(self) -> NoReturn:
        """As a fresh worker. With no address it only tells whether the device opens."""
        prefix, _, search = os.environ.pop(_ADDRESS).partition(" ")
        number, _, file = search.partition(" ")

        def serve(contract: _core.Contract) -> NoReturn:
            _core.serve([(f"{prefix}/holds", contract)], Worker())

        def serve_from(suite: Suite | None) -> int:
            for item in suite.items if suite and search else []:
                own = prefix_of(item) + (f"-{number}" if number != "1" else "")
                if suite and own == prefix and item.path.resolve() == Path(file):
                    raise UsageError(suite.visit(item, int(number), serve))
            for target in self._declared(suite):
                if target.prefix == prefix:
                    serve(target.contract)
            raise UsageError(f"a new worker does not find {prefix}")

        if search:
            self._left_out = {
                one for one in test_files(self.paths) if one.name.startswith("test_")
            } - {Path(file)}
        if prefix:
            self.with_tests(serve_from)
        _core.serve([], Worker())
