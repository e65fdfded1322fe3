"""Compares results with the ISA's, or with each other, and describes the rows that differ."""

from math import copysign
from typing import Any

import numpy as np
from form import Between, Form
from formats import FLOATS, decode, element, is_pair, width


def _values(bits: np.ndarray, types: tuple[str, ...]) -> list[list[Any]]:
    """A list for each column."""
    return [decode(bits[:, index], type_) for index, type_ in enumerate(types)]


def _scalars(columns: list[Any], types: tuple[str, ...]) -> list[tuple[str, Any]]:
    """Each column with its type. A pair makes two columns."""
    scalars = []
    for type_, column in zip(types, columns, strict=True):
        halves = zip(*column, strict=True) if is_pair(type_) else [column]
        scalars += [(element(type_), half) for half in halves]
    return scalars


def _expected(form: Form) -> list[tuple[str, Any]]:
    return _scalars(form.reference(*_values(form.operands(), form.inputs)), form.outputs)


def _found(form: Form, results: np.ndarray) -> list[Any]:
    return [column for _, column in _scalars(_values(results, form.outputs), form.outputs)]


def _allows(wanted: Any, found: Any, type_: str) -> bool:
    if wanted is None:
        return True
    if type_ not in FLOATS:
        return (wanted - found) % 2 ** width(type_) == 0
    if isinstance(wanted, Between):
        return wanted.low <= found <= wanted.high
    if wanted != wanted:
        return found != found
    return wanted == found and copysign(1, wanted) == copysign(1, found)


def _unequal(first: Any, second: Any, type_: str) -> list[int]:
    """The rows that need a closer look: zeros of either sign are equal to Python."""
    pairs = enumerate(zip(first, second, strict=True))
    if type_ in FLOATS:
        return [row for row, (a, b) in pairs if a != b or (a == 0 and str(a)[0] != str(b)[0])]
    return [row for row, (a, b) in pairs if a != b]


def _hex(bits: np.ndarray) -> str:
    return ",".join(f"{word:x}" for word in bits[:8].tolist()) + ("..." if len(bits) > 8 else "")


def _shown(value: Any) -> str:
    if isinstance(value, Between):
        return f"{value.low:.9g}..{value.high:.9g}"
    return f"{value:x}" if isinstance(value, int) else str(value)


def _describe(
    form: Form, rows: set[int], expected: list[tuple[str, Any]], **results: np.ndarray
) -> str | None:
    if not rows:
        return None
    operands = form.operands()
    examples = []
    for row in sorted(rows)[:3]:
        sides = " ".join(f"{name}={_hex(bits[row])}" for name, bits in results.items())
        wanted = ",".join(_shown(column[row]) for _, column in expected[:2])
        examples.append(f"({_hex(operands[row])}) {sides} isa={wanted}")
    return f"{form.name}: {len(rows)} differ: " + "; ".join(examples)


def against_isa(form: Form, results: np.ndarray | str) -> str | None:
    if isinstance(results, str):
        return f"{form.name}: {results}"
    expected = _expected(form)
    rows = {
        row
        for (type_, wanted), found in zip(expected, _found(form, results), strict=True)
        for row in _unequal(wanted, found, type_)
        if not _allows(wanted[row], found[row], type_)
    }
    return _describe(form, rows, expected, simt=results)


def against_gpu(form: Form, simt: np.ndarray | str, gpu: np.ndarray | str) -> str | None:
    """Bits may differ where both are NaN, both are in the ISA's bound, or it defines nothing."""
    if isinstance(simt, str) or isinstance(gpu, str):
        sides = {"simt": simt, "gpu": gpu}.items()
        return f"{form.name}: " + "; ".join(f"{k}: {v}" for k, v in sides if isinstance(v, str))
    if np.array_equal(simt, gpu):
        return None
    expected = _expected(form)
    columns = zip(expected, _found(form, simt), _found(form, gpu), strict=True)
    rows = {
        row
        for (type_, wanted), ours, theirs in columns
        for row in _unequal(ours, theirs, type_)
        if not _allows(ours[row], theirs[row], type_)
        and not (
            _allows(wanted[row], ours[row], type_) and _allows(wanted[row], theirs[row], type_)
        )
    }
    return _describe(form, rows, expected, simt=simt, gpu=gpu)
