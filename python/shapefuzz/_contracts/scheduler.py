"""The laws of a schedule of learning rates."""

from __future__ import annotations

import functools
import io
import math
from collections.abc import Callable
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, parameters_by_name, require_fit
from shapefuzz._contracts.laws import Law, with_laws
from shapefuzz._contracts.training_run import Make
from shapefuzz._source import Source
from shapefuzz._verdicts import assume
from shapefuzz._watching import watched
from shapefuzz._worker import seed_everything

_RATES = [0.5, 0.001, 0.1, 2.0, 1e-5]
#: A recursive schedule rounds at every step, and may cancel down to nothing.
_ROUNDING = 1e-9
_SGD = functools.partial(torch.optim.SGD, lr=0.5, momentum=0.9)


class _Schedule:
    """An optimizer and its scheduler, with a group for each of `base_rates`."""

    def __init__(self, make: Callable[..., Any], optimizer: Make, base_rates: list[float]) -> None:
        seed_everything(0)
        self.optimizer = watched(optimizer)(
            [{"params": [torch.zeros(2, 2, requires_grad=True)], "lr": one} for one in base_rates]
        )
        self.scheduler = watched(make)(self.optimizer)
        if not callable(getattr(self.scheduler, "step", None)):
            raise TypeError(
                f"{name_of(make)} must return a scheduler; got a {type(self.scheduler).__name__}"
            )
        self.takes = parameters_by_name(self.scheduler.step)

    def rates(self) -> list[float]:
        return [float(group["lr"]) for group in self.optimizer.param_groups]

    def advance(self, step: int, losses: list[float]) -> None:
        """To `step`, from the one before. The losses repeat."""
        seed_everything(step)
        watched(self.optimizer.step)()
        keywords: dict[str, float] = {
            name: losses[(step - 1) % len(losses)]
            for name in ("metrics", "metric")
            if name in self.takes
        }
        # timm's schedulers are told where they are. To torch's, that means something else.
        if "epoch" in self.takes and self.takes["epoch"].default is self.takes["epoch"].empty:
            keywords["epoch"] = step
        watched(self.scheduler.step)(**keywords)

    def load(self, saved: _Schedule) -> None:
        checkpoint = io.BytesIO()
        torch.save((saved.optimizer.state_dict(), saved.scheduler.state_dict()), checkpoint)
        checkpoint.seek(0)
        of_optimizer, of_scheduler = torch.load(checkpoint, weights_only=False)
        watched(self.optimizer.load_state_dict)(of_optimizer)
        watched(self.scheduler.load_state_dict)(of_scheduler)


def _expect_rate(label: str, step: int, group: int, got: float, want: float, scale: float) -> None:
    if not abs(got - want) <= _ROUNDING * max(scale, abs(want)):
        whose = {
            "rate": "as ref gives",
            "resume": "as in an unbroken run",
            "groups": "as when the group is alone",
            "last_lr": "which get_last_lr() says",
        }
        _core.fail(
            label, f"at step {step}, group {group} has lr={got}, want {want}, {whose[label]}"
        )


def scheduler(
    make: Callable[..., Any],
    *,
    steps: int = 100,
    ref: Callable[[int, float], float] | None = None,
    optimizer: Make = _SGD,
    groups: bool | int = True,
    resume: bool = True,
) -> Contract:
    """For `make(optimizer)` that returns a scheduler of learning rates: docs/optimizer.md.

    It is stepped up to `steps` times. `ref(step, base_rate)` is the rate that it must set. `groups`
    is whether the optimizer may have several groups, or how many it must have.
    """
    require_fit(make, ["optimizer"])
    if steps < 1:
        raise ValueError(f"scheduler: steps must be 1 or more; got {steps}")
    fewest, most = (1, 3 if groups else 1) if isinstance(groups, bool) else (groups, groups)
    start = functools.partial(_Schedule, make, optimizer)
    reads_loss = any(name in start(_RATES[:1] * fewest).takes for name in ("metrics", "metric"))

    def draw(source: Source, least: int = fewest) -> tuple[list[float], int, list[float]]:
        base_rates = source.list("groups", least, most, lambda one: one.choice("lr", _RATES))
        # A schedule's last steps are where it most often goes wrong.
        count = steps if source.flag("to_the_end") else source.integer("steps", 1, steps)
        source.note("steps", count)
        losses = [1.0]
        if reads_loss:
            losses = source.list("losses", 1, 32, lambda one: one.real("loss", 0, 2))
        return base_rates, count, losses

    def draw_resumed(source: Source) -> tuple[list[float], int, list[float], int]:
        base_rates, count, losses = draw(source)
        return base_rates, count, losses, source.integer("saved_at", 0, count - 1)

    def history(base_rates: list[float], count: int, losses: list[float]) -> list[list[float]]:
        schedule = start(base_rates)
        rates = [schedule.rates()]
        for step in range(1, count + 1):
            schedule.advance(step, losses)
            rates.append(schedule.rates())
        return rates

    def sound_history(
        base_rates: list[float], count: int, losses: list[float]
    ) -> list[list[float]]:
        """What is wrong with a plain run is for `valid_rates` to report."""
        try:
            rates = history(base_rates, count, losses)
        except Exception:
            _core.discard()
        assume(all(math.isfinite(rate) for row in rates for rate in row))
        return rates

    def valid_rates(base_rates: list[float], steps: int, losses: list[float]) -> None:
        schedule = start(base_rates)
        for step in range(steps + 1):
            if step > 0:
                schedule.advance(step, losses)
            for group, (rate, base) in enumerate(zip(schedule.rates(), base_rates, strict=True)):
                if not -_ROUNDING * base <= rate < math.inf:
                    _core.fail("rate", f"at step {step}, group {group} has lr={rate}")
                if step > 0 and hasattr(schedule.scheduler, "get_last_lr"):
                    told = float(schedule.scheduler.get_last_lr()[group])
                    _expect_rate("last_lr", step, group, rate, told, base)

    def matches_ref(base_rates: list[float], steps: int, losses: list[float]) -> None:
        assert ref is not None
        for step, rates in enumerate(history(base_rates, steps, losses)):
            for group, (rate, base) in enumerate(zip(rates, base_rates, strict=True)):
                _expect_rate("rate", step, group, rate, ref(step, base), base)

    def groups_independent(base_rates: list[float], steps: int, losses: list[float]) -> None:
        together = sound_history(base_rates, steps, losses)
        for group, base in enumerate(base_rates):
            for step, (alone,) in enumerate(sound_history([base], steps, losses)):
                _expect_rate("groups", step, group, together[step][group], alone, base)

    def resumes(base_rates: list[float], steps: int, losses: list[float], saved_at: int) -> None:
        unbroken = sound_history(base_rates, steps, losses)
        saved = start(base_rates)
        for step in range(1, saved_at + 1):
            saved.advance(step, losses)
        schedule = start(base_rates)
        schedule.load(saved)
        for step in range(saved_at, steps + 1):
            if step > saved_at:
                schedule.advance(step, losses)
            for group, rate in enumerate(schedule.rates()):
                _expect_rate("resume", step, group, rate, unbroken[step][group], base_rates[group])

    cost = max(4, steps // 10)
    laws = [Law("valid_rates", draw, valid_rates, cost)]
    if ref is not None:
        laws.append(Law("matches_ref", draw, matches_ref, cost))
    if groups is True:
        several = functools.partial(draw, least=2)
        laws.append(Law("groups_independent", several, groups_independent, 3 * cost))
    if resume:
        laws.append(Law("resumes", draw_resumed, resumes, 2 * cost))
    return with_laws("scheduler", name_of(make), laws)
