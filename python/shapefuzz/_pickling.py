"""Carries a contract to a new interpreter, with the kernels and extensions that it calls."""

from __future__ import annotations

import functools
import gc
import importlib
import importlib.util
import io
import linecache
import marshal
import pickle
import re
import sys
import types
from importlib.machinery import ExtensionFileLoader
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import torch

_operators_of_sender: set[str] = set()


def _path_of_extension(module: object) -> str | None:
    loader = vars(module).get("__loader__") if isinstance(module, types.ModuleType) else None
    return loader.path if isinstance(loader, ExtensionFileLoader) else None


@functools.cache
def _extension(name: str, path: str) -> types.ModuleType:
    """One from `torch.utils.cpp_extension.load` cannot be imported by its name."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        spec = importlib.util.spec_from_file_location(name, path)
        if error.name != name or spec is None or spec.loader is None:
            raise
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _extension_with(function: types.BuiltinFunctionType) -> object:
    def has_it(module: object) -> bool:
        return bool(_path_of_extension(module)) and vars(module).get(function.__name__) is function

    if function.__module__ in sys.modules or not function.__module__:
        module = sys.modules.get(function.__module__)
        return module if has_it(module) else None
    return next(
        (one for one in gc.get_objects() if type(one) is types.ModuleType and has_it(one)), None
    )


def _is_triton_kernel(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("triton"), "JITFunction", ()))


def _jitted(kind: Any, function: Any, lines: list[str], options: dict[str, Any]) -> object:
    # Triton reads the source, which for a notebook's cell is in no file.
    file = function.__code__.co_filename
    linecache.cache[file] = (0, None, lines, file)
    return kind(function, **options)


def _torch_operator(names: list[str]) -> object:
    return functools.reduce(getattr, names, torch.ops)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if _is_triton_kernel(value):
            names = ["do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline"]
            options = {name: getattr(value, name) for name in names} | {"repr": value._repr}
            lines = linecache.getlines(value.fn.__code__.co_filename)
            return _jitted, (type(value), value.fn, lines, options)
        if isinstance(value, types.CodeType):
            # cloudpickle would drop the name of its file, which reports give.
            return marshal.loads, (marshal.dumps(value),)
        if path := _path_of_extension(value):
            return _extension, (value.__name__, path)
        if isinstance(value, types.BuiltinFunctionType) and (module := _extension_with(value)):
            return getattr, (module, value.__name__)
        if isinstance(value, torch._ops.OpOverload | torch._ops.OpOverloadPacket):
            return _torch_operator, (str(value).split("."),)
        if isinstance(value, torch._ops._OpNamespace):
            return _torch_operator, ([value.name],)
        if isinstance(value, types.ModuleType) and type(value) is not types.ModuleType:
            # Such as torch.ops.
            for name, module in list(sys.modules.items()):
                if module is value:
                    return importlib.import_module, (name,)
        return super().reducer_override(value)


def _extends_torch(module: types.ModuleType) -> bool:
    path = _path_of_extension(module)
    if path is None or module.__name__.partition(".")[0] in ("torch", "functorch"):
        return False
    with open(path, "rb") as file:
        return b"libc10.so" in file.read(1 << 22)


def _own_operators() -> set[str]:
    names = torch._C._dispatch_get_all_op_names()
    return {name.partition(".")[0] for name in names if not name.startswith("aten::")}


def lost_operator(message: str) -> str | None:
    """The operator that an error misses, if the interpreter that pickled the contract had it."""
    found = re.match(r"'_OpNamespace' '(\w+)' object has no attribute '(\w+)'", message)
    name = found and "::".join(found.groups())
    return name if name in _operators_of_sender else None


def dumps(value: object) -> bytes:
    stream = io.BytesIO()
    # Loading these is what defines their operators in torch.ops.
    extensions = list(filter(_extends_torch, list(sys.modules.values())))
    _Pickler(stream).dump((extensions, sorted(torch.ops.loaded_libraries), _own_operators()))
    _Pickler(stream).dump(value)
    return stream.getvalue()


def loads(pickled: bytes) -> Any:
    stream = io.BytesIO(pickled)
    _, libraries, operators = pickle.load(stream)
    _operators_of_sender.update(operators)
    for library in libraries:
        torch.ops.load_library(library)
    return pickle.load(stream)
