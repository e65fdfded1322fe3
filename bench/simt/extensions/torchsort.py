"""Isotonic regression: each thread loops over a row for as long as its values need."""

import torchsort
from subject import Subject
from torch import Tensor

from extensions.wrappers import on_cpu, with_gradients


def soft_rank(x: Tensor, kl: bool, strength: float) -> Tensor:
    return torchsort.soft_rank(x, "kl" if kl else "l2", strength)


def soft_sort(x: Tensor, kl: bool, strength: float) -> Tensor:
    return torchsort.soft_sort(x, "kl" if kl else "l2", strength)


ROWS = """
    x: f32|f64[B,L]; kl: bool; strength: float in 0.25..4;
    B in 1..1030; L in 1..40; where B * L <= 4200"""

SUBJECTS = [
    Subject("torchsort", "torchsort/isotonic_cuda.cu", function, ROWS, on_cpu(function))
    for function in (with_gradients(soft_rank), with_gradients(soft_sort))
]
