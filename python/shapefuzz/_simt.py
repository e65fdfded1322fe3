"""Starts processes that have simt for their GPU."""

from __future__ import annotations

import collections
import ctypes
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

_BRIDGE = Path(__file__).parent.with_name("_shapefuzz_simt")
_RUNTIME = "libshapefuzz_simt.so"
_KEEP_PTX = "-lineinfo --no-compress -cudart shared -gencode arch=compute_86,code=compute_86"
_USAGE = "Usage: python -m shapefuzz simt -- COMMAND [ARGUMENT...]"


def is_active() -> bool:
    return hasattr(ctypes.CDLL(None), "shapefuzz_simt_control")


def _extended(name: str, first: list[str], last: list[str], separator: str = ":") -> dict[str, str]:
    return {name: separator.join(filter(None, [*first, os.environ.get(name), *last]))}


def variables() -> dict[str, str]:
    """What a process needs beside this one's environment."""
    if is_active():
        return {}
    nvcc = shutil.which("nvcc")
    toolkit = [str(Path(nvcc).resolve().parents[1] / "lib64")] if nvcc else []
    return {
        # By its name alone, since this list cannot hold a path with a space.
        **_extended("LD_PRELOAD", [], [_RUNTIME]),
        **_extended("LD_LIBRARY_PATH", [str(_BRIDGE)], toolkit),
        **_extended("PYTHONPATH", [str(_BRIDGE / "startup")], []),
        **_extended("NVCC_APPEND_FLAGS", [], [_KEEP_PTX], " "),
        "TORCH_CUDA_ARCH_LIST": "8.6+PTX",
        # Each tensor is then an allocation of its own, with exact bounds.
        "PYTORCH_NO_CUDA_MEMORY_CACHING": "1",
        "PYTORCH_NVML_BASED_CUDA_CHECK": "0",
        "PYTORCH_CUDA_ALLOC_CONF": "",
        "PYTORCH_ALLOC_CONF": "",
        "TRITON_INTERPRET": "0",
        # These would load machine code.
        "TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER": "0",
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        "TORCHINDUCTOR_USE_EXPERIMENTAL_BENCHMARKER": "0",
    }


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number > 1)}"


def _report(log: str, status: int) -> int:
    entries: dict[str, dict[str, str]] = collections.defaultdict(dict)
    for entry in log.split("\0")[:-1]:
        kind, _, text = entry.partition(" ")
        # The same lines fail in many launches and tests, each time at another thread.
        cause, *lines = text.split("\n")
        places = [line.rpartition(" at ")[2] for line in lines if " at " in line]
        key = f"{cause.partition(':')[0]} {places}" if kind == "fault" and places else cause
        entries[kind].setdefault(key, text)
    for text in [*entries["fault"].values(), *entries["lack"].values()]:
        print("simt:", text.replace("\n", "\n      "), end="\n\n", file=sys.stderr)
    summary = f"{_count(len(entries['kernel']), 'kernel')} ran"
    if entries["kernel"] or entries["fault"]:
        summary += f", with {_count(len(entries['fault']), 'fault')}"
    if entries["lack"]:
        summary += "; the rest could not run"
    print(f"simt: {summary}", file=sys.stderr)
    return 1 if entries["fault"] else 3 if entries["lack"] else status


def run_command(words: list[str]) -> int:
    """Gives 1 if a check fired, 3 if simt lacked something, and else the command's own status."""
    if words[:1] in (["-h"], ["--help"]):
        print(f"{_USAGE}\n\nRuns a build, a test suite or a program, with simt for its GPU.")
        return 0
    command = words[1:] if words[:1] == ["--"] else words
    if not command:
        print(_USAGE, file=sys.stderr)
        return 2
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        environment = {**os.environ, **variables(), "SHAPEFUZZ_SIMT_LOG": log.name}
        try:
            process = subprocess.Popen(command, env=environment)
        except OSError as error:
            print(f"shapefuzz: cannot start {command[0]}: {error.strerror}", file=sys.stderr)
            return 3
        # The terminal tells the command itself, and what it found so far is still printed.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        status = process.wait()
        return _report(log.read(), status if status >= 0 else 128 - status)
