"""A Triton driver that hands the compiled PTX and the arguments to simt."""

from __future__ import annotations

import functools
import hashlib
import os
import struct
from array import array
from collections.abc import Callable, Iterator
from typing import Any

import triton
from triton.backends.nvidia.compiler import CUDABackend
from triton.backends.nvidia.driver import CudaDriver

from _shapefuzz_simt import autotuning, runtime

#: Hopper's, so that a kernel that is tuned for a larger GPU than simt's still runs.
_SHARED_BYTES = 227 << 10
_PROPERTIES = {
    "max_shared_mem": _SHARED_BYTES,
    "max_num_regs": 64 << 10,
    "multiprocessor_count": 2,
    "warpSize": 32,
    "sm_clock_rate": 1_500_000,
    "mem_clock_rate": 8_000_000,
    "mem_bus_width": 384,
}
#: For `struct`. Whole numbers are masked first, and so have no sign.
_CODES = {"1": "B", "8": "B", "16": "H", "32": "I", "64": "Q"}
_REAL_CODES = {"fp16": "e", "bf16": "H", "fp32": "f", "f32": "f", "fp64": "d"}

#: From the arguments to a value: indices, and names of attributes.
_Path = tuple[int | str, ...]


class _Utils:
    def get_device_properties(self, _: int) -> dict[str, int]:
        return _PROPERTIES

    def load_binary(self, name: str, ptx: bytes, *_: int) -> tuple[int, ...]:
        """The module, the function, its registers, its spills and its most threads."""
        kernel = runtime.load_kernel(ptx, name)
        return kernel, kernel, 32, 0, 1024

    def unload_module(self, _: int) -> None:
        pass


def _descriptor_fields(kind: str) -> list[tuple[_Path, str]]:
    """Without TMA, a kernel gets a tensor descriptor as a pointer and plain numbers."""
    from triton.tools.tensor_descriptor import TensorDescriptor

    axes = range(kind.partition("[")[2].partition("]")[0].count(",") + 1)
    flags = [name for name in ("padding", "round_f32_to_tf32") if hasattr(TensorDescriptor, name)]
    strides: list[tuple[_Path, str]] = [(("strides", axis), "i64") for axis in axes]
    return [
        (("base",), "*"),
        *((("shape", axis), "i64") for axis in axes),
        *strides,
        *(((name,), "padding" if name == "padding" else "i1") for name in flags),
        *((("shape", axis), "i32") for axis in axes),
        *strides,
    ]


def _leaves(kind: Any, path: _Path) -> Iterator[tuple[_Path, str]]:
    if isinstance(kind, tuple):
        for index, part in enumerate(kind):
            yield from _leaves(part, (*path, index))
    elif kind.startswith("tensordesc<"):
        yield from (((*path, *field), part) for field, part in _descriptor_fields(kind))
    else:
        yield path, kind


def _converter(kind: str) -> tuple[str, Callable[[Any], Any]]:
    if kind == "padding":
        return "B", lambda value: value == "nan"
    if kind == "bf16":
        return "H", lambda value: int.from_bytes(struct.pack("<f", value)[2:], "little")
    if kind in _REAL_CODES:
        return _REAL_CODES[kind], float
    if kind[0] not in "iu" or kind[1:] not in _CODES:
        runtime.lacks(f"Triton's arguments of type {kind}")
    mask = (1 << int(kind[1:])) - 1
    return _CODES[kind[1:]], lambda value: int(value) & mask


def _configuration(source: Any, metadata: Any) -> str:
    """Triton also makes a constant of an integer that is 1, which the user has not chosen."""
    parameters = getattr(getattr(source, "fn", None), "params", [])
    constants = getattr(source, "constants", {})
    chosen = [
        f"{one.name}={constants[key]}"
        for one in parameters
        for key in (one.name, (one.num,))
        if one.is_constexpr and key in constants
    ]
    return ", ".join([*chosen, f"num_warps={metadata.num_warps}"])


class _Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._metadata = metadata
        self._configuration = _configuration(source, metadata).encode()
        #: For each parameter of the PTX: where its argument is, its name, and how it is converted.
        self._parameters: list[tuple[_Path, str, Callable[[Any], Any] | None]] = []
        layout = "@"
        for position, (name, whole) in enumerate(source.signature.items()):
            for path, kind in _leaves(whole, (position,)):
                if kind == "constexpr":
                    continue
                code, convert = ("Q", None) if kind.startswith("*") else _converter(kind)
                layout += code
                label = str(name) + "".join(
                    f".{step}" if isinstance(step, str) else f"[{step}]" for step in path[1:]
                )
                self._parameters.append((path, label + "\n", convert))
        self._pack = struct.Struct(layout + "Q").pack

    def _scratch(self, programs: int, stream: int) -> Any:
        size = getattr(self._metadata, "global_scratch_size", 0) * programs
        if size == 0:
            return None
        allocate = triton.runtime._allocation._allocator.get()
        return allocate(size, self._metadata.global_scratch_align, stream)

    def __call__(self, x: int, y: int, z: int, stream: int, kernel: int, *rest: Any) -> None:
        _, launch_metadata, on_enter, on_exit, *arguments = rest
        values: list[Any] = []
        views: list[int] = []
        names = ""
        for path, name, convert in self._parameters:
            value: Any = arguments
            for step in path:
                value = getattr(value, step) if isinstance(step, str) else value[step]
            if convert is not None:
                values.append(convert(value))
            elif value is None or isinstance(value, int):
                values.append(value or 0)
            else:
                values.append(value.data_ptr())
                if getattr(value, "is_cpu", False) and values[-1] and not value.is_pinned():
                    raise ValueError(
                        f"Pointer argument (at {path[0]}) cannot be accessed from Triton "
                        "(cpu tensor?)"
                    )
                if hasattr(value, "shape"):
                    views += runtime.view_of(value)
                    names += name
        if on_enter is not None:
            on_enter(launch_metadata)
        if x * y * z > 0:
            metadata = self._metadata
            scratch = self._scratch(x * y * z, stream)
            packed = self._pack(*values, 0 if scratch is None else scratch.data_ptr())
            shape = x, y, z, 32 * metadata.num_warps, metadata.shared
            numbers = array("q", (*shape, metadata.launch_cooperative_grid, len(packed), *views))
            runtime.check(
                runtime.launch(
                    kernel, stream, numbers.tobytes(), packed, names.encode(), self._configuration
                )
            )
        if on_exit is not None:
            on_exit(launch_metadata)


def _start_driver(driver: Any) -> None:
    import torch

    driver.utils = _Utils()
    driver.launcher_cls = _Launcher
    super(CudaDriver, driver).__init__()
    torch.cuda.init()


def _guarded(make_stage: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(make_stage)
    def run(*args: Any, **kwargs: Any) -> Any:
        try:
            with runtime.compiling():
                return make_stage(*args, **kwargs)
        except triton.CompilationError as error:
            cause: BaseException | None = error
            while cause is not None:
                if "not supported in this architecture" in str(cause):
                    runtime.lacks(
                        "a type that needs a GPU after compute capability 8.6, such as fp8"
                    )
                cause = cause.__cause__
            raise

    return run


def install() -> None:
    # The PTX takes the place of machine code, in a cache entry of its own.
    CUDABackend.make_cubin = lambda _, ptx, *__: ptx.encode()
    CUDABackend.hash = lambda backend: f"simt-{backend.target.arch}"
    # Triton's own key lacks the file, so a kernel that has moved would be reported in the old one.
    source_hash = triton.compiler.ASTSource.hash
    triton.compiler.ASTSource.hash = lambda source: hashlib.sha256(
        os.fsencode(source_hash(source) + source.fn.fn.__code__.co_filename)
    ).hexdigest()
    CudaDriver.__init__ = _start_driver
    triton.compile = triton.compiler.compile = _guarded(triton.compile)
    # The key hashes the whole compiler, which would take each worker a second.
    if (key := getattr(triton.runtime.cache, "triton_key", None)) is not None:
        os.register_at_fork(before=key)
    autotuning.install()
