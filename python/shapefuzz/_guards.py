"""The guards of a call: the conditions on a case's dims under which it takes its path.

Each is a text in the grammar of `when`. fuzz/search/guards.h makes the cases that break them.
Tracing happens in a worker of its own, whose verdicts nobody reads, so no stand-in for a size or a
tensor can cause a finding, or reach a cache that a checked case uses.
"""

from __future__ import annotations

import builtins
import contextlib
import itertools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._watched_shapes import WatchedShapes
from shapefuzz._watched_sizes import watched

_MOST_GUARDS = 64
#: Gives the stand-in for a size, from its value and its text.
MakeSize = Callable[[int, str], Any]
#: Calls the function on the leaves of a case.
Call = Callable[[list[Any]], object]


@dataclass
class Request:
    wants_fake_tensors: bool
    guards: list[str] | None = None


#: Set while the tracing worker runs a case.
request: Request | None = None


def trace_case(run: Callable[[], None], wants_fake_tensors: bool) -> list[str]:
    """The guards of the first call that the case makes, in the order in which they arose."""
    global request
    request = asked = Request(wants_fake_tensors)
    try:
        run()
    finally:
        request = None
    return list(dict.fromkeys(asked.guards or []))[:_MOST_GUARDS]


_INFIX = {
    "Add": "+",
    "Mul": "*",
    "FloorDiv": "//",
    "CleanDiv": "//",
    "Mod": "%",
    "PythonMod": "%",
    "And": "and",
    "Or": "or",
}


def text_of(expression: Any, names: Mapping[Any, str]) -> str | None:
    """A ShapeEnv's sympy expression, with `names` for its symbols. None if no text can say it."""
    if expression.is_Symbol:
        return names.get(expression)
    if expression.is_Integer:
        return str(expression)
    parts = [text for one in expression.args if (text := text_of(one, names)) is not None]
    if not parts or len(parts) < len(expression.args):
        return None
    kind = type(expression).__name__
    if symbol := _INFIX.get(kind) or getattr(expression, "rel_op", None):
        return "(" + f" {symbol} ".join(parts) + ")"
    if kind == "Not":
        return f"(not {parts[0]})"
    if kind in ("Pow", "PowByNatural") and parts[1] in ("2", "3", "4"):
        return "(" + " * ".join([parts[0]] * int(parts[1])) + ")"
    if kind in ("Max", "Min") and len(parts) == 2:
        first, second = parts
        return (
            f"({first} + ({second} {'>' if kind == 'Max' else '<'} {first}) * ({second} - {first}))"
        )
    return None


@contextlib.contextmanager
def _len_giving_sizes(lists: Sequence[Any]) -> Iterator[None]:
    """Python's own turns whatever it gets into a plain int. `lists` are the lengths of lists."""
    plain = builtins.len

    def length(value: Any) -> Any:
        count = plain(value) if not isinstance(value, torch.Tensor) or not value.ndim else None
        if count is None:
            return value.shape[0]
        if type(value) is list and count > 0 and isinstance(value[0], torch.Tensor | dict | tuple):
            return next((size for size in lists if int(size) == count), count)
        return count

    builtins.len = length
    try:
        yield
    finally:
        builtins.len = plain


@dataclass(frozen=True)
class Tracer:
    """Traces the calls of a function whose arguments a signature describes."""

    signature: str
    #: Fake tensors take seconds to import, so otherwise the search says when they are worth it.
    prefers_fake_tensors: bool = False

    def trace(self, call: Call, values: list[Any]) -> None:
        """Answers the `request`, and ends the case."""
        assert request is not None
        # A compiler would trace our stand-ins, for seconds, and hide the function's own conditions.
        if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):
            torch.compiler.set_stance("force_eager")
        if request.guards is None and (request.wants_fake_tensors or self.prefers_fake_tensors):
            with contextlib.suppress(Exception):
                request.guards = self._on_fake_tensors(call, values)
        if request.guards is None:
            request.guards = []
            with contextlib.suppress(Exception):
                self._on_watched_sizes(call, values, request.guards)
        _core.discard()

    def _with_stand_ins(
        self, values: list[Any], size: MakeSize, tensor: Callable[[torch.Tensor, list[Any]], Any]
    ) -> list[Any]:
        def stand_in(value: Any, name: str, axes: list[str]) -> Any:
            if type(value) is list:
                return [stand_in(one, "", axes) for one in value]
            if type(value) is int and name:
                return size(value, name)
            if not isinstance(value, torch.Tensor):
                return value
            if "..." in axes:
                place = axes.index("...")
                axes = [*axes[:place], *[""] * (value.ndim - len(axes) + 1), *axes[place + 1 :]]
            shape = []
            for count, axis in zip(value.shape, axes, strict=True):
                text, _, broadcast = axis.partition("|")
                is_named = text and not (broadcast and count == 1)
                shape.append(
                    size(count, text if text.isidentifier() else f"({text})") if is_named else count
                )
            return tensor(value, shape)

        leaves = _core.sizes_of(self.signature)
        return [stand_in(value, *leaf) for value, leaf in zip(values, leaves, strict=True)]

    def _on_watched_sizes(self, call: Call, values: list[Any], guards: list[str]) -> None:
        sizes: dict[str, int] = {}
        shapes: dict[int, Sequence[int]] = {}

        def size(value: int, text: str) -> int:
            return sizes.setdefault(text, watched(value, text, guards))

        def tensor(real: torch.Tensor, shape: list[int]) -> torch.Tensor:
            shapes[id(real)] = shape
            return real

        stand_ins = self._with_stand_ins(values, size, tensor)
        lists = [
            size(len(value), name)
            for value, (name, _) in zip(values, _core.sizes_of(self.signature), strict=True)
            if type(value) is list
        ]
        with WatchedShapes(shapes, list(sizes.values())), _len_giving_sizes(lists):
            call(stand_ins)

    def _on_fake_tensors(self, call: Call, values: list[Any]) -> list[str]:
        """It also sees the conditions inside operators, and the sizes of what they give."""
        from torch._dynamo.source import ConstantSource
        from torch._subclasses.fake_tensor import FakeTensorMode
        from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

        shape_env = ShapeEnv(specialize_zero_one=False, duck_shape=False)
        sizes: dict[str, Any] = {}
        names: dict[Any, str] = {}
        serial = itertools.count()

        def size(value: int, text: str) -> Any:
            if text not in sizes:
                source = ConstantSource(f"size{next(serial)}")
                symbol = shape_env.create_symbol(
                    value, source, DimDynamic.DYNAMIC, positive=True if value > 0 else None
                )
                names[symbol] = text
                sizes[text] = shape_env.create_symintnode(symbol, hint=value, source=source)
            return sizes[text]

        def tensor(real: torch.Tensor, shape: list[Any]) -> torch.Tensor:
            return torch.empty(
                shape, dtype=real.dtype, device=real.device, requires_grad=real.requires_grad
            )

        with FakeTensorMode(shape_env=shape_env, allow_non_fake_inputs=True):
            stand_ins = self._with_stand_ins(values, size, tensor)
            with _len_giving_sizes([]):
                result = call(stand_ins)
            # A verdict such as `size != 7` is a guard only once someone asks for its truth.
            if isinstance(result, torch.SymBool):
                bool(result)
        return [text for guard in shape_env.guards if (text := text_of(guard.expr, names))]
