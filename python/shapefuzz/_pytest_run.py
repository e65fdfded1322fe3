"""Runs pytest's tests for the command line.

pytest collects them, and then hands over its loop. Each test runs once with its searches left out,
which tells what they are. It runs again whenever the engine turns to one of them, and waits inside
that search, so that workers inherit its fixtures.
"""

from __future__ import annotations

import contextlib
import functools
import io
import os
import sys
import tempfile
from collections.abc import Callable, Collection, Generator
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

import pytest_shapefuzz
from shapefuzz import _core, _frames, _test_context
from shapefuzz._contract import Contract
from shapefuzz._given import Declared
from shapefuzz._options import Checked
from shapefuzz._orphans import KeptCases
from shapefuzz._raised import is_exit
from shapefuzz._results import Failure
from shapefuzz._selection import file_of
from shapefuzz._targets import CannotRunError, Missed, Target, UsageError, missed_target
from shapefuzz._unreached import Collected

_EXPECTED_TO_FAIL = Missed("its test expects it to fail, which only pytest can judge", True)
_XFAIL = Missed("pytest expects its test to fail", True)


def _excuses_a_finding(item: pytest.Item) -> bool:
    """Whether an `xfail` mark covers sf.Failure."""
    kinds = [mark.kwargs.get("raises") or Exception for mark in item.iter_markers("xfail")]
    return any(isinstance(kind, type | tuple) and issubclass(Failure, kind) for kind in kinds)


def _has_fixtures(item: pytest.Item) -> bool:
    """Of its own choice. Its parameters are none."""
    names = set(getattr(getattr(item, "_fixtureinfo", None), "argnames", ()))
    return bool(names - set(getattr(getattr(item, "callspec", None), "params", ())))


def _may_search(function: object, seen: set[object]) -> bool:
    """Whether it names `check`, or one of the user's functions that does."""
    code = getattr(function, "__code__", None)
    if not isinstance(code, CodeType) or code in seen or not _frames.is_users(code.co_filename):
        return False
    seen.add(code)
    scope = getattr(function, "__globals__", {})
    return any(name == "check" or _may_search(scope.get(name), seen) for name in code.co_names)


def _why_missed(report: pytest.TestReport) -> Missed:
    if hasattr(report, "wasxfail") or report.longreprtext.startswith("[XPASS"):
        return _XFAIL
    if isinstance(report.longrepr, tuple):
        return Missed(report.longrepr[2].removeprefix("Skipped: "), is_skip=True)
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = [line[1:].strip() for line in report.longreprtext.splitlines() if line[:2] == "E "]
    cause = crash.message if crash else "\n".join(lines) or report.longreprtext
    text = f"{report.nodeid} fails by itself, in its {report.when}: {cause}"
    return Missed(text.encode(errors="backslashreplace").decode())


class Suite:
    """A pytest plugin. `work` runs in place of the tests, and gives the exit status."""

    def __init__(self, work: Callable[[Suite], int], left_out: Collection[Path]) -> None:
        self._work, self._left_out = work, left_out
        self.outcome: int | BaseException | None = None
        self.items: list[pytest.Item] = []
        self.declared: set[Declared] = set()
        self.collected = Collected()
        self.kept: KeptCases
        #: What to say, once anything has called `pytest.exit`. No test runs after that.
        self.exit_message = ""
        self._listed: list[pytest.Item] = []
        #: That of `--shapefuzz-corpus`, which the project's options may hold.
        self.corpus: Path | None = None
        #: The searches, by test and number, that must really run for their test to go on.
        self._expected_to_fail: set[tuple[pytest.Item, int]] = set()
        self._missed: Missed | None = None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        """The project's own options stay, but for those that are about a run of pytest's."""
        vars(config.option).update(numprocesses=0, dist="no", xmlpath=None, usepdb=False)
        for name in ("timeout", "rerunfailures"):
            config.pluginmanager.set_blocked(name)
        yield

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return collection_path.resolve() in self._left_out or None

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._listed.append(item)
        if declared := getattr(getattr(item, "obj", None), "_shapefuzz_declared", None):
            self.declared.add(declared)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo or not isinstance(skip := outcome.get_result().longrepr, tuple):
            return
        self.collected.skipped_files[collector.path.resolve()] = skip[2].removeprefix("Skipped: ")
        if not _core.is_fresh_worker():
            print(f"shapefuzz: {collector.nodeid}: {skip[2]}", file=sys.stderr)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """pytest also calls it for `pytest.exit` in a hook."""
        if is_exit(excinfo.value):
            self.exit_message = f"pytest.exit was called before any test ran: {excinfo.value}"

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            self.pytest_keyboard_interrupt(call.excinfo)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not self._missed and (not report.passed or hasattr(report, "wasxfail")):
            self._missed = _why_missed(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            return True
        self.corpus = _test_context.given_folder(session.config, "corpus")
        self.kept = session.config.stash[pytest_shapefuzz.KEPT]
        self.collected.files = {file.resolve() for file in self.kept.files}
        self.items = [
            item for item in session.items if not isinstance(item, pytest_shapefuzz.LostCases)
        ]
        for item in set(self._listed) - set(self.items):
            self.collected.note(item, "pytest's options deselect its test")
        try:
            self.outcome = self._work(self)
        except (Exception, KeyboardInterrupt) as error:
            # pytest would take it for an error of its own.
            self.outcome = error
        return True

    def _run(
        self, item: pytest.Item, on_search: Callable[[str, Contract, Checked], None]
    ) -> Missed | None:
        if self.exit_message:
            return Missed(self.exit_message)
        self._missed = None

        def search(prefix: str, contract: Contract, options: Checked) -> bool:
            on_search(prefix, contract, options)
            return (item, pytest_shapefuzz.searches) not in self._expected_to_fail

        _test_context.on_search = search
        try:
            # Fixtures of a wider scope stay from one test to the next, if the two share them.
            item.session._setupstate.teardown_exact(item)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent)
        except pytest.exit.Exception as error:
            message = f"{item.nodeid} called pytest.exit: {error}"
            self.exit_message = message.encode(errors="backslashreplace").decode()
            return Missed(self.exit_message)
        finally:
            _test_context.on_search = None
        return self._missed

    def visit(
        self, item: pytest.Item, number: int, work: Callable[[_core.Contract], None]
    ) -> Missed | None:
        has_come = False

        def search(_prefix: str, contract: Contract, _options: Checked) -> None:
            nonlocal has_come
            if pytest_shapefuzz.searches == number:
                has_come, _test_context.on_search = True, None
                work(contract._build())
                pytest.skip("the rest of the test is not needed")

        missed = self._run(item, search)
        return None if has_come else missed or Missed(f"{item.nodeid} searches only now and then")

    def targets_of(self, item: pytest.Item) -> list[Target]:
        targets: list[Target] = []
        place = "::".join([os.path.relpath(item.path), *item.nodeid.split("::")[1:]])

        test = getattr(item, "obj", None)
        is_given = hasattr(test, "_shapefuzz_declared")
        # As under pytest, since several workers would share its files and its fixtures.
        usual = {} if is_given and not _has_fixtures(item) else {"jobs": 1}

        def note(prefix: str, contract: Contract, options: Checked) -> None:
            number = pytest_shapefuzz.searches
            names = _core.outlined(contract._build().outline())
            visit = functools.partial(self.visit, item, number)
            address = f"{prefix} {number} {item.path.resolve()}"
            targets.append(Target(prefix, names, place, item.path, usual | options, visit, address))

        missed = self._run(item, note)
        if self.exit_message:
            raise CannotRunError(self.exit_message)
        last = item, len(targets)
        if missed and "DID NOT RAISE" in missed.reason and last not in self._expected_to_fail:
            self._expected_to_fail.add(last)
            return self.targets_of(item)
        self.collected.note(item, missed and missed.reason)
        is_sound = not missed or missed.is_skip
        for number, target in enumerate(targets, 1):
            if (missed is _XFAIL and _excuses_a_finding(item)) or (
                is_sound and (item, number) in self._expected_to_fail
            ):
                target.visit = lambda _: _EXPECTED_TO_FAIL
        # Only its code tells whether a test that was skipped would have searched.
        may_search = is_given or _may_search(test, set())
        # A test that fails may not have come to all its searches.
        if missed and (not missed.is_skip or (may_search and not targets)):
            prefix = _test_context.prefix_of(item) + (f"-{len(targets) + 1}" if targets else "")
            targets.append(missed_target(prefix, place, item.path, missed))
        return targets


def run_with_pytest(
    paths: list[str], left_out: Collection[Path], corpus: str | None, work: Callable[[Suite], int]
) -> int:
    files = set(map(file_of, paths))
    paths = [path for path in paths if file_of(path) not in left_out]
    options = ["--capture=no", "--quiet", "-p", "shapefuzz"]
    # This package is imported before pytest starts.
    options += ["-W", "ignore::pytest.PytestAssertRewriteWarning"]
    if len({file.name for file in files}) < len(files):
        options.append("--import-mode=importlib")
    if corpus:
        options.append(f"--shapefuzz-corpus={corpus}")
    suite = Suite(work, left_out)
    # These runs of the tests must not pass for real ones, in pytest's cache or on the terminal.
    with tempfile.TemporaryDirectory() as cache, contextlib.redirect_stdout(io.StringIO()) as said:
        pytest.main([*options, "-o", f"cache_dir={cache}", *paths], plugins=[suite])
    if isinstance(suite.outcome, BaseException):
        raise suite.outcome
    if suite.exit_message and not suite.outcome:
        raise CannotRunError(suite.exit_message)
    if suite.outcome is None:
        print(said.getvalue(), file=sys.stderr)
        raise UsageError(f"{', '.join(paths)} cannot be imported, or pytest cannot collect it")
    return suite.outcome
