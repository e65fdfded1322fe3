"""The environment of a process that has simt for its GPU."""

from __future__ import annotations

import ctypes
import json
import os
import shutil
import sys
from pathlib import Path

_BRIDGE = Path(__file__).parent.with_name("_shapefuzz_simt")
_RUNTIME = "libshapefuzz_simt.so"
#: Set by `restart`: the values that its variables had before.
_BEFORE = "SHAPEFUZZ_BEFORE_SIMT"
_KEEP_PTX = "-lineinfo --no-compress -cudart shared -gencode arch=compute_86,code=compute_86"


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


def has_restarted() -> bool:
    return _BEFORE in os.environ


def restart() -> None:
    """Runs this command again, with simt. Returns if it has that already."""
    if is_active() or has_restarted():
        return
    added = variables()
    before = json.dumps({name: os.environ.get(name) for name in added})
    os.execve(sys.executable, sys.orig_argv, {**os.environ, **added, _BEFORE: before})


def command_for(device: str) -> list[str]:
    """The start of a command whose process is for that device. Only a GPU's undoes a `restart`."""
    changes: dict[str, str | None] = {}
    if device == "simt":
        changes.update(variables())
    elif device != "cpu" and has_restarted():
        changes.update(json.loads(os.environ[_BEFORE]), **{_BEFORE: None})
    unset = [f"--unset={name}" for name, value in changes.items() if value is None]
    return ["env", *unset, *(f"{name}={one}" for name, one in changes.items() if one is not None)]
