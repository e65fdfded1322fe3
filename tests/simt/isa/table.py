"""Every form, by family. All are valid PTX for sm_86, and for sm_90."""

from itertools import chain

import approximate_forms
import comparison_forms
import conversion_forms
import float_forms
import integer_forms
import matrix_forms
import memory_forms
import operand_forms
import warp_forms

FAMILIES = {
    "integers": list(integer_forms.forms()),
    "floats": list(float_forms.forms()),
    "approximations": list(approximate_forms.forms()),
    "comparisons": list(comparison_forms.forms()),
    "conversions": list(conversion_forms.forms()),
    "memory": list(memory_forms.forms()),
    "warps": list(warp_forms.forms()),
    "matrices": list(matrix_forms.forms()),
}
FAMILIES["operands"] = list(operand_forms.forms(chain(*FAMILIES.values())))
FORMS = [form for family in FAMILIES.values() for form in family]
