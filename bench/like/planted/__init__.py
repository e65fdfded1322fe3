"""One-line mistakes in small PyTorch modules and functions, each beside its correct form.

They were written by a model that had not seen the inference. Each gives exactly the right result
on its example call, and raises or is wrong on some other valid input in a way that shows without
a reference implementation.
"""

from . import attention, filters, geometry, losses, text, vision
from .common import Mistake

MISTAKES: list[Mistake] = [
    *attention.MISTAKES,
    *text.MISTAKES,
    *vision.MISTAKES,
    *losses.MISTAKES,
    *geometry.MISTAKES,
    *filters.MISTAKES,
]

__all__ = ["MISTAKES", "Mistake"]
