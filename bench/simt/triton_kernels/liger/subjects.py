"""Makes the subject for one of Liger's operators."""

from subject import Subject

from triton_kernels.wrappers import Function, launching, on_cpu_in_float64

#: A row of one, part of a block, and a row that takes vector loads and several for each thread.
ROWS = "T in f32|bf16; B in 1..9; where D == 1 or D == 33 or D == 1040"


def subject(
    module: str, function: Function, ref: Function, inputs: str, gradients: int, name: str = ""
) -> Subject:
    """The first `gradients` arguments get one. Every tensor of `inputs` is contiguous.

    Liger copies most others, and Triton would compile again for each pointer's alignment.
    """

    def checked(*arguments: object) -> object:
        with launching("the forward pass"):
            return function(*arguments)

    checked.__name__ = checked.__qualname__ = name or module.rpartition("/")[2]
    clauses = [
        one + " contiguous" * ("[" in one) + " grad" * (position < gradients)
        for position, one in enumerate(inputs.split(";"))
    ]
    file = f"src/liger_kernel/ops/{module}.py"
    return Subject("liger-kernel", file, checked, ";".join(clauses), on_cpu_in_float64(ref))
