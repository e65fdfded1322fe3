"""The statements of one call, or of several that depend on each other, as a worker writes them."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

from shapefuzz._issue.names import unused_name
from shapefuzz._issue.tensors import tensor_code
from shapefuzz._issue.values import Values

#: Of printed tensors, here and in the program.
PRECISION = 8


def parts_of(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """What is inside its containers, each with the expression that reaches it."""
    if isinstance(value, Mapping):
        inner = [(f"{path}[{key!r}]", one) for key, one in value.items()]
    elif isinstance(value, list | tuple):
        inner = [(f"{path}[{index}]", one) for index, one in enumerate(value)]
    elif dataclasses.is_dataclass(value) and not callable(value):
        inner = [(f"{path}.{name}", one) for name, one in getattr(value, "__dict__", {}).items()]
    else:
        yield path, value
        return
    for own, part in inner:
        yield from parts_of(part, own)


def printed(value: object) -> str:
    with torch._tensor_str.printoptions(precision=PRECISION):
        return str(value)


def _options_of(optimizer: torch.optim.Optimizer) -> list[dict[str, object]]:
    return [
        {key: one for key, one in group.items() if isinstance(one, int | float | tuple)}
        for group in optimizer.param_groups
    ]


def _gradient_code(tensor: torch.Tensor) -> str:
    return tensor_code(tensor.grad) if tensor.is_leaf and tensor.grad is not None else "None"


class Script:
    """`log(event, text)` gets what `Section` in program.py reads."""

    def __init__(self, values: Values, log: Callable[[str, str], None], role: str) -> None:
        self.values, self.log, self.role = values, log, role
        #: By id: an expression, and the value, so that the id stays its own.
        self._known: dict[int, tuple[str, Any]] = {}
        self._variables: set[str] = set()
        #: By variable: a tensor, and the code of its values and its gradient as last seen.
        self._tensors: dict[str, tuple[torch.Tensor, str, str]] = {}
        self._optimizers: dict[str, tuple[torch.optim.Optimizer, list[dict[str, object]]]] = {}
        self.seed: int | None = None
        #: By expression: the tensors whose gradients a backward pass is to show.
        self.leaves: dict[str, torch.Tensor] = {}

    def name_of(self, value: object) -> str | None:
        return self._known[id(value)][0] if id(value) in self._known else None

    def know(self, value: object, expression: str) -> None:
        self._known[id(value)] = expression, value
        if isinstance(value, torch.optim.Optimizer):
            self._optimizers[expression] = value, _options_of(value)

    def forget(self, variable: str) -> None:
        starts = (f"{variable}[", f"{variable}.")
        self._known = {
            key: (path, value)
            for key, (path, value) in self._known.items()
            if path != variable and not path.startswith(starts)
        }

    def variable(self, wanted: str) -> str:
        name = unused_name(wanted, self._variables, self.values.taken, ("got", "want"))
        self._variables.add(name)
        self.values.reserved.add(name)
        return name

    def show(self, expression: str, value: object, label: str = "") -> None:
        label = f"{label or expression} ="
        if self.role == "want" and not label.startswith("want"):
            label = f"the reference's {label}"
        self.log("line", f"print({label!r}, {expression})")
        self.log("printed", f"{label} {printed(value)}")

    def _define_tensor(self, wanted: str, tensor: torch.Tensor) -> None:
        name = self.variable(wanted)
        self.log("line", f"{name} = {self.values.code(tensor)}")
        self.log("form", f"{list(tensor.shape)} {tensor.dtype} {tensor.device} {tensor.stride()}")
        self.know(tensor, name)
        self._tensors[name] = tensor, tensor_code(tensor), "None"

    def argument(self, wanted: str, value: object) -> str:
        """Each new tensor in it gets a variable, and so does what holds them."""
        is_new = False
        for path, part in parts_of(value, wanted):
            if isinstance(part, torch.Tensor) and self.name_of(part) is None:
                own = "_".join(path.replace("['", " ").translate(_BRACKETS).split())
                count = sum(name[0] == "p" and name[1:].isdigit() for name in self._tensors)
                self._define_tensor(f"p{count}" if "['params']" in path else own, part)
                is_new = True
        code = self.values.code(value, wanted, self.name_of)
        if isinstance(value, torch.Tensor):
            # The function may write to it, which torch forbids for a leaf.
            return code if value.is_leaf or not is_new else f"{code}.clone()"
        if not is_new:
            return code
        name = self.variable(wanted)
        self.log("line", f"{name} = {code}")
        return name

    def catch_up(self) -> None:
        """Does what the training loop has done between two calls of an optimizer."""
        for name, (tensor, values, gradient) in self._tensors.items() if self._optimizers else ():
            now = tensor_code(tensor), _gradient_code(tensor)
            if now[0] != values:
                self.log("line", f"{name}.data.copy_({now[0]})")
            if now[1] != gradient:
                self.log("line", f"{name}.grad = {now[1]}")
            self._tensors[name] = tensor, *now
        for expression, value in self._changed_options():
            self.log("line", f"{expression} = {self.values.code(value)}")

    def show_changes(self, shows_gradients: bool) -> None:
        """Those that a call has made to its tensors, and to an optimizer's rates."""
        for name, (tensor, values, gradient) in self._tensors.items():
            now = tensor_code(tensor), _gradient_code(tensor)
            if now[0] != values or (self._optimizers and shows_gradients and now[1] != "None"):
                self.show(f"{name}.detach()", tensor.detach(), f"{name} afterwards")
            if now[1] != gradient and self._optimizers and shows_gradients:
                self.show(f"{name}.grad", tensor.grad)
            self._tensors[name] = tensor, *now
        for expression, value in self._changed_options():
            if expression.endswith("['lr']"):
                self.show(expression, value)

    def _changed_options(self) -> Iterator[tuple[str, object]]:
        for name, (optimizer, before) in self._optimizers.items():
            now = _options_of(optimizer)
            self._optimizers[name] = optimizer, now
            for index, old, new in zip(itertools.count(), before, now):
                for key in (key for key in new if str(new[key]) != str(old.get(key))):
                    yield f"{name}.param_groups[{index}][{key!r}]", new[key]


_BRACKETS = str.maketrans("[]'.", "    ")
