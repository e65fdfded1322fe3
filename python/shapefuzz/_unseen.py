"""Failures that would not reach the caller of a function, and so would pass unseen."""

from __future__ import annotations

import contextlib
import inspect
import sys
import threading
import unittest
from collections.abc import AsyncIterator, Iterator
from typing import Any

from shapefuzz import _core

#: The modules that may be loaded, and their classes whose `test` swallows a failure.
_SUBTESTS = {"_pytest.subtests": "Subtests", "pytest_subtests.plugin": "SubTests"}
#: For a thread that the case started and did not join.
_SECONDS_TO_JOIN = 0.1


async def _awaited(result: Any) -> object:
    return await result


async def _collected(results: AsyncIterator[object]) -> list[object]:
    return [one async for one in results]


def completed(result: object) -> object:
    """The body of a coroutine or a generator runs only when something asks for its result."""
    if inspect.isgenerator(result):
        return list(result)
    if not inspect.isasyncgen(result) and not inspect.isawaitable(result):
        return result
    # Here, since it takes longer to import than a short search takes to run.
    import asyncio

    return asyncio.run(_collected(result) if inspect.isasyncgen(result) else _awaited(result))


def _times_compiler_gave_up() -> int:
    """Past its limit, torch.compile runs the function as plain Python, and only logs a warning."""
    counters = getattr(sys.modules.get("torch._dynamo.utils"), "counters", {})
    return sum(
        count
        for reason, count in counters.get("unimplemented", {}).items()
        if any(words in reason for words in ("recompile limit", "recompile_limit", "size_limit"))
    )


def _plain_block(*_args: object, **_kwargs: object) -> contextlib.nullcontext[None]:
    return contextlib.nullcontext()


class Watch:
    """Lasts as long as a search. Forked workers inherit it."""

    def __init__(self) -> None:
        self._errors: list[BaseException] = []
        self._outer_threads = set(threading.enumerate())
        self._waited_for = set(self._outer_threads)
        self._outer_hook = threading.excepthook
        self._times_given_up = _times_compiler_gave_up()
        self._undo = contextlib.ExitStack()
        for owner, name, replacement in self._replacements():
            self._undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, replacement)

    def close(self) -> None:
        self._undo.close()

    def after_case(self) -> None:
        """Raises what a thread of the case raised."""
        if threading.active_count() > 1:
            self._join_new_threads()
        if self._errors:
            error, self._errors = self._errors[0], []
            raise error
        if "torch._dynamo" in sys.modules and _times_compiler_gave_up() > self._times_given_up:
            _core.refuse_property(
                "torch.compile reached its limit on recompiles, so further cases would not run "
                "compiled. Compile with dynamic=True, mark tensors `contiguous` and start their "
                "sizes at 2, or raise torch._dynamo.config.recompile_limit"
            )

    def _replacements(self) -> Iterator[tuple[object, str, object]]:
        yield threading, "excepthook", self._keep
        # A subtest reports to its runner, of which a worker has only a copy.
        yield unittest.TestCase, "subTest", _plain_block
        for module, name in _SUBTESTS.items():
            if (owner := getattr(sys.modules.get(module), name, None)) is not None:
                yield owner, "test", _plain_block

    def _keep(self, raised: threading.ExceptHookArgs) -> None:
        if raised.thread in self._outer_threads:
            self._outer_hook(raised)
        elif raised.exc_value is not None and raised.exc_type is not SystemExit:
            self._errors.append(raised.exc_value)

    def _join_new_threads(self) -> None:
        threads = set(threading.enumerate())
        for thread in threads - self._waited_for:
            # One that is still starting, or that Python did not start, cannot be joined.
            with contextlib.suppress(RuntimeError, AssertionError):
                thread.join(_SECONDS_TO_JOIN)
        self._waited_for = threads
