"""Times on simt mean nothing, so Triton's autotuner tries its configurations and races none.

In a search, a case runs once for each. Elsewhere each is launched once, and the first is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any


class Rounds:
    """The runs of one case. In round N, every autotuned kernel has its Nth configuration."""

    def __init__(self) -> None:
        self.number = 0
        self.count = 1
        self.chosen: dict[str, str] = {}
        #: The position that the case has asked for. It then needs no further round.
        self.asked: int | None = None

    def advance(self) -> bool:
        """False after the last, and then starts afresh."""
        self.number += 1
        self.chosen = {}
        if self.number >= self.count:
            self.restart()
        return self.number > 0

    def restart(self) -> None:
        self.number, self.count, self.chosen, self.asked = 0, 1, {}, None

    def position_among(self, configurations: int) -> int:
        """Of this round's. The case then has at least that many rounds."""
        if self.asked is not None:
            return self.asked % configurations
        self.count = max(self.count, configurations)
        return self.number % configurations

    def note(self, kernel: str, config: Any) -> None:
        self.chosen[kernel] = _text_of(config)

    def describe(self) -> str:
        return "\n".join(f"with {name} tuned to {text}" for name, text in self.chosen.items())


#: A worker of shapefuzz sets it.
rounds: Rounds | None = None


def _run_once(
    work: Callable[[], object], *_: Any, quantiles: Sequence[float] | None = None, **__: Any
) -> Any:
    work()
    return [1.0] * len(quantiles) if quantiles and len(quantiles) > 1 else 1.0


def _text_of(config: Any) -> str:
    settings = {**config.kwargs, "num_warps": config.num_warps, "num_stages": config.num_stages}
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def _run_this_round(now: Rounds, tuner: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    from triton.compiler.errors import CompileTimeAssertionFailure
    from triton.runtime.errors import OutOfResources

    tuner.nargs = dict(zip(tuner.arg_names, args, strict=False))
    configs = list(tuner.prune_configs(kwargs))
    first = now.position_among(len(configs))
    *others, last = configs[first:] + configs[:first]

    def run(config: Any) -> Any:
        tuner.best_config = config
        now.note(tuner.base_fn.__name__, config)
        named = {**tuner.nargs, **kwargs, **config.all_kwargs()}
        prepare = config.pre_hook or (lambda _: None)
        if now.number == 0 and len(configs) > 1:
            # As the autotuner's trial would, which shows a missing `reset_to_zero`.
            prepare(named)
            tuner.pre_hook(named)
            tuner.fn.run(*args, **kwargs, **config.all_kwargs())
            tuner.post_hook(named, exception=None)
            tuner.pre_hook(named, reset_only=True)
        prepare(named)
        return tuner.fn.run(*args, **kwargs, **config.all_kwargs())

    try:
        for config in others:
            try:
                return run(config)
            except (OutOfResources, CompileTimeAssertionFailure):
                # The autotuner would pass over it too.
                continue
        return run(last)
    finally:
        tuner.nargs = None


def install() -> None:
    import triton.testing
    from triton.runtime.autotuner import Autotuner

    usual = Autotuner.run

    def run(tuner: Any, *args: Any, **kwargs: Any) -> Any:
        if rounds is None or len(tuner.configs) == 1:
            # A library's own benchmark may call the driver, and would measure nothing here.
            vars(tuner)["do_bench"] = _run_once
            return usual(tuner, *args, **kwargs)
        return _run_this_round(rounds, tuner, args, kwargs)

    Autotuner.run = run
    triton.testing.do_bench = triton.testing.do_bench_cudagraph = _run_once
