"""The pytest plugin. It lies outside the package so that starting pytest never imports torch."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

#: The test that is running, from its set-up to its last report.
current_item: pytest.Item | None = None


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


def pytest_runtest_protocol(item: pytest.Item) -> None:
    global current_item
    current_item = item


def pytest_runtest_logfinish() -> None:
    global current_item
    current_item = None
