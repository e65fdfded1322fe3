"""Prepares a process, and torch in it, to run cases."""

from __future__ import annotations

import contextlib
import faulthandler
import pickle
import random
import sys

import torch

from shapefuzz import _core
from shapefuzz._operators import OperatorCall, OperatorLog

#: Starts the error of a worker that has to come from a new interpreter instead.
SPOILT_BY_FORK = "this process has used a GPU, and a fork of it cannot"


def seed_everything(seed: int) -> None:
    torch.default_generator.manual_seed(seed)
    random.seed(seed)
    # Not imported here: only code that has imported it can have drawn from it.
    if (numpy_random := sys.modules.get("numpy.random")) is not None:
        numpy_random.seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)


class Worker:
    """The engine calls these in each worker, or with `in_process` in the user's own process."""

    torch_version = str(torch.__version__).partition("+")[0]

    def __init__(self, *, in_process: bool = False, pickled: bytes | None = None) -> None:
        self._in_process = in_process
        self._pickled = pickled
        # Held, since freeing one that a worker has replaced would close its descriptor.
        self._outer_streams = sys.stdout, sys.stderr
        self._log = OperatorLog()
        self._logging = contextlib.ExitStack()

    def open(self, device: str, number: int) -> list[tuple[str, _core.Contract]] | None:
        """Returns the properties, if they came pickled."""
        if not self._in_process:
            self._take_over_process(device)
        if device == "cuda":
            if not torch.cuda.is_available():
                raise RuntimeError(f'device="cuda": torch {torch.__version__} finds no GPU to use')
            if not self._in_process:
                torch.cuda.set_device(number % torch.cuda.device_count())
            self.wait_for_device()
        if self._pickled is None:
            return None
        property_id, contract = pickle.loads(self._pickled)
        return [(property_id, contract._build())]

    def _take_over_process(self, device: str) -> None:
        # An OpenMP pool does not survive a fork, and the first parallel operator would hang.
        torch.set_num_threads(1)
        # The supervisor reads the descriptors, not what pytest or a notebook puts in their place.
        sys.stdout = sys.stderr = open(2, "w", 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        faulthandler.enable(2, all_threads=False)
        if torch.version.cuda is None or self._pickled is not None:
            return
        try:
            with torch.inference_mode(False), torch.enable_grad():
                torch.ones((), requires_grad=True).backward()
            if torch.cuda._is_in_bad_fork():
                raise RuntimeError("CUDA is set up already")
            if device == "cuda":
                torch.cuda.init()
        except RuntimeError as error:
            raise RuntimeError(f"{SPOILT_BY_FORK}: {error}") from None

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

    def wait_for_device(self) -> None:
        torch.cuda.synchronize()
