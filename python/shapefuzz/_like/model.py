"""What is known so far about a function's arguments."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from shapefuzz._like.failures import Kind
from shapefuzz._like.tree import Group, Integer, Lengths, Samples, Slot, Tensor, nodes_in

Sizes = dict[Slot, int]

_AXIS_NAMES = {1: "N", 2: "BD", 3: "BLD", 4: "BCHW", 5: "BCDHW"}
_SAMPLE_AXIS_NAMES = {1: "L", 2: "LD", 3: "CHW"}


@dataclass(eq=False)
class Dim:
    name: str
    #: A value at which the call works. Probes move one dim away from it at a time.
    base: int
    #: Where it first occurs.
    slot: Slot
    lo: int = 1
    hi: int = 8
    step: int = 1
    choices: list[int] = field(default_factory=list)
    is_ragged: bool = False
    #: Every other value was a fault, so there is no bound to learn.
    only_fails: bool = False
    #: Nothing but its cost kept `hi` from being larger.
    is_open: bool = False


@dataclass
class Model:
    root: Group
    dims: dict[str, Dim] = field(default_factory=dict)
    lengths: list[Lengths] = field(default_factory=list)
    #: Pairs of dims, of which probes keep the first at most the second.
    orders: list[tuple[str, str]] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    #: The one of them that only keeps cases cheap.
    cost_condition: str = ""
    #: For the user: what was learnt, and from what.
    notes: list[str] = field(default_factory=list)
    #: For the user: what the search leaves out, and how the function fails there.
    limits: list[str] = field(default_factory=list)
    #: The function is a test: it returns and changes nothing, so its asserts are what it checks.
    asserts_are_checks: bool = False
    #: Kinds of failure that look like a bound, but that the probes showed to be faults.
    false_bounds: set[Kind] = field(default_factory=set)
    #: How annotations spell a slot or a node, where probes try only one of its forms.
    spellings: dict[object, str] = field(default_factory=dict)

    @property
    def tensors(self) -> list[Tensor]:
        return [node for node in nodes_in(self.root) if isinstance(node, Tensor)]

    @property
    def slots(self) -> list[Slot]:
        slots = []
        for node in nodes_in(self.root):
            if isinstance(node, Tensor):
                slots += node.slots
            elif isinstance(node, Integer | Samples):
                slots.append(node.slot)
        return slots

    @property
    def stuck(self) -> list[Slot]:
        """The slots that no dim moves yet."""
        return [one for one in self.slots if one.size and not one.formula and not one.derived]

    def slots_of(self, dim: Dim) -> list[Slot]:
        return [slot for slot in self.slots if dim.name in names_in(slot.formula)]

    def values(self, changed: dict[str, int]) -> dict[str, int]:
        values = {name: dim.base for name, dim in self.dims.items()} | changed
        for small, large in self.orders * 2:
            if values[small] > values[large]:
                moved, to = (small, large) if large in changed else (large, small)
                values[moved] = values[to]
        return values

    def sizes(self, changed: dict[str, int] | None = None) -> Sizes:
        values = self.values(changed or {})
        return {
            slot: evaluate(slot.formula, values) if slot.formula else slot.fixed
            for slot in self.slots
        }

    def can_describe(self, sizes: Sizes) -> bool:
        """Some values fix their own shapes."""
        for node in self.tensors:
            shape, values = [sizes[slot] for slot in node.slots], node.values
            if values.form == "rotation" and shape[-2:] != [node.slots[-1].size] * 2:
                return False
            if values.form == "spd" and shape[-1] != shape[-2]:
                return False
            if lengths := values.lengths:
                limit = sizes[lengths.limit] if isinstance(lengths.limit, Slot) else 0
                if shape[0] != sizes[lengths.count] or shape[1:] not in ([], [limit]):
                    return False
        return True

    def unused_name(self, stem: str) -> str:
        taken = {*self.dims, *self.root.parts, *(one.name for one in self.lengths)}
        names = itertools.chain([stem], (f"{stem}{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in taken)

    def add_dim(
        self, slots: list[Slot], base: int, stem: str = "", equal: Sequence[Slot] = ()
    ) -> Dim:
        """It is named for an int argument among `equal`, or else for its first axis.

        The caller gives the slots their formulas.
        """
        argument = next(
            (one.path[0] for one in equal if one.kind == "int" and not one.path[1:]), ""
        )
        first = min(slots, key=lambda slot: slot.kind == "int")
        name = self.unused_name(stem or self._stem_for(first))
        dim = Dim(argument or name, base, first)
        self.dims[dim.name] = dim
        return dim

    def tie(self, slots: list[Slot], base: int) -> Dim:
        dim = self.add_dim(slots, base, equal=slots)
        for slot in slots:
            slot.formula = dim.name
        return dim

    def rename(self, names: dict[str, str]) -> None:
        """Two dims that get one name become the first of them."""
        for slot in self.slots:
            slot.formula = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), slot.formula)
        self.orders = [(names.get(one, one), names.get(other, other)) for one, other in self.orders]
        dims, self.dims = self.dims.values(), {}
        for dim in dims:
            dim.name = names.get(dim.name, dim.name)
            self.dims.setdefault(dim.name, dim)

    def names_in_order(self) -> list[str]:
        return list(dict.fromkeys(name for slot in self.slots for name in names_in(slot.formula)))

    def number_in_order(self) -> None:
        """So that D comes before D2, whichever was found first."""
        stems = {name: name.rstrip("0123456789") for name in self.names_in_order()}
        # They are set aside, since each may take another's name.
        self.rename({name: f"_{name}" for name in stems if name not in self.root.parts})
        for name, stem in stems.items():
            self.rename({f"_{name}": self.unused_name(stem)})
        self.dims = {name: self.dims[name] for name in self.names_in_order()}

    def _stem_for(self, slot: Slot) -> str:
        tensor = next((one for one in self.tensors if slot in one.slots), None)
        if tensor is None:
            return "N"
        if slot.rank == 1 and tensor.values.lengths:
            return "B"
        if slot.in_list:
            return _SAMPLE_AXIS_NAMES.get(slot.rank, "D" * slot.rank)[slot.axis]
        if slot.rank == 2 and tensor.is_integer:
            return "BL"[slot.axis]
        return _AXIS_NAMES.get(slot.rank, "B" + "D" * slot.rank)[slot.axis]


def names_in(formula: str) -> tuple[str, ...]:
    return compile(formula, "size", "eval").co_names if formula else ()


def evaluate(formula: str, values: dict[str, int]) -> int:
    return (
        values[formula] if formula in values else int(eval(formula, {"__builtins__": {}}, values))
    )
