"""How faults.py declares a fault."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import shapefuzz as sf

Function = Callable[..., object]


@dataclass(frozen=True)
class Fault:
    function: Function
    signature: str
    #: Exactly the dims for which some values make it fail.
    rule: str
    #: Every value that each dim can have, and what they must meet together.
    dims: Mapping[str, Sequence[int]]
    where: str
    ref: Function | None
    props: Iterable[sf.Check]
    #: Where it raises, if its result is wrong under the rest of the rule. That is two findings.
    raises: str | None


FAULTS: list[Fault] = []


def fault(
    signature: str,
    *,
    rule: str,
    dims: Mapping[str, Sequence[int]],
    where: str = "True",
    ref: Function | None = None,
    props: Iterable[sf.Check] = (),
    raises: str | None = None,
) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        FAULTS.append(Fault(function, signature, rule, dims, where, ref, props, raises))
        return function

    return declare
