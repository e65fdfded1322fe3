"""The pytest plugin. It lies outside the package so that starting pytest never imports torch."""

from __future__ import annotations

import sys
import unittest
import warnings
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from shapefuzz._orphans import KeptCases, Lost

if int(pytest.__version__.partition(".")[0]) < 7:
    raise pytest.UsageError(
        f"shapefuzz needs pytest 7 or later, and this is {pytest.__version__}; "
        "upgrade it, or pass -p no:shapefuzz"
    )

#: The test that is running, from its set-up to its last report.
current_item: pytest.Item | None = None
#: Those that it has begun.
searches = 0

_COLLECTED = pytest.StashKey[set[Path]]()
KEPT: pytest.StashKey[KeptCases] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("shapefuzz", "shapefuzz (each overrides what a test asks for)")
    group.addoption("--shapefuzz-seed", type=int, metavar="N", help="The seed of every search")
    group.addoption("--shapefuzz-cases", type=int, metavar="N", help="Cases for each property")
    group.addoption(
        "--shapefuzz-time", metavar="DURATION", help="Time for each search, such as 30s"
    )
    group.addoption("--shapefuzz-timeout", metavar="DURATION", help="The limit for one case")
    group.addoption("--shapefuzz-device", choices=["cpu", "cuda"], help="Where tensors live")
    group.addoption("--shapefuzz-corpus", metavar="DIR", help="The folder of kept cases")
    group.addoption("--shapefuzz-out", metavar="DIR", help="The folder for findings")
    group.addoption("--shapefuzz-explain-time", metavar="DURATION", help="For each finding's rule")
    group.addoption("--shapefuzz-no-explain", action="store_true", help="Give findings no rule")
    group.addoption(
        "--shapefuzz-in-process",
        action="store_true",
        help="Run cases in pytest's own process, for debuggers and coverage",
    )
    group.addoption(
        "--shapefuzz-like",
        action="append",
        default=[],
        metavar="MODULE",
        help="After the tests, check each call that they made to this module, as sf.like does",
    )


def pytest_configure(config: pytest.Config) -> None:
    modules = config.getoption("shapefuzz_like")
    if not modules:
        return
    if wrong := [
        one for one in modules if not one.replace(".", "_").isidentifier() or one[-3:] == ".py"
    ]:
        raise pytest.UsageError(f"--shapefuzz-like takes a name as import does; got {wrong[0]}")
    if config.getoption("numprocesses", None):
        raise pytest.UsageError("--shapefuzz-like records calls in one process; leave out -n")
    from shapefuzz._like.suite import LikeSuite

    config.pluginmanager.register(LikeSuite(modules))


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    outcome = yield
    if isinstance(collector, pytest.Module) and not outcome.excinfo and outcome.get_result().passed:
        collector.config.stash.setdefault(_COLLECTED, set()).add(collector.path)


class LostCases(pytest.Item):
    """Stands for the kept cases that no test runs, and fails."""

    message = ""

    def runtest(self) -> None:
        pytest.fail(self.message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, "kept cases that no test runs"


def _certainly_lost(cases: Iterable[Lost]) -> str:
    """It only warns of the others."""
    messages = []
    for message, is_certain in cases:
        if is_certain:
            messages.append(message)
        else:
            warnings.warn(message, stacklevel=1)
    return "\n".join(messages)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    """Before -k and -m drop any."""
    if "shapefuzz" not in sys.modules:
        return
    from shapefuzz._orphans import KeptCases

    kept = config.stash[KEPT] = KeptCases(config, items, config.stash.get(_COLLECTED, set()))
    with warnings.catch_warnings():
        # Raised in a hook, as under -W error, it would be an internal error of pytest's.
        warnings.simplefilter("always")
        message = _certainly_lost(kept.without_test())
    if message:
        lost = LostCases.from_parent(session, name="kept_cases", nodeid="shapefuzz::kept_cases")
        lost.message = message
        items.append(lost)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """A plugin that reruns a test calls this again, and not `pytest_runtest_protocol`."""
    global current_item, searches
    current_item, searches = item, 0


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """After pytest's own, and so only if the test has passed. One of unittest's may be skipped."""
    if issubclass(getattr(item, "cls", None) or object, unittest.TestCase):
        return
    kept = item.config.stash.get(KEPT, None)
    if kept and (message := _certainly_lost(kept.without_search(item, searches))):
        pytest.fail(message, pytrace=False)


def pytest_runtest_logfinish() -> None:
    global current_item
    current_item = None


def pytest_terminal_summary(terminalreporter: Any) -> None:
    for report in terminalreporter.stats.get("passed", []):
        if any(name == "shapefuzz_known" for name, _ in report.user_properties):
            terminalreporter.write_line(f"known  {report.nodeid} fails as the corpus expects")
