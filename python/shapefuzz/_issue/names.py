"""The names of a program, and which things it can import."""

from __future__ import annotations

import builtins
import itertools
import keyword
import re
import sys
from collections.abc import Collection
from types import ModuleType
from typing import Any

from shapefuzz import _frames

_RESERVED = {*vars(builtins), *keyword.kwlist}
#: They hold functions of C++ under other names than those have.
_HOMES = ("torch", "torch.nn.functional", "torch.linalg", "torch.fft", "torch.special")


class UnwritableError(Exception):
    """No code would make this value. The message says which."""


def unused_name(wanted: str, *taken: Collection[str]) -> str:
    word = re.sub(r"\W+", "_", wanted) or "value"
    word = word if word.isidentifier() else f"value_{word}"
    word += "_" * (word in _RESERVED)
    numbered = (f"{word}_{number}" for number in itertools.count(2))
    return next(
        one for one in itertools.chain([word], numbered) if all(one not in some for some in taken)
    )


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("shapefuzz", "_shapefuzz_simt")


def is_library(module: str) -> bool:
    """Whether it is of neither Python nor torch."""
    top = module.partition(".")[0]
    return top.isidentifier() and top != "torch" and top not in sys.stdlib_module_names


def is_importable(name: str) -> bool:
    """Whether a reader has that module: it is installed, or in a package that is not of tests."""
    module = sys.modules.get(name)
    if module is None or name == "__main__" or is_ours(name):
        return False
    file = getattr(module, "__file__", None)
    if not isinstance(file, str):
        top = name.partition(".")[0]
        return name in sys.builtin_module_names or (top != name and is_importable(top))
    is_of_tests = any(re.fullmatch(r"(conf)?tests?(_.*)?|.*_test", one) for one in name.split("."))
    return not _frames.is_users(file) or (bool(module.__package__) and not is_of_tests)


def _holds(module: ModuleType | None, path: str, value: object) -> bool:
    first, *rest = path.split(".")
    # Not by `getattr`, which may import half of a library.
    found: Any = vars(module).get(first) if module else None
    for part in rest:
        found = getattr(found, part, None)
    return found is value


def home_of(value: object) -> tuple[str, str] | None:
    """The module nearest to the top from which to import it, and its path there."""
    own = getattr(value, "__module__", None)
    own = own if isinstance(own, str) else ""
    paths = [getattr(value, name, None) for name in ("__qualname__", "__name__")]
    parts = own.split(".")
    for module in (".".join(parts[:count]) for count in range(1, len(parts) + 1)):
        for path in paths:
            is_there = isinstance(path, str) and _holds(sys.modules.get(module), path, value)
            if is_there and is_importable(module) and not module.startswith("torch._C"):
                return module, str(path)
    for module in _HOMES if parts[0] == "torch" else ():
        for name, held in vars(sys.modules[module]).items():
            if held is value:
                return module, name
    return None
