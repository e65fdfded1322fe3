"""Mistakes, each with a `name` and `make(planted) -> (function or module, args, kwargs)`."""

MISTAKES: list = []
