"""Python runs this as it starts, when its folder is on PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import sys


def _load(name: str, folders: list[str]) -> None:
    spec = importlib.machinery.PathFinder.find_spec(name, folders)
    if spec is not None and spec.loader is not None:
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])


_HERE = os.path.dirname(__file__)
_load("_shapefuzz_simt", [os.path.dirname(os.path.dirname(_HERE))])
sys.modules["_shapefuzz_simt"].watch_imports()
# The one that this hides.
_load("sitecustomize", [folder for folder in sys.path if folder != _HERE])
