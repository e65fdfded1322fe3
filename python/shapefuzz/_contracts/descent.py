"""The law that an optimizer follows its gradients, without which one that stands still passes."""

from __future__ import annotations

import torch

from shapefuzz import _core
from shapefuzz._contracts.laws import Law, float_dtypes
from shapefuzz._contracts.training_run import Loop
from shapefuzz._source import Source
from shapefuzz._tensors import device_type
from shapefuzz._verdicts import assume
from shapefuzz._worker import seed_everything

#: A rule may wait for a few steps, as RAdam does, or update only every few.
_STEPS = 24


def descent(loop: Loop, dtypes: list[str], min_rank: int, max_rank: int) -> Law:
    """Two runs are pulled in opposite directions, which cancels weight decay and constraints."""
    # A first step may be too small for a narrow dtype.
    dtype = min(float_dtypes(dtypes).values(), key=lambda one: torch.finfo(one).eps)

    def draw(source: Source) -> tuple[list[tuple[int, ...]], list[int], int]:
        def draw_parameter(part: Source) -> tuple[tuple[int, ...], int]:
            # Centering and projecting leave nothing of the gradient of a shorter row.
            shape = part.shape("shape", min_rank, max(min_rank, min(max_rank, 4)), 3, 6)
            return shape, part.integer("first_step", 0, 3)

        shapes, first_steps = zip(*source.list("parameters", 1, 3, draw_parameter), strict=True)
        return list(shapes), list(first_steps), source.integer("seed", 0, 999)

    def trained(
        starts: list[torch.Tensor], pulls: list[torch.Tensor], first_steps: list[int]
    ) -> list[torch.Tensor]:
        seed_everything(0)
        parameters = [start.clone().requires_grad_() for start in starts]
        optimizer = loop.optimizer([{"params": parameters}], {})
        sign = -1 if optimizer.defaults.get("maximize") or getattr(optimizer, "maximize", 0) else 1

        def evaluate() -> torch.Tensor:
            optimizer.zero_grad()
            losses: list[torch.Tensor] = []

            def compute_loss() -> torch.Tensor:
                terms = [
                    (parameter - start - pull).square().sum()
                    for parameter, start, pull, first in zip(
                        parameters, starts, pulls, first_steps, strict=True
                    )
                    if step >= first
                ]
                losses.append(sign * torch.stack(terms).sum() / 2)
                return losses[-1]

            loop.backward(parameters, compute_loss)
            return losses[-1].detach()

        # Where it has been on average: a large rate may well end beyond the goal.
        totals = [torch.zeros_like(start, dtype=torch.float64) for start in starts]
        for step in range(min(first_steps), max(first_steps) + _STEPS):  # noqa: B007
            with torch.enable_grad():
                evaluate()
            loop.step(optimizer, evaluate)
            for total, parameter in zip(totals, parameters, strict=True):
                total += parameter.detach()
        return totals

    def descends(shapes: list[tuple[int, ...]], first_steps: list[int], seed: int) -> None:
        chance = torch.Generator().manual_seed(seed)

        def away_from_zero(shape: tuple[int, ...]) -> torch.Tensor:
            values = torch.randn(shape, generator=chance, device="cpu")
            return (values + values.sign()).to(device_type(), dtype)

        starts = [away_from_zero(shape) for shape in shapes]
        # So far off that no step reaches it.
        pulls = [4 * away_from_zero(shape) for shape in shapes]
        try:
            ends = trained(starts, pulls, first_steps)
            opposite = trained(starts, [-pull for pull in pulls], first_steps)
        except Exception:
            _core.discard()  # For `sound_steps` to report.
        for index, (pull, one, other) in enumerate(zip(pulls, ends, opposite, strict=True)):
            assume(one.isfinite().all() and other.isfinite().all())
            progress = (pull * (one - other)).sum()
            if progress <= 0:
                how = "does not follow its gradient" if progress == 0 else "climbs its gradient"
                _core.fail("descent", f"in {_STEPS} steps on a quadratic loss, p{index} {how}")

    return Law("descends", draw, descends, cost=50)
