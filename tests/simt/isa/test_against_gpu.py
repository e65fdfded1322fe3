"""simt against a real GPU, on the forms of test_instructions.py.

SHAPEFUZZ_OTHER_DRIVER names a library to use in place of NVIDIA's, with or without a GPU.
"""

import multiprocessing
import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import numpy as np
import pytest
from driver import Driver, simt_library
from kernels import run
from table import FORMS
from verdicts import against_gpu

OTHER_DRIVER = os.environ.get("SHAPEFUZZ_OTHER_DRIVER")
WORKERS = min(len(os.sched_getaffinity(0)), 12)


def machine_has_gpu() -> bool:
    listed = subprocess.run("nvidia-smi -L", shell=True, capture_output=True, check=False)
    return listed.stdout.startswith(b"GPU ") or Path("/dev/nvidiactl").exists()


def run_share(library: str, share: Sequence[int]) -> list[np.ndarray | str]:
    return run(Driver(library), [FORMS[index] for index in share])


def run_all(library: str) -> list[np.ndarray | str]:
    """In new processes, which keeps the two libraries apart and compiles on several cores."""
    results: dict[int, np.ndarray | str] = {}
    shares: list[Sequence[int]] = [range(first, len(FORMS), WORKERS) for first in range(WORKERS)]
    # After a fault a GPU refuses every call of that process, so the later forms get another.
    for _ in range(4):
        with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
            for share, part in zip(
                shares, pool.map(run_share, repeat(library), shares), strict=True
            ):
                results.update(zip(share, part, strict=True))
        failed = ([index for index in share if isinstance(results[index], str)] for share in shares)
        shares = [share[1:] for share in failed if len(share) > 1]
    return [results[index] for index in range(len(FORMS))]


@pytest.mark.skipif(not (OTHER_DRIVER or machine_has_gpu()), reason="this machine has no GPU")
def test_results_are_those_of_a_gpu() -> None:
    verdicts = map(
        against_gpu, FORMS, run_all(simt_library()), run_all(OTHER_DRIVER or "libcuda.so.1")
    )
    if wrong := [verdict for verdict in verdicts if verdict]:
        pytest.fail("\n".join([f"{len(wrong)} of {len(FORMS)} forms:", *wrong]), pytrace=False)
