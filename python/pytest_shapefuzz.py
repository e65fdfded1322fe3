"""The pytest plugin. It lies outside the package so that starting pytest never imports torch."""

from __future__ import annotations

import sys
import warnings
from pathlib import Path
from typing import Any

import pytest

#: The test that is running, from its set-up to its last report.
current_item: pytest.Item | None = None
#: Those that it has begun.
searches = 0

_FILES = pytest.StashKey[set[Path]]()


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


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> None:
    if file_path.suffix == ".py":
        parent.config.stash.setdefault(_FILES, set()).add(file_path)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Before -k and -m drop any."""
    if "shapefuzz" not in sys.modules:
        return
    from shapefuzz._orphans import orphans

    with warnings.catch_warnings():
        # Raised in a hook, as under -W error, it would be an internal error of pytest's.
        warnings.simplefilter("always")
        for message in orphans(config, items, config.stash.get(_FILES, set())):
            warnings.warn(message, stacklevel=1)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """A plugin that reruns a test calls this again, and not `pytest_runtest_protocol`."""
    global current_item, searches
    current_item, searches = item, 0


def pytest_runtest_logfinish() -> None:
    global current_item
    current_item = None


def pytest_terminal_summary(terminalreporter: Any) -> None:
    for report in terminalreporter.stats.get("passed", []):
        if any(name == "shapefuzz_known" for name, _ in report.user_properties):
            terminalreporter.write_line(f"known  {report.nodeid} fails as the corpus expects")
