"""Makes torch and Triton use simt, in a process that has its runtime preloaded.

It needs neither shapefuzz nor a particular Python, since a command may start any interpreter.
"""

from __future__ import annotations

import importlib
import importlib.abc
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

#: The module of this package whose `install` runs once each of these has been imported.
_BRIDGES = {
    "torch": "torch_bridge",
    "torch._dynamo.callback": "dynamo_bridge",
    "torch._inductor.runtime.triton_heuristics": "inductor_bridge",
    "triton": "triton_bridge",
}


class _AfterImport(importlib.abc.MetaPathFinder):
    def __init__(self) -> None:
        self._looking = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _BRIDGES or self._looking:
            return None
        self._looking = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._looking = False
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_install(module: ModuleType) -> None:
            execute(module)
            importlib.import_module(f"{__name__}.{_BRIDGES[name]}").install()

        vars(spec.loader)["exec_module"] = execute_and_install
        return spec


def watch_imports() -> None:
    sys.meta_path.insert(0, _AfterImport())
