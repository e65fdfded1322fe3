"""What workers can still do when they are forks of a process that has started CUDA.

`torch.cuda.is_available()` is enough to start it. Such a fork can run cases on the CPU. Once one of
them needs CUDA, the search ends without a verdict, and begins again from a new interpreter.
"""

from __future__ import annotations

import mmap
import signal
import sys
from typing import NoReturn

import torch

#: Starts the error of a search whose workers have to come from a new interpreter instead.
SPOILT_BY_FORK = "this process has started CUDA, and a fork of it cannot use that"

#: What CUDA says there, through torch and through other libraries.
_ERRORS_OF_A_FORK = (
    "Cannot re-initialize CUDA",
    "initialization error",
    "InitializationError",
    "NOT_INITIALIZED",
    "CUDA driver initialization failed",
)
#: Each `step` of an optimizer calls one, to ask CUDA whether a graph is being captured.
_CAPTURE_CHECKS = ("_cuda_graph_capture_health_check", "_accelerator_graph_capture_health_check")


class ForkGuard:
    """Made in the process that has started CUDA, and shared with its forks."""

    def __init__(self) -> None:
        self._may_hold_cuda_tensors = torch.cuda.is_initialized()
        self._is_cuda_needed = mmap.mmap(-1, 1)

    def enter_worker(self, device: str) -> None:
        if device == "cuda" or self._may_hold_cuda_tensors:
            raise RuntimeError(SPOILT_BY_FORK)
        try:
            # Where there is a GPU, the first backward pass starts threads that a fork lacks.
            with torch.inference_mode(False), torch.enable_grad():
                torch.ones((), requires_grad=True).backward()
        except RuntimeError as error:
            raise RuntimeError(f"{SPOILT_BY_FORK}: {error}") from None
        # Not left to torch's own error, which the code under test might catch.
        for name, module in list(sys.modules.items()):
            if name.split(".")[:2] == ["torch", "cuda"] and "_lazy_init" in vars(module):
                vars(module)["_lazy_init"] = self._give_up
        for name in _CAPTURE_CHECKS:
            if hasattr(torch.optim.Optimizer, name):
                setattr(torch.optim.Optimizer, name, lambda _: None)

    def on_error(self, message: str) -> None:
        """In a worker."""
        if any(phrase in message for phrase in _ERRORS_OF_A_FORK):
            self._give_up()

    def raise_if_given_up(self) -> None:
        """In the supervisor."""
        if self._is_cuda_needed[0]:
            raise RuntimeError(SPOILT_BY_FORK)

    def _give_up(self) -> NoReturn:
        """Waits to be killed, since any answer would be a false one."""
        self._is_cuda_needed[0] = 1
        while True:
            signal.pause()
