"""Runs a search from a new interpreter, for a process whose forks cannot use the GPU or simt.

That interpreter never touches CUDA or the user's code, so it can fork workers quickly. Each of them
unpickles the contract.
"""

from __future__ import annotations

import ctypes
import os
import pickle
import signal
import subprocess
import sys
from typing import Any

from shapefuzz import _core, _pickling, _simt
from shapefuzz._contract import Contract
from shapefuzz._options import Checked
from shapefuzz._worker import Contracts, Worker

_PR_SET_PDEATHSIG = 1
_START = "import sys; sys.path[:] = sys.argv[1:]; from shapefuzz import _spawn; _spawn.serve()"


def search(property_id: str, contract: Contract, job: Checked) -> list[dict[str, Any]]:
    is_simulated = job.get("device") == "simt"
    try:
        pickled = _pickling.dumps((property_id, contract))
    except Exception as error:
        other_way = (
            "start with `python -m shapefuzz simt --`" if is_simulated else "pass isolate=False"
        )
        raise TypeError(
            f"{contract.name} has to run in a new interpreter, and cannot be pickled ({error}); "
            f"make what it needs inside it, or {other_way}"
        ) from error
    outline = contract._build().outline()
    request = pickle.dumps((property_id, outline, pickled, job))
    command = [sys.executable, "-c", _START, *map(os.fspath, sys.path)]
    environment = {**os.environ, **(_simt.variables() if is_simulated else {})}
    ended = subprocess.run(
        command, input=request, env=environment, capture_output=True, check=False
    )
    if ended.returncode != 0:
        raise RuntimeError(
            "the search's interpreter failed:\n" + ended.stderr.decode(errors="replace")
        )
    answer: list[dict[str, Any]] | Exception = pickle.loads(ended.stdout)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _unpickled(pickled: bytes) -> Contracts:
    property_id, contract = _pickling.loads(pickled)
    return [(property_id, contract._build())]


def serve() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    property_id, outline, pickled, job = pickle.load(sys.stdin.buffer)
    answer: object
    try:
        contracts = [(property_id, _core.outlined(outline))]
        answer = _core.search(contracts, Worker(load=lambda: _unpickled(pickled)), job)
    except (ValueError, RuntimeError) as error:
        answer = error
    pickle.dump(answer, sys.stdout.buffer)
