"""Inductor has an autotuner of its own, whose configurations take turns as Triton's do."""

from __future__ import annotations

from typing import Any

from _shapefuzz_simt import autotuning, runtime


def install() -> None:
    from torch._inductor.runtime.autotune_cache import AutotuneCache
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner

    usual: Any = CachingAutotuner.run

    def run(tuner: Any, *args: Any, **kwargs: Any) -> Any:
        now = autotuning.rounds
        if now is not None and not tuner.launchers:
            with runtime.compiling():
                tuner.precompile()
        launchers = tuner.launchers
        if now is None or len(launchers) == 1:
            return usual(tuner, *args, **kwargs)
        chosen = launchers[now.position_among(len(launchers))]
        now.note(tuner.fn.__name__, chosen.config)
        tuner.launchers = [chosen]
        try:
            return usual(tuner, *args, **kwargs)
        finally:
            # Or it would keep the only one that it saw.
            tuner.launchers, tuner._cached_launcher = launchers, None

    setattr(CachingAutotuner, "run", run)  # noqa: B010
    # A winner that an earlier process saved would hide the others.
    setattr(AutotuneCache, "create", staticmethod(lambda *_, **__: None))  # noqa: B010
