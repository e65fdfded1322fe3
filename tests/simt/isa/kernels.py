"""Wraps forms in kernels, and runs them. A thread has one row of operands, 8 bytes to each."""

from collections.abc import Sequence

import numpy as np
from driver import Driver, DriverError
from form import Form
from formats import width
from inputs import ROWS

SCRATCH_BYTES = 32


def _padded(count: int) -> int:
    """Rows are aligned for vectors of 16 bytes."""
    return count + count % 2


def _kernel(form: Form, name: str) -> str:
    """The code may also use `thread`, and the global addresses `row` and `scratch`."""
    lines = [
        f".visible .entry {name}(.param .u64 p_row, .param .u64 p_out, .param .u64 p_scratch) {{",
        ".reg .b64 row, out, scratch; .reg .b32 thread, index, truth;",
        "mov.u32 thread, %tid.x; mov.u32 index, %ctaid.x;",
        f"mad.lo.u32 index, index, {form.threads}, thread;",
    ]
    sizes = {"row": 8 * _padded(len(form.inputs)), "out": 8 * len(form.outputs)}
    for pointer, size in {**sizes, "scratch": SCRATCH_BYTES}.items():
        lines.append(f"ld.param.u64 {pointer}, [p_{pointer}];")
        lines.append(f"cvta.to.global.u64 {pointer}, {pointer};")
        lines.append(f"mad.wide.u32 {pointer}, index, {size}, {pointer};")
    stores = []
    for index, type_ in enumerate(form.inputs):
        bits, place = width(type_), f"[row+{8 * index}]"
        lines.append(
            f".reg .pred a{index}; ld.global.b32 truth, {place}; setp.ne.b32 a{index}, truth, 0;"
            if type_ == "pred"
            else f".reg .b{bits} a{index}; ld.global.b{bits} a{index}, {place};"
        )
    for index, type_ in enumerate(form.outputs):
        bits, place = width(type_), f"[out+{8 * index}]"
        lines.append(f".reg .pred d{index};" if type_ == "pred" else f".reg .b{bits} d{index};")
        stores.append(
            f"selp.b32 truth, 1, 0, d{index}; st.global.b32 {place}, truth;"
            if type_ == "pred"
            else f"st.global.b{bits} {place}, d{index};"
        )
    return "\n".join([*lines, form.code, *stores, "ret;", "}", ""])


def module_text(forms: Sequence[Form]) -> str:
    kernels = (_kernel(form, f"form{index}") for index, form in enumerate(forms))
    return ".version 8.1\n.target sm_86\n.address_size 64\n" + "".join(kernels)


def run(driver: Driver, forms: Sequence[Form]) -> list[np.ndarray | str]:
    """For each form the bits of its results, with a column for each output, or an error."""
    try:
        module = driver.load(module_text(forms))
    except DriverError as error:
        if len(forms) == 1:
            return [str(error)]
        return run(driver, forms[: len(forms) // 2]) + run(driver, forms[len(forms) // 2 :])
    outcomes: list[np.ndarray | str] = []
    for index, form in enumerate(forms):
        rows = np.zeros((ROWS, _padded(len(form.inputs))), np.uint64)
        rows[:, : len(form.inputs)] = form.operands()
        results = np.zeros((ROWS, len(form.outputs)), np.uint64)
        try:
            sizes = (rows.nbytes, results.nbytes, ROWS * SCRATCH_BYTES)
            pointers = [driver.allocate(size) for size in sizes]
            driver.write(pointers[0], rows)
            driver.write(pointers[1], results)
            driver.launch(module, f"form{index}", ROWS // form.threads, form.threads, pointers)
            driver.read(pointers[1], results)
            for pointer in pointers:
                driver.free(pointer)
            outcomes.append(results)
        except DriverError as error:
            outcomes.append(str(error))
    return outcomes
