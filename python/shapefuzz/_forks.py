"""What workers can still do when they are forks of a process that has started CUDA.

`torch.cuda.is_available()` is enough to start it. Such a fork can run cases on the CPU. Once one of
them needs CUDA, the search ends without a verdict, and begins again from a new interpreter.
"""

from __future__ import annotations

import mmap
import signal
import sys
from pathlib import Path
from typing import NoReturn

import torch

from shapefuzz import _core, _simt

#: Each `step` of an optimizer calls one, to ask CUDA whether a graph is being captured.
_CAPTURE_CHECKS = ("_cuda_graph_capture_health_check", "_accelerator_graph_capture_health_check")


class SpoiltByForkError(Exception):
    """The workers of this search have to come from a new interpreter."""


def _is_autograds(thread: Path) -> bool:
    try:
        return (thread / "comm").read_bytes().startswith(b"pt_autograd")
    except OSError:
        # It has ended.
        return False


def has_started_cuda() -> bool:
    if _simt.is_active():
        # simt survives a fork, but the thread that a backward pass starts for it does not.
        return any(_is_autograds(thread) for thread in Path("/proc/self/task").iterdir())
    return bool(torch.cuda.is_initialized()) or _core.has_started_cuda()


class ForkGuard:
    """Made in the process that has started CUDA, and shared with its forks."""

    def __init__(self) -> None:
        self._may_hold_cuda_tensors = torch.cuda.is_initialized()
        self._is_cuda_needed = mmap.mmap(-1, 1)

    def enter_worker(self, is_on_gpu: bool) -> None:
        if is_on_gpu or self._may_hold_cuda_tensors:
            self._give_up()
        try:
            # Where there is a GPU, the first backward pass starts threads that a fork lacks.
            with torch.inference_mode(False), torch.enable_grad():
                torch.ones((), requires_grad=True).backward()
        except RuntimeError:
            self._give_up()
        # Not left to torch's own error, which the code under test might catch.
        for name, module in list(sys.modules.items()):
            if name.split(".")[:2] == ["torch", "cuda"] and "_lazy_init" in vars(module):
                vars(module)["_lazy_init"] = self._give_up
        for name in _CAPTURE_CHECKS:
            if hasattr(torch.optim.Optimizer, name):
                setattr(torch.optim.Optimizer, name, lambda _: None)

    def on_error(self, message: str) -> None:
        """In a worker."""
        if _core.is_error_of_a_fork(message):
            self._give_up()

    def raise_if_given_up(self) -> None:
        """In the supervisor."""
        if self._is_cuda_needed[0]:
            raise SpoiltByForkError

    def _give_up(self) -> NoReturn:
        """Waits to be killed, since any answer would be a false one."""
        self._is_cuda_needed[0] = 1
        while True:
            signal.pause()
