"""Forty more planted faults, twenty of one condition and twenty compound.

They were written by a model that had not seen the rule learner. Importing this declares them all.
"""

import compound_options  # noqa: F401
import compound_sizes  # noqa: F401
import simple_sizes  # noqa: F401
import simple_values  # noqa: F401
