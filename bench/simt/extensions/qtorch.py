"""Rounding to low precision by bit operations. The package compiles itself on import."""

from collections.abc import Callable

from qtorch import quant
from subject import Subject
from torch import Tensor

from extensions.wrappers import on_cpu


def fixed_point(x: Tensor, bits: int, fraction: int, clamp: bool, symmetric: bool) -> Tensor:
    return quant.fixed_point_quantize(x, bits, fraction, clamp, symmetric, rounding="nearest")


def fixed_point_ties_away(
    x: Tensor, bits: int, fraction: int, clamp: bool, symmetric: bool
) -> Tensor:
    """The kernel rounds ties away from zero, and the package's CPU path to even."""
    steps = (x.double().abs() * 2**fraction + 0.5).floor().copysign(x)
    if clamp:
        steps = steps.clamp(symmetric - 2 ** (bits - 1), 2 ** (bits - 1) - 1)
    return (steps / 2**fraction).float()


def block(x: Tensor, bits: int, dim: int) -> Tensor:
    return quant.block_quantize(x, bits, dim, rounding="nearest")


def block_stochastic(x: Tensor, bits: int, dim: int) -> Tensor:
    """Random rounding must keep a value that needs none."""
    return quant.block_quantize(block(x, bits, dim), bits, dim, rounding="stochastic")


def floating(x: Tensor, exponent: int, mantissa: int) -> Tensor:
    return quant.float_quantize(x, exponent, mantissa, rounding="nearest")


def floating_stochastic(x: Tensor, exponent: int, mantissa: int) -> Tensor:
    rounded = floating(x, exponent, mantissa)
    return quant.float_quantize(rounded, exponent, mantissa, rounding="stochastic")


def subject(
    file: str, function: Callable[..., Tensor], options: str, ref: Callable[..., Tensor]
) -> Subject:
    path = f"qtorch/quant/quant_cuda/{file}_kernel.cu"
    inputs = f"x: f32[B,L] in -100..100; B in 1..3; L in 1..1100; {options}"
    return Subject("qtorch", path, function, inputs, on_cpu(ref))


FIXED = "bits: int in 2..16; fraction: int in 0..8; clamp: bool; symmetric: bool"
BLOCK = "bits: int in 2..16; dim: int in -1..1"
FLOAT = "exponent: int in 2..8; mantissa: int in 1..16"

SUBJECTS = [
    subject("fixed_point", fixed_point, FIXED, fixed_point),
    subject("fixed_point", fixed_point, FIXED, fixed_point_ties_away),
    subject("block", block, BLOCK, block),
    subject("block", block_stochastic, BLOCK, block),
    subject("float", floating, FLOAT, floating),
    subject("float", floating_stochastic, FLOAT, floating),
]
