"""Runs probes in another process, so that one that crashes, hangs or writes harms nothing."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import os
import signal
import subprocess
import sys
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn, TypeVar

import torch

from shapefuzz import _pickling, _simt
from shapefuzz._like.subject import Subject, copied
from shapefuzz._worker import Worker

T = TypeVar("T")

_PR_SET_PDEATHSIG = 1
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; from shapefuzz._like import process; "
    "process.serve_spawned(int(sys.argv[1]))"
)
#: For imports and lazy set-up, on top of the timeout.
_WARM_UP = 60.0


class DiedError(Exception):
    """The call crashed or hung."""


def _serve(connection: Connection, subject: Subject, device: str) -> NoReturn:
    try:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in range(3):
            os.dup2(nowhere, descriptor)
        worker = Worker()
        worker.open(device, None)
        faulthandler.disable()
        if subject.device != "cpu" and not subject.is_on_gpu:
            subject.function = subject.moved(subject.function, subject.device)
            if subject.reference is not None:
                subject.reference = subject.moved(subject.reference, subject.device)
            subject.arguments = copied(subject.arguments, subject.device)
        warnings.simplefilter("ignore")
        # The fused attention of a CPU takes sizes that disagree, and reads past the smaller.
        torch.backends.cuda.enable_flash_sdp(False)
        if "torch._dynamo" in sys.modules:
            # Each probe would compile anew.
            torch._dynamo.config.disable = True
        while True:
            task, arguments = connection.recv()
            try:
                connection.send(task(subject, *arguments))
            except Exception as error:
                connection.send(RuntimeError(f"like could not make its arguments: {error!r}"))
    except Exception as error:
        connection.send(RuntimeError(f"like could not start its probes: {error}"))
    finally:
        os._exit(0)


def serve_spawned(descriptor: int) -> NoReturn:
    connection = Connection(descriptor)
    subject, device, wants_gradients = _pickling.loads(connection.recv_bytes())
    torch.set_grad_enabled(wants_gradients)
    _serve(connection, subject, device)


class Process:
    """It starts when it is first needed, and again after it has died."""

    def __init__(self, subject: Subject, device: str, timeout: float, is_spawned: bool) -> None:
        self._subject, self._device = subject, device
        self._timeout, self._is_spawned = timeout, is_spawned
        self._child: tuple[int, Connection] | None = None
        self._spawned: subprocess.Popen[bytes] | None = None

    def _spawn(self, ours: Connection, theirs: Connection) -> int:
        try:
            pickled = _pickling.dumps((self._subject, self._device, torch.is_grad_enabled()))
        except Exception as error:
            raise TypeError(
                f"like needs a new interpreter for the example, and cannot pickle it ({error}); "
                "give an example on the CPU, or a signature"
            ) from error
        command = [sys.executable, "-c", _START, str(theirs.fileno()), *map(os.fspath, sys.path)]
        environment = {**os.environ, **(_simt.variables() if self._device == "simt" else {})}
        self._spawned = subprocess.Popen(command, pass_fds=[theirs.fileno()], env=environment)
        theirs.close()
        ours.send_bytes(pickled)
        return self._spawned.pid

    def _start(self) -> tuple[int, Connection]:
        ours, theirs = Pipe()
        if self._is_spawned:
            return self._spawn(ours, theirs), ours
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            pid = os.fork()
        if pid == 0:
            ours.close()
            _serve(theirs, self._subject, self._device)
        theirs.close()
        return pid, ours

    def run(self, task: Callable[..., T], *arguments: object, patience: float = 1) -> T:
        """`task(subject, *arguments)`. Raises DiedError."""
        timeout = self._timeout * patience
        if self._child is None:
            self._child = self._start()
            timeout = timeout + _WARM_UP if self._is_spawned else timeout * 3
        connection = self._child[1]
        try:
            connection.send((task, arguments))
            if not connection.poll(timeout):
                self.close()
                raise DiedError("it hangs")
            answer: Any = connection.recv()
        except (EOFError, ConnectionError):
            self.close()
            raise DiedError("it crashes") from None
        if isinstance(answer, RuntimeError):
            raise answer
        return answer  # type: ignore[no-any-return]

    def close(self) -> None:
        if self._child is None:
            return
        (pid, connection), self._child = self._child, None
        connection.close()
        with contextlib.suppress(ProcessLookupError, ChildProcessError):
            os.kill(pid, signal.SIGKILL)
            if self._spawned:
                self._spawned.wait()
            else:
                os.waitpid(pid, 0)
