"""The pytest plugin. It lies outside the package so that starting pytest never imports torch."""

from __future__ import annotations

import pytest

#: The test that is running, from its set-up to its last report.
current_item: pytest.Item | None = None
#: Those that it has begun.
searches = 0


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
    group.addoption("--shapefuzz-no-explain", action="store_true", help="Give findings no rule")
    group.addoption(
        "--shapefuzz-in-process",
        action="store_true",
        help="Run cases in pytest's own process, for debuggers and coverage",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """A plugin that reruns a test calls this again, and not `pytest_runtest_protocol`."""
    global current_item, searches
    current_item, searches = item, 0


def pytest_runtest_logfinish() -> None:
    global current_item
    current_item = None
