"""simt against the text of the PTX ISA, instruction by instruction.

A `*_forms.py` file lists the ways to write a family of instructions, each with a reference.
`kernels.py` runs a form on the operands of `inputs.py`, and `verdicts.py` judges the results.
"""

import pytest
from driver import Driver, simt_library
from kernels import run
from table import FAMILIES
from verdicts import against_isa


@pytest.mark.parametrize("family", FAMILIES)
def test_results_are_those_of_the_isa(family: str) -> None:
    forms = FAMILIES[family]
    verdicts = map(against_isa, forms, run(Driver(simt_library()), forms))
    if wrong := [verdict for verdict in verdicts if verdict]:
        pytest.fail("\n".join([f"{len(wrong)} of {len(forms)} forms:", *wrong]), pytrace=False)
