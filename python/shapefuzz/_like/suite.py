"""`pytest --shapefuzz-like MODULE`: after the tests, one more for each call that they made."""

from __future__ import annotations

import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
import torch

from shapefuzz._like.inference import CannotVaryError
from shapefuzz._like.recording import Call, Recorder
from shapefuzz._results import Failure
from shapefuzz._search import check


class RecordedCall(pytest.Item):
    call: Call | None = None
    #: Why there is no call.
    message = ""
    was_skipped = False

    def runtest(self) -> None:
        if self.call is None:
            pytest.fail(self.message, pytrace=False)
        print(f"as {self.call.test} calls it")
        try:
            with torch.set_grad_enabled(self.call.has_gradients):
                check(self.call.function, self.call.example)
        except CannotVaryError as error:
            self.was_skipped = True
            pytest.skip(str(error))

    def repr_failure(self, excinfo: Any, style: Any = None) -> Any:
        is_report = isinstance(excinfo.value, Failure | RuntimeError | pytest.fail.Exception)
        return str(excinfo.value) if is_report else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"like {self.name}"


class LikeSuite:
    """A pytest plugin."""

    def __init__(self, modules: list[str]) -> None:
        self._modules = modules
        self._recorder = Recorder(modules)
        self._items: list[RecordedCall] = []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, None]:
        if isinstance(item, RecordedCall):
            yield
            return
        with self._recorder.listening(item.nodeid):
            yield

    def _add(self, session: pytest.Session, module: str, name: str, **fields: Any) -> None:
        call = fields.get("call")
        place = {"path": call.file} if call else {}
        item = RecordedCall.from_parent(session, name=name, nodeid=f"{module}::{name}", **place)
        vars(item).update(fields)
        self._items.append(item)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo or session.config.option.collectonly:
            return
        for (module, name), forms in sorted(self._recorder.calls.items()):
            for number, call in enumerate(forms.values(), 1):
                self._add(session, module, name + f"-call{number}" * (number > 1), call=call)
        self._run(session, self._items)
        searched = [item.call.module for item in self._items if item.call and not item.was_skipped]
        count = len(self._items)
        for module in self._modules:
            if not any(f"{name}.".startswith(f"{module}.") for name in searched):
                why = self._why_unchecked(module)
                message = f"--shapefuzz-like: nothing was checked, since {why} {module}"
                self._add(session, module, "calls", message=message)
        self._run(session, self._items[count:])

    def _why_unchecked(self, module: str) -> str:
        if any(f"{name}.".startswith(f"{module}.") for name, _ in self._recorder.calls):
            return "no call could be varied in"
        if module in sys.modules:
            return "no test gave a tensor to a public function of"
        return "no test imported"

    @staticmethod
    def _run(session: pytest.Session, items: list[RecordedCall]) -> None:
        session.testscollected += len(items)
        for item in items:
            if not (session.shouldfail or session.shouldstop):
                item.ihook.pytest_runtest_protocol(item=item, nextitem=None)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        """A test that passes shows no output, but its signature is what there is to keep."""
        names = {item.nodeid for item in self._items}
        reports = [
            *terminalreporter.stats.get("passed", []),
            *terminalreporter.stats.get("skipped", []),
        ]
        reports = [one for one in reports if one.nodeid in names]
        if reports:
            terminalreporter.section("shapefuzz: inferred from the tests' calls")
        for report in reports:
            terminalreporter.write_line(f"{report.outcome}  {report.nodeid}")
            said = (
                report.longrepr[2].removeprefix("Skipped: ") if report.skipped else report.capstdout
            )
            terminalreporter.write_line(said.rstrip())
