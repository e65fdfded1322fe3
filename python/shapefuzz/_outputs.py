"""What a function returns, as tensors and the structure around them."""

from __future__ import annotations

import dataclasses
import enum
import functools
import inspect
import types
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, ValuesView

import torch

from shapefuzz import _core
from shapefuzz._core import Array
from shapefuzz._source import text_of
from shapefuzz._tensors import is_converted, to_array

#: For the engine: the outputs, their structure, which of them are numbers, the dtypes of those that
#: were converted, and any gradients.
Returned = tuple[list[Array | None], str, list[int], list[tuple[int, str]], list[Array | None]]


def as_tensor(value: object) -> torch.Tensor | None:
    """Of a tensor, a number or a NumPy array; None for anything else."""
    if isinstance(value, torch.Tensor):
        return value
    if isinstance(value, float):
        return torch.tensor(value, dtype=torch.float64)
    if isinstance(value, complex):
        return torch.tensor(value, dtype=torch.complex128)
    if isinstance(value, int):
        return torch.tensor(value)
    kind = getattr(getattr(value, "dtype", None), "kind", "?")
    if kind in "biufc" and hasattr(value, "__array__"):
        # A copy, since torch takes neither negative strides nor memory that is read-only.
        return torch.from_numpy(value.__array__().copy())
    return None


def _attributes_of(value: object) -> dict[str, object]:
    """The public ones, or the private ones of an object that has no others."""
    slots = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ())]
    held = {name: getattr(value, name) for name in slots if hasattr(value, name)}
    held = {name: one for name, one in held.items() if not name.startswith("__")}
    held.update(getattr(value, "__dict__", {}))
    return {name: one for name, one in held.items() if name[0] != "_"} or held


def is_code(value: object) -> bool:
    """Other objects that can be called, such as PyTorch Geometric's graphs, hold data."""
    return inspect.isroutine(value) or isinstance(
        value, type | functools.partial | torch.nn.Module | types.ModuleType
    )


class Outputs:
    """A result's tensors, and a text for the rest, such as "(tensor, None, {'a': tensor})".

    Tuples, lists and dataclasses read alike, as do dicts and other objects, so a reference need not
    build the function's own classes.
    """

    def __init__(self, result: object) -> None:
        self.tensors: list[torch.Tensor] = []
        #: The positions of plain numbers, which have no dtype of their own.
        self.numbers: list[int] = []
        self._open: set[int] = set()
        text = self._read(result)
        self.structure = "" if text == "tensor" else text

    def returned(self) -> Returned:
        converted = [
            (index, str(one.dtype)) for index, one in enumerate(self.tensors) if is_converted(one)
        ]
        return (
            [to_array(tensor) for tensor in self.tensors],
            self.structure,
            self.numbers,
            converted,
            [],
        )

    def _read(self, value: object) -> str:
        if isinstance(value, enum.Enum):
            return value.name
        if (tensor := as_tensor(value)) is not None:
            if isinstance(value, int | float | complex):
                self.numbers.append(len(self.tensors))
            self.tensors.append(tensor)
            return "tensor"
        if value is None or isinstance(value, str | bytes | bytearray):
            return repr(value)
        if id(value) in self._open:
            return "..."
        self._open.add(id(value))
        text = self._read_container(value)
        self._open.remove(id(value))
        return text

    def _read_container(self, value: object) -> str:
        if isinstance(value, Mapping):
            keys = sorted(value, key=str)
            return f"{{{', '.join(f'{str(key)!r}: {self._read(value[key])}' for key in keys)}}}"
        if isinstance(value, Set):
            numbers = sorted(one for one in value if isinstance(one, int | float))
            others = sorted((one for one in value if not isinstance(one, int | float)), key=text_of)
            return f"{{{self._read_all([*numbers, *others])}}}"
        if isinstance(value, Sequence | Iterator | ValuesView):
            return f"({self._read_all(value)})"
        if hasattr(value, "tolist"):
            return self._read(value.tolist())
        if is_code(value):
            return "function"
        if dataclasses.is_dataclass(value):
            return self._read([getattr(value, field.name) for field in dataclasses.fields(value)])
        attributes = _attributes_of(value)
        return self._read(attributes) if attributes else text_of(value)

    def _read_all(self, values: Iterable[object]) -> str:
        return ", ".join([self._read(value) for value in values])


def tensors_in(result: object) -> list[torch.Tensor]:
    """Through containers and the attributes of objects."""
    return [result] if isinstance(result, torch.Tensor) else Outputs(result).tensors


def checked_outputs(result: object) -> Outputs:
    """Fails the case if a check would have nothing to look at. An empty list is a result."""
    outputs = Outputs(result)
    if not outputs.tensors and not (isinstance(result, list | tuple | Set) and not result):
        _core.fail("result", f"got {result!r:.60}, in which there is no tensor or number to check")
    return outputs


def one_tensor(result: object, hint: str = "") -> torch.Tensor:
    """For a contract whose function must return one. Anything else fails the case."""
    tensor = as_tensor(result)
    if tensor is None:
        _core.fail("result", f"got a {type(result).__name__}, want a tensor{hint}")
    return tensor
