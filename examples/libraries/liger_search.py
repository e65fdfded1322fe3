"""What the suites of Liger-Kernel share. Run them with `--device simt`, which saves a start of
Python for each search.

Triton compiles a kernel for each width, dtype and option. So sizes come from short lists, with one
size for each path of a kernel, and a search has few cases.
"""

import importlib

import pytest
import torch

import shapefuzz as sf

DTYPES = "T in f32|f16|bf16"
#: One element, less than a warp, part of a block, and several vectors for each thread.
WIDTHS = "1|3|33|1040"


def module(name):
    pytest.importorskip("liger_kernel")
    return importlib.import_module(f"liger_kernel.{name}")


def functional():
    return module("transformers.functional")


def in_float64(function):
    def widened(value):
        if isinstance(value, torch.Tensor) and value.is_floating_point():
            return value.double()
        return value

    return lambda *arguments: function(*map(widened, arguments))


def check(function, signature, ref=None, cases=4, **options):
    ref = ref and in_float64(ref)
    sf.check(function, signature, ref=ref, device="simt", cases=cases, explain_time=0, **options)


def keep_first_configuration(name):
    """These modules list 18 to 40 configurations for a kernel, each slow to compile."""
    for kernel in vars(module(name)).values():
        if isinstance(kernel, importlib.import_module("triton.runtime").Autotuner):
            del kernel.configs[1:]
