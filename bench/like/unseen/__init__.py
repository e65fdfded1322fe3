"""Thirty more one-line mistakes, each beside its correct form.

They were written by a model that had not seen the inference. Each gives exactly the right result
on its example call, and raises or is wrong on some other valid input.
"""

from planted.common import Mistake

from . import backbones, images, measures, sequences

MISTAKES: list[Mistake] = [
    *backbones.MISTAKES,
    *images.MISTAKES,
    *sequences.MISTAKES,
    *measures.MISTAKES,
]

__all__ = ["MISTAKES", "Mistake"]
