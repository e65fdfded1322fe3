"""Faults of compiled code, and correct modules on which a check must stay quiet."""

from .faults import FAULTS, Fault
from .modules import MODULES, Module

__all__ = ["FAULTS", "MODULES", "Fault", "Module"]
