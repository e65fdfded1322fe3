"""Runs one command on the targets of some files."""

from __future__ import annotations

import functools
import importlib.util
import os
import runpy
import shlex
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import torch

from shapefuzz import _core, _simt
from shapefuzz._forks import has_started_cuda
from shapefuzz._options import CORPUS, OUT
from shapefuzz._orphans import corpora_for
from shapefuzz._selection import Selection, file_of, names_simt, test_files
from shapefuzz._targets import Missed, Target, UsageError, declared_targets, refuse_shared_ids
from shapefuzz._test_context import folders_named, overridden, prefix_of
from shapefuzz._unreached import Collected, Unreached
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


def _reproduce(*arguments: Any) -> object:
    # Here, since only `repro --issue` needs it.
    from shapefuzz._issue import reproduce

    return reproduce(*arguments)


def _refuse_lost_cases(suite: Suite) -> None:
    if lost := [one.message for one in suite.kept.without_test() if one.is_certain]:
        raise UsageError("\n".join(lost))


class Command:
    def __init__(self, paths: list[str], words: list[str]) -> None:
        self.paths, self.words = paths, words
        self.verb = ""
        self.given: set[str] = set()
        self.corpus: str | None = None
        self.reads_corpus = False
        self._is_strict = False
        #: The files and folders that `replay` names.
        self._replayed: list[str] = []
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
            self._replayed = arguments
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
        return declared_targets(self.paths, suite.declared if suite else set())

    def run(self, suite: Suite | None) -> int:
        if suite and self.reads_corpus:
            _refuse_lost_cases(suite)
        targets = self._declared(suite)
        if suite:
            needed = self._selection.tests(suite.items, [target.prefix for target in targets])
            targets += [one for item in needed for one in suite.targets_of(item)]
        refuse_shared_ids(targets)
        collected = suite.collected if suite else Collected(set(map(file_of, self.paths)))
        unreached = Unreached(self.paths, self._selection, collected, self._is_strict)
        corpus = self._corpus_for(targets, suite, unreached)
        if self.reads_corpus or self.verb == "replay":
            cases = self._replayed or ([self.corpus] if self.corpus else corpus)
            targets = unreached.with_stand_ins(targets, cases, self.verb)
        if not targets and not self._is_strict:
            raise UsageError(
                "name a FILE.py that has an sf.target, or tests that use sf.given or sf.check"
            )
        return self.search(targets, corpus)

    def _corpus_for(
        self, targets: list[Target], suite: Suite | None, unreached: Unreached
    ) -> list[str]:
        """The folders to read if the command names none."""
        reads_all = self.reads_corpus and not self.corpus
        own = [str(suite.corpus)] if suite and suite.corpus else []
        own += [folder for target in targets for folder in target.options.get("corpus", [])]
        own += unreached.own_folders() if reads_all else []
        if missing := [one for one in own if not (os.path.isdir(one) or self.corpus)]:
            raise UsageError(f"corpus: there is no folder {missing[0]}")
        if suite and reads_all:
            for folder in own:
                suite.kept.read(Path(folder))
            _refuse_lost_cases(suite)
        files = dict.fromkeys(target.file for target in targets)
        usual = [one for file in files for one in folders_named(CORPUS, Path.cwd(), file)]
        # Also those beside a test that is skipped, or gone.
        usual += corpora_for(map(file_of, self.paths), Path.cwd()) if reads_all else []
        return list(dict.fromkeys([*own, *map(str, usual)]))

    def search(self, targets: list[Target], corpus: list[str]) -> int:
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
            "corpus": corpus or [CORPUS],
            "command": os.environ.get(_WRAPPER) or shlex.join([*_NAME.split(), *self.paths]),
            "worker_command": functools.partial(self._fresh_worker, "", False, "cuda"),
            "reproduce": _reproduce,
        }
        contracts = [(f"{target.prefix}/holds", target.contract) for target in targets]
        worker = Worker(load=lambda: self._live)
        return _core.run_command(contracts, worker, [_NAME, *self.words], program)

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
