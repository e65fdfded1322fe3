"""An outside library's function under its contract, and the faults that it is known to have."""

from collections.abc import Callable
from dataclasses import dataclass, field

import shapefuzz as sf


@dataclass(frozen=True)
class Fault:
    """What a finding may be about, shown again with no help from shapefuzz."""

    what: str
    #: A regular expression, which is searched in "property cause: message" of a finding.
    pattern: str
    #: Runs a smallest input with plain torch, and says whether it goes wrong in that way.
    shows: Callable[[], object]


@dataclass(frozen=True)
class Subject:
    library: str
    name: str
    contract: sf.Contract
    faults: list[Fault] = field(default_factory=list)
    #: It needed code of its own, beyond keywords, `partial` and making the library's objects.
    wrapped: bool = False


def raises(call: Callable[[], object], text: str = "") -> bool:
    try:
        call()
    except Exception as error:
        return text in f"{type(error).__name__}: {error}"
    return False
