"""One check of a `.cu` file in an outside package."""

from collections.abc import Callable
from dataclasses import dataclass

import shapefuzz as sf


@dataclass(frozen=True)
class Subject:
    """The arguments of `sf.find`. `function` and `ref` both get tensors on the search's device."""

    #: The name on PyPI.
    package: str
    #: The path in the package's sdist.
    file: str
    function: Callable[..., object]
    #: A signature or a generator.
    inputs: str | Callable[[sf.Source], object]
    ref: Callable[..., object]
    rtol: float | None = None
    atol: float | None = None
