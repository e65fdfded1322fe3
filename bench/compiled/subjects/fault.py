"""How a fault of compiled code is declared."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import torch

Check = Literal["compiled", "compiled dynamic", "exported", "opcheck"]
Subject = Callable[..., Any]
Make = Callable[[bool], Subject]


@dataclass(frozen=True)
class Fault:
    """`make(planted)` gives the mistaken or the correct form."""

    name: str
    why: str
    signature: str
    check: Check
    make: Make
    #: The smallest failing calls: the dims of each in order, of which the last one fails.
    least: tuple[Mapping[str, int], ...]


def fault(
    into: list[Fault], why: str, signature: str, check: Check, *least: Mapping[str, int]
) -> Callable[[Make], Make]:
    def add(build: Make) -> Make:
        # An operator is registered once in a process.
        make = cache(build)
        into.append(Fault(build.__name__, why, signature, check, make, least))
        return make

    return add


def operator(name: str, planted: bool, mutates: Iterable[str] = ()) -> Callable[[Subject], Any]:
    form = "planted" if planted else "correct"
    return torch.library.custom_op(f"compiled_faults::{name}_{form}", mutates_args=mutates)
