"""The arguments of an example as a tree, with a slot for each number that may be a size."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import torch

Path = tuple[Any, ...]

DTYPE_NAMES = {
    torch.bool: "bool",
    torch.uint8: "u8",
    torch.int8: "i8",
    torch.int16: "i16",
    torch.int32: "i32",
    torch.int64: "i64",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
    torch.complex64: "c64",
    torch.complex128: "c128",
    torch.float8_e4m3fn: "f8e4m3",
    torch.float8_e5m2: "f8e5m2",
}
_MOST_PARTS = 48


def name_at(path: Path) -> str:
    return str(path[0]) + "".join(f"[{key!r}]" for key in path[1:])


@dataclass(eq=False)
class Slot:
    """An axis of a tensor, the length of a list, or an int."""

    path: Path
    #: In the example.
    size: int
    kind: Literal["axis", "length", "int"] = "axis"
    axis: int = 0
    rank: int = 1
    in_list: bool = False
    #: Over the dims. Without one, the slot stays at `fixed`.
    formula: str = ""
    fixed: int = field(init=False)
    #: A mask's or lengths': it means nothing apart from the data's size.
    follows: bool = False
    #: "sum" or "max" of some lengths.
    derived: tuple[str, Lengths] | None = None

    def __post_init__(self) -> None:
        self.fixed = self.size

    @property
    def is_leading(self) -> bool:
        return self.kind == "length" or (self.kind == "axis" and not self.axis and not self.in_list)

    @property
    def from_end(self) -> int:
        return self.rank - self.axis

    def __str__(self) -> str:
        name = name_at(self.path)
        return {"axis": f"axis {self.axis} of {name}", "length": f"len({name})"}.get(
            self.kind, name
        )


@dataclass(eq=False)
class Lengths:
    """A length for each sample, which masks and offsets share."""

    name: str
    count: Slot
    #: The padded size, or the longest length of packed samples.
    limit: Slot | int
    is_argument: bool = False


@dataclass(frozen=True)
class Values:
    lo: float = -8
    hi: float = 8
    #: A modifier of the signature, such as "unit"; or "mask", "lengths" or "offsets".
    form: str = ""
    #: Indices end below this size plus `hi`.
    below: Slot | None = None
    lengths: Lengths | None = None
    left: bool = False
    inverted: bool = False
    #: A label beside the range, such as -100.
    ignored: int | None = None


@dataclass(eq=False)
class Tensor:
    path: Path
    dtype: torch.dtype
    slots: list[Slot]
    values: Values = Values()
    grad: bool = False
    contiguous: bool = False

    @property
    def is_integer(self) -> bool:
        return not (self.dtype.is_floating_point or self.dtype.is_complex)


@dataclass(eq=False)
class Integer:
    slot: Slot


@dataclass(eq=False)
class Scalar:
    value: object
    text: str


@dataclass(eq=False)
class Kept:
    """No signature describes it, so it stays as it is."""

    path: Path
    why: str


@dataclass(eq=False)
class Group:
    kind: type
    parts: dict[Any, Node]


@dataclass(eq=False)
class Samples:
    element: Node
    slot: Slot


Node = Tensor | Integer | Scalar | Kept | Group | Samples


def nodes_in(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Group):
        for part in node.parts.values():
            yield from nodes_in(part)
    elif isinstance(node, Samples):
        yield from nodes_in(node.element)


def literal(value: object) -> str | None:
    """As a signature spells it, if it can."""
    if type(value) is str:
        text = json.dumps(value)
        return text if "\\" not in text and len(text) < 200 else None
    is_number = (type(value) is int and abs(value) < 2**62) or (
        type(value) is float and math.isfinite(value)
    )
    return repr(value) if is_number or value is None or type(value) is bool else None


def _is_plain(value: object) -> bool:
    return (
        isinstance(value, torch.Tensor)
        and value.layout == torch.strided
        and not value.is_nested
        and value.dtype in DTYPE_NAMES
    )


def _parts_of(value: object) -> dict[Any, object] | None:
    if isinstance(value, Mapping):
        is_named = all(type(key) is str and literal(key) for key in value)
        return dict(value) if is_named else None
    return dict(enumerate(value)) if isinstance(value, list | tuple) else None


def _tensor(path: Path, value: torch.Tensor, in_list: bool) -> Tensor:
    slots = [
        Slot(path, size, "axis", axis, value.ndim, in_list) for axis, size in enumerate(value.shape)
    ]
    return Tensor(path, value.dtype, slots, grad=value.requires_grad and value.is_floating_point())


def _sample(path: Path, values: list[Any]) -> Node | None:
    """What all of `values` are, if they are alike."""
    first = values[0]
    if all(map(_is_plain, values)):
        is_alike = len({(one.dtype, one.ndim) for one in values}) == 1
        return _tensor(path, first, in_list=True) if is_alike else None
    if all(map(literal, values)):
        if type(first) in (int, float) and len(set(map(type, values))) == 1 < len(set(values)):
            return Scalar(first, f"{type(first).__name__} in {min(values)}..{max(values)}")
        is_text = all(type(one) is str for one in values)
        if set(values) == {True, False}:
            return Scalar(first, "bool")
        options = dict.fromkeys(str(literal(one)) for one in values)
        return Scalar(first, "|".join(list(options)[:8])) if is_text or len(options) == 1 else None
    each = [_parts_of(one) or {} for one in values]
    if isinstance(first, list) or not each[0] or any(one.keys() != each[0].keys() for one in each):
        return None
    parts = {key: _sample((*path, key), [one[key] for one in each]) for key in each[0]}
    known = {key: part for key, part in parts.items() if part}
    kind = dict if isinstance(first, Mapping) else tuple
    return Group(kind, known) if len(known) == len(parts) else None


def node_of(path: Path, value: Any, kept: dict[Path, str], fixed_lists: set[Path]) -> Node:
    if path in kept:
        return Kept(path, kept[path])
    if _is_plain(value):
        return _tensor(path, value, in_list=False)
    if text := literal(value):
        is_size = type(value) is int and value > 0
        return Integer(Slot(path, value, "int")) if is_size else Scalar(value, text)
    if isinstance(value, list) and value and path not in fixed_lists:
        element = _sample((*path, 0), value)
        if element and any(isinstance(one, Tensor) for one in nodes_in(element)):
            return Samples(element, Slot(path, len(value), "length"))
    parts = _parts_of(value)
    if parts and len(parts) <= _MOST_PARTS:
        kind = dict if isinstance(value, Mapping) else list if isinstance(value, list) else tuple
        nodes = {key: node_of((*path, key), one, kept, fixed_lists) for key, one in parts.items()}
        group = Group(kind, nodes)
        has_tensor = any(isinstance(one, Tensor) for one in nodes_in(group))
        is_whole = not any(isinstance(one, Kept) for one in nodes_in(group))
        if has_tensor or (is_whole and len(parts) <= 8 and type(value) is kind):
            return group
    return Kept(path, f"a signature cannot describe this {type(value).__name__}")
