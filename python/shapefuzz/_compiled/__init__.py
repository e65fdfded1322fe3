"""The checks of compiled code: `matches_compiled`, `matches_exported` and `opcheck`.

Start at properties.py. A `Session` is the function and its compiled form over one history of calls,
which native/compiled.cpp draws and native/session.cpp compares.
"""
