"""A one-line mistake to plant in a kernel, and what it should do."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Mistake:
    """`wrong` replaces `right`, which occurs once in `file`.

    `kind` is "mask", "tail", "stride", "barrier" (which includes atomics) or "overflow".

    `fails` takes the signature's dims as keywords. It is true if some allowed values and layout
    make the kernel go out of bounds, give a wrong result, or have a race that could change the
    result. The threads of a warp are not assumed to run in step. For an overflow, it is true if
    an offset that is used wraps.

    `smallest` is a failing shape in which no dim can be lowered, or None for an overflow.
    """

    name: str
    file: str
    right: str
    wrong: str
    kind: str
    fails: Callable[..., bool] | None
    smallest: dict[str, int] | None
