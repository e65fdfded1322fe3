"""What instructions have in common: guards, a result that overwrites a source, and constants."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from form import Form, per_thread
from formats import width


def _guarded_in_place(form: Form) -> Form:
    """A third of the threads skip the instruction, and must keep what the register held."""
    code = f""".reg .pred skips; .reg .b32 rest; rem.u32 rest, index, 3; setp.eq.u32 skips, rest, 0;
        mov.b{width(form.inputs[0])} d0, a0; @!skips {form.code.replace("a0", "d0")}"""

    def reference(*columns: list[Any]) -> list[Any]:
        (results,) = form.reference(*columns)
        results[::3] = columns[0][::3]
        return [results]

    return replace(form, name=f"@!p {form.name}, in place", code=code, reference=reference)


def _with_constant(instruction: str, t: str, constant: str, value: int) -> Form:
    """The result is compared as bits."""
    code = f"{instruction}.{t} d0, {constant}{', a0, 1' * (instruction == 'selp')};"
    bits = f"b{width(t)}"
    return per_thread(code, code, f"{bits} <- {bits}", lambda a: value)


CONSTANTS = (
    ("s16", "-2", -2),
    ("u32", "0xFFFFFFFFU", -1),
    ("u32", "017", 15),
    ("u32", "0b101", 5),
    ("s32", "-2147483648", -(2**31)),
    ("s64", "-1", -1),
    ("u64", "4294967295", 2**32 - 1),
    ("u64", "18446744073709551615", -1),
    ("s64", "-9223372036854775808", -(2**63)),
    ("f32", "0f80000001", 0x80000001),
    ("f32", "0.1", 0x3DCCCCCD),
    ("f32", "-1.5e1", 0xC1700000),
    ("f32", "0d3FB999999999999A", 0x3DCCCCCD),
    ("b32", "0f3F800000", 0x3F800000),
    ("f64", "0d8000000000000001", 2**63 + 1),
    ("f64", "0.1", 0x3FB999999999999A),
)


def forms(others: Iterable[Form]) -> Iterator[Form]:
    """Of the lone instructions whose result has its first source's type, one for each opcode."""
    chosen = {
        (form.name.split(".")[0], form.inputs[0][0] in "su", form.inputs[0].endswith("x2")): form
        for form in others
        if form.code.startswith(f"{form.name} d0, a0")
        and form.outputs == form.inputs[:1] != ("pred",)
        and ".sync" not in form.name
    }
    yield from map(_guarded_in_place, chosen.values())
    for t, constant, value in CONSTANTS:
        yield _with_constant("mov", t, constant, value)
        yield _with_constant("selp", t, constant, value)
