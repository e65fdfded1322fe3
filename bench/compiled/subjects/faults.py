"""Twelve mistakes that show only once code is compiled, exported or checked as an operator.

The faults are model-written. Each cites a public report of its kind of mistake or of the
mechanism behind it, and none copies one.
"""

from . import graphs, operators
from .fault import Fault

FAULTS: list[Fault] = [*graphs.FAULTS, *operators.FAULTS]

__all__ = ["FAULTS", "Fault"]
