"""simt against the text of the PTX ISA, instruction by instruction.

A `*_forms.py` file lists the ways to write a family of instructions, each with a reference.
`kernels.py` runs a form on the operands of `inputs.py`, and `verdicts.py` judges the results.
"""

import pytest
from driver import Driver, simt_library
from kernels import run
from table import FAMILIES, FORMS
from verdicts import against_gpu, against_isa


@pytest.mark.parametrize("family", FAMILIES)
def test_results_are_those_of_the_isa(family: str) -> None:
    forms = FAMILIES[family]
    verdicts = map(against_isa, forms, run(Driver(simt_library()), forms))
    if wrong := [verdict for verdict in verdicts if verdict]:
        pytest.fail("\n".join([f"{len(wrong)} of {len(forms)} forms:", *wrong]), pytrace=False)


@pytest.mark.parametrize(
    ("name", "row", "flipped"),
    [
        ("add.u32", 5, 1),
        ("add.rn.f32", 0, 1 << 31),  # -0 for 0.
        ("cvt.rn.f16x2.f32", 0, 1 << 16),
        ("cos.approx.f32", 1, 1 << 4),
        ("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32", 1000, 1 << 12),
    ],
)
def test_one_wrong_bit_is_reported(name: str, row: int, flipped: int) -> None:
    (form,) = (form for form in FORMS if form.name == name)
    (right,) = run(Driver(simt_library()), [form])
    assert not isinstance(right, str), right
    wrong = right.copy()
    wrong[row, 0] ^= flipped
    for verdict in against_isa(form, wrong), against_gpu(form, right, wrong):
        assert str(verdict).startswith(f"{name}: 1 differ")
