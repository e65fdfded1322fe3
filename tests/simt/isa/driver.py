"""Enough of CUDA's driver API to run PTX, on simt or on a GPU."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from importlib.util import find_spec
from pathlib import Path

import numpy as np


def simt_library() -> str:
    spec = find_spec("_shapefuzz_simt")
    assert spec is not None, "shapefuzz is not installed"
    return str(Path(next(iter(spec.submodule_search_locations or ()))) / "libshapefuzz_simt.so")


class DriverError(Exception):
    pass


class Driver:
    """simt's library has the soname of NVIDIA's, so a process can have only one of them."""

    def __init__(self, library: str) -> None:
        self._library = ctypes.CDLL(library)
        device, context = c_int(), c_void_p()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(device), 0)
        self._call("cuDevicePrimaryCtxRetain", byref(context), device)
        self._call("cuCtxSetCurrent", context)

    def _call(self, name: str, *arguments: object) -> None:
        if status := getattr(self._library, name)(*arguments):
            raise DriverError(f"{name} gave error {status}")

    def load(self, ptx: str) -> c_void_p:
        module = c_void_p()
        self._call("cuModuleLoadData", byref(module), ptx.encode())
        return module

    def launch(
        self, module: c_void_p, name: str, blocks: int, threads: int, pointers: Sequence[c_uint64]
    ) -> None:
        kernel = c_void_p()
        self._call("cuModuleGetFunction", byref(kernel), module, name.encode())
        arguments = (c_void_p * len(pointers))(*map(ctypes.addressof, pointers))
        self._call("cuLaunchKernel", kernel, blocks, 1, 1, threads, 1, 1, 0, None, arguments, None)
        self._call("cuCtxSynchronize")

    def allocate(self, size: int) -> c_uint64:
        pointer = c_uint64()
        self._call("cuMemAlloc_v2", byref(pointer), c_size_t(size))
        return pointer

    def free(self, pointer: c_uint64) -> None:
        self._call("cuMemFree_v2", pointer)

    def write(self, pointer: c_uint64, array: np.ndarray) -> None:
        self._call("cuMemcpyHtoD_v2", pointer, c_void_p(array.ctypes.data), c_size_t(array.nbytes))

    def read(self, pointer: c_uint64, array: np.ndarray) -> None:
        self._call("cuMemcpyDtoH_v2", c_void_p(array.ctypes.data), pointer, c_size_t(array.nbytes))
