"""Prepares a process, and torch in it, to run cases."""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import os
import random
import sys
from collections.abc import Callable, Iterator

import torch

from _shapefuzz_simt import autotuning
from shapefuzz import _core, _pickling, _simt, _watching
from shapefuzz._allocation import GuardedTensors, intercept_empty
from shapefuzz._forks import ForkGuard
from shapefuzz._operators import OperatorCall, OperatorLog
from shapefuzz._tensors import name_for_reports

#: Each under its property's id.
Contracts = list[tuple[str, _core.Contract]]


def seed_everything(seed: int) -> None:
    torch.default_generator.manual_seed(seed)
    random.seed(seed)
    # Not imported here: only code that has imported it can have drawn from it.
    if (numpy_random := sys.modules.get("numpy.random")) is not None:
        numpy_random.seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)


@contextlib.contextmanager
def untimed() -> Iterator[None]:
    _core.set_untimed(True)
    try:
        yield
    finally:
        _core.set_untimed(False)


def _open_simt(undo: contextlib.ExitStack) -> autotuning.Rounds:
    if torch.version.cuda is None:
        raise RuntimeError(
            f'device="simt" needs a torch that is built for CUDA, as `pip install torch` gives, '
            f"though no GPU; {torch.__version__} is not"
        )
    if not _simt.is_active():
        raise RuntimeError(
            'device="simt" has to be there before torch is imported; leave out isolate=False, or '
            "start with `python -m shapefuzz simt -- COMMAND`"
        )
    from _shapefuzz_simt import runtime

    torch.cuda.init()
    # Autograd's thread for the device would hide its operators from a trace.
    undo.enter_context(torch.autograd.set_multithreading_enabled(False))
    undo.callback(setattr, runtime, "untimed", runtime.untimed)
    runtime.untimed = untimed
    autotuning.rounds = autotuning.Rounds()
    return autotuning.rounds


class Worker:
    """The engine calls these in each worker, or with `in_process` in the user's own process."""

    torch_version = str(torch.__version__).partition("+")[0]

    def __init__(
        self,
        *,
        in_process: bool = False,
        load: Callable[[], Contracts | None] = lambda: None,
        guard: ForkGuard | None = None,
    ) -> None:
        """`load` gives a worker the properties, where the supervisor has only their names."""
        self._in_process = in_process
        self.load = load
        self._guard = guard
        # Held, since freeing one that a worker has replaced would close its descriptor.
        self._outer_streams = sys.stdout, sys.stderr
        self._log = OperatorLog()
        self._logging = contextlib.ExitStack()
        self._rounds = autotuning.Rounds()
        self._allocation: object = None
        self._log_of_calls: str | None = None
        self._undo = contextlib.ExitStack()

    def open(self, device: str, number: int | None) -> None:
        """`number` chooses among several GPUs."""
        if not self._in_process:
            self._take_over_process(device != "cpu")
            self._log_of_calls = _watching.claim_log()
            _watching.start(self._log_of_calls)
        if device == "simt":
            self._rounds = _open_simt(self._undo)
            self._allocation = intercept_empty(functools.partial(name_for_reports, ""))
        if device == "cuda":
            if not torch.cuda.is_available():
                raise RuntimeError(f'device="cuda": torch {torch.__version__} finds no GPU to use')
            if not self._in_process and number is not None:
                torch.cuda.set_device(number % torch.cuda.device_count())
            self.wait_for_device()
            # Guards would hide a read just outside a tensor from the tools that this is set for.
            if "PYTORCH_NO_CUDA_MEMORY_CACHING" not in os.environ:
                self._allocation = GuardedTensors()

    def close(self) -> None:
        """Matters only in the user's own process."""
        self._allocation = autotuning.rounds = None
        self._undo.close()

    def take_guard_hit(self) -> bool:
        return isinstance(self._allocation, GuardedTensors) and self._allocation.take_hit()

    def _take_over_process(self, is_on_gpu: bool) -> None:
        # An OpenMP pool does not survive a fork, and the first parallel operator would hang.
        torch.set_num_threads(1)
        # The supervisor reads the descriptors, not what pytest or a notebook puts in their place.
        sys.stdout = sys.stderr = open(2, "w", 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        faulthandler.enable(2, all_threads=False)
        if self._guard:
            self._guard.enter_worker(is_on_gpu)

    def on_error(self, message: str) -> None:
        """For each exception of the code under test."""
        if self._guard:
            self._guard.on_error(message)
        if (name := _pickling.lost_operator(message)) and _simt.is_active():
            from _shapefuzz_simt import runtime

            # The case is refused once it has ended.
            with contextlib.suppress(RuntimeError):
                runtime.lacks(
                    f"the operator {name} in the search's new interpreter; define it in a module "
                    "that your function uses, or start with `python -m shapefuzz simt --`"
                )

    def tick(self) -> None:
        """In the supervisor, many times a second. What it raises ends the search."""
        if self._guard:
            self._guard.raise_if_given_up()

    def start_operator_log(self) -> None:
        self._log.calls = []
        self._logging.enter_context(self._log)

    def take_operator_log(self) -> list[OperatorCall]:
        self._logging.close()
        return self._log.calls

    def before_case(self) -> None:
        """Every case has one seed, so that a case keeps its behaviour as it is shrunk."""
        torch._C._set_grad_enabled(True)
        seed_everything(0)

    def has_another_round(self) -> bool:
        has_another = self._rounds.advance()
        # Only the round that fails is of use.
        _watching.start(self._log_of_calls if has_another else None)
        return has_another

    def leave_rounds(self) -> str:
        text = self._rounds.describe()
        self._rounds.restart()
        return text

    def wait_for_device(self) -> None:
        torch.cuda.synchronize()
