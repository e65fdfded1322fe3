"""A session of `torch.compile`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import torch
import torch._dynamo
import torch._inductor.config
from torch._dynamo.callback import callback_handler
from torch._dynamo.utils import counters

from shapefuzz import _core, _guards
from shapefuzz._compiled.session import Session, Subject, Tensors
from shapefuzz._watching import watched


def _graphs_made() -> int:
    return counters["stats"]["unique_graphs"]


def _lacks_a_compiler(error: BaseException | None) -> bool:
    while error is not None and type(error).__name__ not in ("InvalidCxxCompiler", "TritonMissing"):
        error = getattr(error, "inner_exception", None)
    return error is not None


class Compiling(Session):
    def __init__(self, subject: Subject, keywords: Mapping[str, Any], most_compiles: int) -> None:
        """Once `most_compiles` calls have compiled, only those that need no more are made."""
        super().__init__(subject, checks_weights=subject.target.has_gradients_on)
        self._compiles_left = most_compiles
        self.has_just_compiled = False
        self._has_graph = False
        torch.compiler.reset()
        self.undo.callback(torch.compiler.reset)
        # The session has its own limit. At torch's, or after an error, the code would run eagerly.
        limits = dict.fromkeys(("cache_size_limit", "accumulated_cache_size_limit"), 1 << 16)
        self.undo.enter_context(torch._dynamo.config.patch({**limits, "suppress_errors": False}))
        self.undo.enter_context(
            torch._inductor.config.patch(fallback_random=True, compile_threads=1)
        )
        # torch's caches would outlive a change to an operator's fake kernel or backward pass.
        tag = f"{subject.unique_name}-{os.getpid()}"
        config: Any = torch.compiler.config
        self.undo.enter_context(config.patch(cache_key_tag=tag))
        callback_handler.register_start_callback(lambda *_: _core.set_untimed(True))
        callback_handler.register_end_callback(lambda *_: _core.set_untimed(False))
        if _guards.request:
            # A graph for one shape has no guard but that shape.
            keywords = {**keywords, "dynamic": True}
        self._compiled_function = watched(torch.compile)(self.uncompiled, **keywords)

    def begin_call(self, free_axes: list[list[bool]]) -> None:
        super().begin_call(free_axes)
        self._compiles_left -= self.has_just_compiled
        self.has_just_compiled = False

    def run(self, tensors: Tensors, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        before = _graphs_made()
        try:
            with torch.compiler.set_stance(
                "default" if self._compiles_left else "fail_on_recompile"
            ):
                result = watched(self._compiled_function)(*args, **kwargs)
        except Exception as error:
            if not self._compiles_left and "fail_on_recompile" in str(error):
                self.skip()
            if _lacks_a_compiler(error):
                _core.refuse_property(
                    'Inductor finds no compiler; install one, or pass backend="aot_eager"'
                )
            raise
        self.has_just_compiled |= _graphs_made() > before
        self._has_graph |= self.has_just_compiled
        return result

    def why_unchecked(self) -> str:
        return "" if self._has_graph else "torch.compile made no graph, so the code ran eagerly"
