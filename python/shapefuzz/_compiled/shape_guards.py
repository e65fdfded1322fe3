"""The guards on sizes that the compiler makes. fuzz/search/histories.cpp breaks each in turn."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any
from unittest import mock

from torch.fx.experimental.symbolic_shapes import ShapeEnv

from shapefuzz._guards import Request, text_of


def _guards_in(shape_env: Any, texts: Mapping[int, str]) -> list[str]:
    """Symbols are known by their values, since after a graph break they belong to no argument."""
    values = getattr(shape_env, "backed_var_to_val", None)
    values = shape_env.var_to_val if values is None else values
    names = {symbol: texts[value] for symbol, value in values.items() if value in texts}
    return [text for guard in shape_env.guards if (text := text_of(guard.expr, names))]


@contextlib.contextmanager
def answering(request: Request, texts: Mapping[int, str]) -> Iterator[None]:
    """With the guards of all that is compiled meanwhile. `texts` names each size by its value."""
    made: list[ShapeEnv] = []
    initialize = ShapeEnv.__init__

    def initialize_and_keep(self: ShapeEnv, *args: Any, **kwargs: Any) -> None:
        initialize(self, *args, **kwargs)
        made.append(self)

    with mock.patch.object(ShapeEnv, "__init__", initialize_and_keep):
        yield
    request.guards = [text for shape_env in made for text in _guards_in(shape_env, texts)]
