"""Writes what was inferred as a signature."""

from __future__ import annotations

import json

from shapefuzz._like.model import Model, names_in
from shapefuzz._like.tree import (
    DTYPE_NAMES,
    Group,
    Integer,
    Kept,
    Lengths,
    Node,
    Samples,
    Scalar,
    Slot,
    Tensor,
    Values,
)


def _size(model: Model, slot: Slot) -> str:
    if slot in model.spellings:
        return model.spellings[slot]
    if slot.derived:
        return f"{slot.derived[0]}({slot.derived[1].name})"
    return slot.formula or str(slot.fixed)


def _lengths(model: Model, lengths: Lengths) -> str:
    limit = lengths.limit if isinstance(lengths.limit, int) else _size(model, lengths.limit)
    return f"lengths[{_size(model, lengths.count)}] in 1..{limit}"


def _padding(model: Model, node: Tensor, lengths: Lengths) -> list[str]:
    values, dtype = node.values, DTYPE_NAMES[node.dtype]
    if values.form == "mask":
        words = [f"mask({lengths.name}, {_size(model, node.slots[1])})"]
        words += ["left"] * values.left + ["inverted"] * values.inverted
    else:
        words = [
            f"offsets({lengths.name})" if values.form == "offsets" else _lengths(model, lengths)
        ]
    usual = {"mask": "bool", "offsets": "i32", "lengths": "i64"}[values.form]
    return words + [f"as {dtype}"] * (dtype != usual)


def _number(value: float) -> str:
    return str(int(value)) if value == int(value) and abs(value) < 2**63 else repr(value)


def _range(model: Model, values: Values) -> str:
    end = _number(values.hi)
    if values.below:
        end = ("" if values.hi else "<") + _size(model, values.below)
    return f"in {_number(values.lo)}..{end}" + f" or {values.ignored}" * bool(values.ignored)


def _tensor(model: Model, node: Tensor) -> str:
    values, dtype = node.values, DTYPE_NAMES[node.dtype]
    if values.lengths:
        words = _padding(model, node, values.lengths)
    else:
        ragged = {dim.name for dim in model.dims.values() if dim.is_ragged}
        axes = ["~" * (slot.formula in ragged) + _size(model, slot) for slot in node.slots]
        words = [f"{dtype}[{','.join(axes)}]"]
        is_usual = dtype == "bool" or (not node.is_integer and (values.lo, values.hi) == (-8, 8))
        words += [] if is_usual else [_range(model, values)]
        words += [values.form] if values.form else []
    return " ".join(words + ["grad"] * node.grad + ["contiguous"] * node.contiguous)


def _group(model: Model, node: Group) -> str:
    parts = {key: _type(model, one) for key, one in node.parts.items() if not isinstance(one, Kept)}
    if node.kind is dict:
        keys = [key if key.isidentifier() and key.isascii() else json.dumps(key) for key in parts]
        return f"{{{', '.join(map('{}: {}'.format, keys, parts.values()))}}}"
    return ("({})" if node.kind is tuple else "[{}]").format(", ".join(parts.values()))


def _type(model: Model, node: Node) -> str:
    if isinstance(node, Tensor):
        text = _tensor(model, node)
    elif isinstance(node, Group):
        text = _group(model, node)
    elif isinstance(node, Samples):
        text = f"list[{_type(model, node.element)}, {_size(model, node.slot)}]"
    elif isinstance(node, Integer):
        text = size = _size(model, node.slot)
        if dim := model.dims.get(size) if node.slot.path == (size,) else None:
            text = "|".join(map(str, dim.choices)) or f"int in {dim.lo}..{dim.hi}"
        elif node.slot.formula:
            text = f"int in {size}..{size}"
    else:
        text = node.text if isinstance(node, Scalar) else ""
    return model.spellings.get(node, "{}").format(text)


def signature_of(model: Model, positional: int, names_work: bool) -> str:
    """If `names_work`, arguments after one that is left out go by keyword, as `partial` needs."""
    clauses = [
        f"let {one.name}: {_lengths(model, one)}" for one in model.lengths if not one.is_argument
    ]
    is_after_kept = False
    for position, (name, node) in enumerate(model.root.parts.items()):
        if isinstance(node, Kept):
            is_after_kept = names_work
            continue
        if (position >= positional or is_after_kept) and "*" not in clauses:
            clauses.append("*")
        clauses.append(f"{name}: {_type(model, node)}")
    # A signature has no name for the axes of `...`.
    unnamed = {slot.formula for slot in model.slots if model.spellings.get(slot) == "..."}
    for name in model.names_in_order():
        dim = model.dims[name]
        if name not in model.root.parts and name not in unnamed:
            values = "|".join(map(str, dim.choices)) or f"{dim.lo}..{dim.hi}"
            clauses.append(f"{name} in {values}")
    conditions = [one for one in model.conditions if unnamed.isdisjoint(names_in(one))]
    return "; ".join(clauses + [f"where {one}" for one in conditions])


def with_usual_bounds(signature: str, model: Model) -> str:
    """Lets very large cases go past the bounds that only keep the others cheap."""
    usual = {f"{dim.name} in {dim.lo}..{dim.hi}" for dim in model.dims.values() if dim.is_open}
    usual.add(f"where {model.cost_condition}")
    return "; ".join("usually " * (one in usual) + one for one in signature.split("; "))
