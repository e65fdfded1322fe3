"""The preloaded runtime: fuzz/simt/runtime/bridge.cpp, and CUDA's own API."""

from __future__ import annotations

import contextlib
import ctypes
from array import array
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_void_p
from typing import Any, NoReturn

_PROCESS = ctypes.CDLL(None)


def _function(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((name, _PROCESS))


serve_torch = _function("shapefuzz_simt_serve_torch", None)
is_sampled = _function("shapefuzz_simt_is_sampled", c_bool)
host_address = _function("shapefuzz_simt_host_address", c_size_t, c_size_t)
launch = _function("shapefuzz_simt_launch", c_int, c_void_p, c_void_p, *[c_char_p] * 4)
copy_later = _function("cudaMemcpyAsync", c_int, c_void_p, c_void_p, c_size_t, c_int, c_void_p)
_begin_operator = _function(
    "shapefuzz_simt_begin_operator", c_int, c_char_p, c_void_p, c_bool, c_char_p, c_size_t
)
_name_tensor = _function("shapefuzz_simt_name_tensor", None, c_char_p, c_char_p)
_message = _function("shapefuzz_simt_message", c_char_p)
_lacks = _function("shapefuzz_simt_lacks", c_int, c_char_p)
_clear_error = _function("cudaGetLastError", c_int)
_load_module = _function("cuModuleLoadData", c_int, c_void_p, c_char_p)
_find_kernel = _function("cuModuleGetFunction", c_int, c_void_p, c_void_p, c_char_p)

#: Around work that is no part of a case's time. A worker of shapefuzz replaces it.
untimed: Callable[[], AbstractContextManager[None]] = contextlib.nullcontext
_is_compiling = False


@contextlib.contextmanager
def compiling() -> Iterator[None]:
    """Untimed until the outermost ends, since `torch.compile` calls Triton's compiler."""
    global _is_compiling
    was_compiling, _is_compiling = _is_compiling, True
    try:
        with contextlib.nullcontext() if was_compiling else untimed():
            yield
    finally:
        _is_compiling = was_compiling


def check(error: int) -> None:
    if error:
        _clear_error()
        raise RuntimeError(f"simt: {_message().decode(errors='replace')}")


def lacks(what: str) -> NoReturn:
    """The run can then be neither a finding nor a pass, even if the exception is caught."""
    check(_lacks(what.encode()))
    raise AssertionError(what)


def begin_operator(name: str, stream: int, makes_host_wait: bool, touched: list[int]) -> None:
    """Runs the stream's earlier work. `touched` is from `Ordering`."""
    numbers = array("q", touched).tobytes()
    what = f"torch's {name}".encode()
    check(_begin_operator(what, stream, makes_host_wait, numbers, len(touched) // 3))


def view_of(tensor: Any) -> tuple[int, ...]:
    return tensor.data_ptr(), tensor.element_size(), tensor.ndim, *tensor.shape, *tensor.stride()


def name_tensor(name: str, tensor: Any) -> None:
    _name_tensor(name.encode(), array("q", view_of(tensor)).tobytes())


def load_kernel(ptx: bytes, name: str) -> int:
    module, kernel = c_void_p(), c_void_p()
    check(_load_module(ctypes.byref(module), ptx))
    check(_find_kernel(ctypes.byref(kernel), module, name.encode()))
    return kernel.value or 0
