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
from typing import TYPE_CHECKING, NoReturn

from shapefuzz import _core, _simt
from shapefuzz._forks import has_started_cuda
from shapefuzz._options import CORPUS, OUT
from shapefuzz._targets import Missed, Target, UsageError, declared_targets, refuse_shared_ids
from shapefuzz._test_context import folders_named, overridden
from shapefuzz._worker import Contracts, Worker

if TYPE_CHECKING:
    from shapefuzz._pytest_run import Suite

_NAME = "python -m shapefuzz"
#: Tells a fresh worker the `address` of its target.
_ADDRESS = "SHAPEFUZZ_TARGET"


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
        self._folder = os.getcwd()
        #: The contract of the test that is waiting inside its search.
        self._live: Contracts | None = None

    def parse(self) -> None:
        """Raises ValueError."""
        self.verb, arguments, self.given, self.corpus = _core.begin_command([_NAME, *self.words])
        for folder in [] if self.paths else list(filter(_holds_tests, arguments)):
            self.paths.append(os.path.join(folder, ""))
            self.words.remove(folder)
            arguments.remove(folder)
        if self.verb == "replay" and arguments:
            self.corpus = next(filter(os.path.isdir, arguments), None)
        is_replay_of_folder = self.verb == "replay" and (self.corpus or not arguments)
        self.reads_corpus = bool(is_replay_of_folder) or self.verb in ("check", "fuzz", "nightly")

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

        return run_with_pytest(self.paths, self.corpus, work)

    def _declared(self, suite: Suite | None) -> list[Target]:
        return declared_targets(self.paths, suite.collected if suite else set())

    def run(self, suite: Suite | None) -> int:
        if suite and suite.lost_cases and self.reads_corpus:
            raise UsageError(suite.lost_cases)
        targets = self._declared(suite)
        targets += [one for item in suite.items for one in suite.targets_of(item)] if suite else []
        if not targets:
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
        given = {name.removeprefix("--").replace("-", "_") for name in self.given}
        if "no_explain" in given:
            given.add("explain_time")
        if self.verb == "nightly":
            given.add("fail_fast")
        for target in targets:
            needs_simt = target.options.get("device") == "simt" and "device" not in given
            is_spawned = target.options.get("isolate", True) is not True
            target.worker_command = functools.partial(
                self._fresh_worker, target.address, is_spawned, needs_simt
            )
            target.enter = functools.partial(self._enter, target) if target.visit else None
            target.options = overridden(target.options, given)
            usual = [*map(str, folders_named(OUT, Path.cwd(), target.file)), ""][0]
            target.out = target.options.get("out", usual)
        program = {
            "targets": targets,
            "corpus": list(dict.fromkeys(corpus)) or [CORPUS],
            "command": shlex.join([*_NAME.split(), *self.paths]),
            "worker_command": functools.partial(self._fresh_worker, "", False, False),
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

    def _fresh_worker(self, address: str, is_asked_for: bool, needs_simt: bool) -> list[str]:
        """No words while a fork will do. One cannot use CUDA once a file or a fixture has."""
        added = _simt.variables() if needs_simt else {}
        if not (is_asked_for or added or has_started_cuda()):
            return []
        settings = [f"{name}={value}" for name, value in {**added, _ADDRESS: address}.items()]
        return [
            "env",
            f"--chdir={self._folder}",
            *settings,
            sys.executable,
            "-m",
            "shapefuzz",
            *self.paths,
        ]

    def serve(self, suite: Suite | None) -> NoReturn:
        """As a fresh worker. With no address it only tells whether the device opens."""
        prefix, _, search = os.environ.pop(_ADDRESS).partition(" ")

        def serve(contract: _core.Contract) -> NoReturn:
            _core.serve([(f"{prefix}/holds", contract)], Worker())

        if suite and search:
            number, _, test = search.partition(" ")
            item = next(item for item in suite.items if item.nodeid == test)
            raise UsageError(suite.visit(item, int(number), serve))
        for target in self._declared(suite):
            if target.prefix == prefix:
                serve(target.contract)
        _core.serve([], Worker())
