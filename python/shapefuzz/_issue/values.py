"""Code that makes a value again: a literal, an import, or a definition."""

from __future__ import annotations

import enum
import functools
import math
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from types import BuiltinFunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

import torch

from shapefuzz._issue import objects, sources
from shapefuzz._issue.names import UnwritableError, home_of, is_importable, is_ours, unused_name
from shapefuzz._issue.tensors import STAND_IN, STAND_IN_CODE, tensor_code
from shapefuzz._tensors import device_type

#: For what a test calls of this package.
_STAND_INS = {
    "device": "def {name}():\n    return torch.device({device!r})",
    # No AssertionError, which would pass for the fault.
    "assume": "def {name}(condition):\n    if not condition:\n        raise ValueError('unmet')",
    "fail": "def {name}(label, message):\n    raise AssertionError(label + ': ' + message)",
    "use_config": "def {name}(position):\n    '''The search used that configuration alone.'''",
}
_LINE_WIDTH = 90


def listed(start: str, parts: Iterable[str], end: str) -> str:
    parts = list(parts)
    line = f"{start}{', '.join(parts)}{end}"
    if len(line) <= _LINE_WIDTH and "\n" not in line:
        return line
    lines = "".join(f"\n{part}," for part in parts).replace("\n", "\n    ")
    return f"{start}{lines}\n{end}"


class Values:
    """`define(name, code)` gets each statement that the expressions need, in order."""

    def __init__(self, define: Callable[[str, str], None]) -> None:
        self.define = define
        self.taken = {"torch", STAND_IN}
        #: The variables of the calls, which no definition may have.
        self.reserved: set[str] = set()
        #: With each value, so that its id stays its own.
        self._names: dict[int, tuple[str, object]] = {id(torch): ("torch", torch)}
        #: While a module with many weights is written.
        self.is_abridged = False
        define("torch", "import torch")
        define(STAND_IN, STAND_IN_CODE)

    def code(
        self, value: Any, hint: str = "", name_of: Callable[[object], str | None] = lambda _: None
    ) -> str:
        """`name_of` gives the variable that already holds a value, if there is one."""
        if (known := name_of(value)) is not None:
            return known
        inner = functools.partial(self.code, name_of=name_of)
        return self._literal(value, inner) or self._dotted(value) or self.name(value, hint)

    def call(self, function: str, args: Iterable[Any], kwargs: Mapping[str, Any]) -> str:
        named = (f"{name}={self.code(one, name)}" for name, one in kwargs.items())
        return listed(f"{function}(", [*map(self.code, args), *named], ")")

    def name(self, value: Any, wanted: str = "") -> str:
        """A variable of the whole program that holds the value."""
        if id(value) in self._names:
            return self._names[id(value)][0]
        own = getattr(value, "__name__", None)
        is_named = isinstance(own, str) and own.isidentifier()
        usual = str(own) if is_named else wanted or type(value).__name__.lower()
        name = unused_name(usual if callable(value) else wanted or usual, self.taken, self.reserved)
        self.taken.add(name)
        # Equal numbers are one object, but each keeps its own name.
        if not isinstance(value, int | float | str | None):
            self._names[id(value)] = name, value
        try:
            self._define(name, value)
        except BaseException:
            self._names.pop(id(value), None)
            raise
        return name

    def _define(self, name: str, value: Any) -> None:
        if isinstance(value, ModuleType):
            if not is_importable(value.__name__):
                raise UnwritableError(f"the module {value.__name__} is not part of a library")
            alias = f" as {name}" * (name != value.__name__)
            self.define(name, f"import {value.__name__}{alias}")
        elif literal := self._literal(value, self.code):
            self.define(name, f"{name} = {literal}")
        elif home := home_of(value):
            module, path = home
            if "." in path:
                self.define(name, f"{name} = {self.name(sys.modules[module])}.{path}")
            else:
                self.define(name, f"from {module} import {path}{f' as {name}' * (name != path)}")
        elif is_ours(str(getattr(value, "__module__", ""))):
            own = getattr(value, "__name__", type(value).__name__)
            if own not in _STAND_INS:
                raise UnwritableError(f"it needs shapefuzz's own {own}")
            self.define(name, _STAND_INS[own].format(name=name, device=device_type()))
        elif not sources.define(self, name, value):
            objects.define(self, name, value)

    def _dotted(self, value: object) -> str | None:
        home = home_of(value)
        if home and home[0] == "builtins":
            return home[1]
        is_of_torch = home and home[0] in (
            "torch",
            "torch.nn",
            "torch.nn.functional",
            "torch.optim",
        )
        return ".".join(home) if home and is_of_torch else None

    def _literal(self, value: Any, code: Callable[[Any], str]) -> str | None:
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return f'float("{value}")'
        if kind in (type(None), type(...), bool, int, float, str, bytes, range, torch.dtype):
            return repr(value)
        if kind in (torch.Size, torch.device, torch.memory_format, torch.layout):
            return "torch." * (kind is torch.device) + repr(value)
        if kind is complex:
            return f"complex({code(value.real)}, {code(value.imag)})"
        if kind is slice:
            return f"slice({code(value.start)}, {code(value.stop)}, {code(value.step)})"
        if kind in (list, tuple, set, frozenset):
            parts = [code(one) for one in value]
            if kind is tuple:
                return f"({parts[0]},)" if len(parts) == 1 else listed("(", parts, ")")
            return (
                listed("[", parts, "]")
                if kind is list
                else listed(f"{kind.__name__}([", parts, "])")
            )
        if kind in (dict, OrderedDict):
            pairs = listed("{", (f"{code(key)}: {code(one)}" for key, one in value.items()), "}")
            return pairs if kind is dict else f"{self.code(kind)}({pairs})"
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return listed(f"{self.code(kind)}(", map(code, value), ")")
        if isinstance(value, enum.Enum):
            return f"{self.code(kind)}({code(value.value)})"
        return self._array(value) or self._callable(value)

    def _array(self, value: Any) -> str | None:
        if isinstance(value, torch.nn.Parameter):
            frozen = ", requires_grad=False" * (not value.requires_grad)
            return f"torch.nn.Parameter({tensor_code(value, self.is_abridged)}{frozen})"
        if isinstance(value, torch.Tensor):
            return tensor_code(value, self.is_abridged) + ".requires_grad_()" * value.requires_grad
        numpy = sys.modules.get("numpy")
        if numpy is None or not isinstance(value, numpy.ndarray | numpy.generic):
            return None
        made = f'{self.name(numpy)}.array({self.code(value.tolist())}, "{value.dtype}")'
        if isinstance(value, numpy.generic):
            return f"{made}[()]"
        return made if value.size else f"{made}.reshape({value.shape})"

    def _callable(self, value: Any) -> str | None:
        if isinstance(value, functools.partial):
            return self.call(
                self.code(functools.partial), [value.func, *value.args], value.keywords
            )
        if isinstance(value, torch._ops.OpOverload | torch._ops.OpOverloadPacket):
            return f"torch.ops.{value}"
        if isinstance(value, MethodDescriptorType):
            is_of_tensors = issubclass(torch.Tensor, value.__objclass__)
            owner = torch.Tensor if is_of_tensors else value.__objclass__
            return f"{self.code(owner)}.{value.__name__}"
        if not isinstance(value, MethodType | BuiltinFunctionType):
            return None
        if isinstance(value.__self__, ModuleType | None) or home_of(value):
            return None
        return f"{self.code(value.__self__)}.{value.__name__}"
