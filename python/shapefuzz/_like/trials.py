"""Tries each check on the example's own values, in the probes' process.

Each trial returns why its check does not hold, or nothing. The search measures what rounding can
do; a trial only has to tell a function that means to obey a check from one that does not.
"""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz._executor import widened
from shapefuzz._like.arguments import Recipe, arguments_of
from shapefuzz._like.failures import summary_of
from shapefuzz._like.subject import Function, Subject
from shapefuzz._like.tree import Group, Node, Samples, Tensor
from shapefuzz._outputs import Outputs
from shapefuzz._tensors import plain, tensors_among
from shapefuzz._unseen import completed
from shapefuzz._worker import seed_everything

Change = Callable[[Tensor, torch.Tensor], torch.Tensor]
Results = list[torch.Tensor]


def mapped(node: Node, value: Any, change: Change, pick: Callable[[Samples, Any], Any]) -> Any:
    if isinstance(node, Tensor):
        return change(node, value)
    if isinstance(node, Samples):
        return [mapped(node.element, one, change, pick) for one in pick(node, value)]
    if not isinstance(node, Group):
        return value
    parts = {key: mapped(part, value[key], change, pick) for key, part in node.parts.items()}
    return parts if node.kind is dict else node.kind(parts.values())


@dataclass
class Example:
    subject: Subject
    recipe: Recipe

    def arguments(
        self,
        change: Change = lambda _, tensor: tensor,
        pick: Callable[[Samples, Any], Any] = lambda _, samples: samples,
    ) -> dict[str, Any]:
        """New ones each time."""
        made: dict[str, Any] = mapped(
            self.recipe.root,
            arguments_of(self.subject, self.recipe),
            lambda node, tensor: change(node, tensor.detach()).requires_grad_(node.grad),
            pick,
        )
        return made

    def results(
        self, arguments: dict[str, Any], function: Function | None = None, reseed: bool = True
    ) -> Results:
        if reseed:
            seed_everything(0)
        with torch.set_grad_enabled(torch.is_grad_enabled() or bool(_leaves(arguments))):
            result = completed(self.subject.call(arguments, function))
        return [plain(one).clone() for one in Outputs(result).tensors]

    def in_float64(self) -> tuple[dict[str, Any], Function]:
        function = self.subject.function
        if isinstance(function, torch.nn.Module):
            function = copy.deepcopy(function)._apply(widened)
        return self.arguments(lambda _, one: widened(one)), function


def _leaves(arguments: dict[str, Any]) -> list[torch.Tensor]:
    return [one for one in tensors_among([arguments]) if one.requires_grad and one.is_leaf]


def difference(got: Results, want: Results, epsilons: float = 200) -> str:
    if [one.shape for one in got] != [one.shape for one in want]:
        return "the results have other shapes"
    for one, other in zip(got, want, strict=True):
        epsilon = torch.finfo(one.dtype).eps if one.is_floating_point() else 0
        one, other = one.detach().double(), other.detach().double()
        differs = (one != other) & ~(one.isnan() & other.isnan())
        if differs.any():
            scale = float(other.nan_to_num(0, 0, 0).abs().max())
            gap = float((one - other)[differs].abs().max())
            if not gap <= min(epsilons * epsilon, 0.03) * max(scale, 0.01):
                return f"a result differs by {gap:.2g}"
    return ""


def repeatable(example: Example) -> str:
    first = example.results(example.arguments())
    why = difference(example.results(example.arguments(), reseed=False), first, 0)
    return why and "a second call gives another result"


def inputs_unchanged(example: Example) -> str:
    arguments = example.arguments()
    tensors = list(tensors_among([arguments]))
    before = [plain(one).detach().clone() for one in tensors]
    example.results(arguments)
    return difference([plain(one) for one in tensors], before, 0) and "it changes an argument"


def _gradients(results: Results, leaves: list[torch.Tensor]) -> tuple[torch.Tensor, list[Any]]:
    chance = torch.Generator().manual_seed(0)
    total = torch.zeros((), dtype=torch.float64)
    for one in results:
        if one.is_floating_point():
            total = total + (one.cpu() * torch.rand(one.shape, generator=chance)).sum()
    if not (total.requires_grad and leaves):
        return total, [None] * len(leaves)
    return total, list(torch.autograd.grad(total, leaves, allow_unused=True))


def finite(example: Example) -> str:
    arguments = example.arguments()
    results = example.results(arguments)
    if not all(one.isfinite().all() for one in results):
        return "a result is not finite"
    with torch.enable_grad():
        _, gradients = _gradients(results, _leaves(arguments))
    is_finite = all(one is None or one.isfinite().all() for one in gradients)
    return "" if is_finite else "a gradient is not finite"


def close_to_float64(example: Example) -> str:
    got, want = example.results(example.arguments()), example.results(*example.in_float64())
    wide = [one[one.isfinite()] for one in want if one.dtype == torch.float64]
    if not any((one.float().double() != one).any() for one in wide):
        return "its result has no more digits in float64"
    return difference(got, want)


def device_independent(example: Example) -> str:
    function = example.subject.function
    if isinstance(function, torch.nn.Module):
        function = copy.deepcopy(function).cpu()
    want = example.results(example.arguments(lambda _, one: one.cpu()), function)
    # Enough for TF32.
    return difference([one.cpu() for one in example.results(example.arguments())], want, 1e5)


def gradients_match(example: Example) -> str:
    try:
        arguments, function = example.in_float64()
        example.results(arguments, function)
        step, allowed = 1e-6, 1e-3
    except Exception:
        arguments, function = example.arguments(), example.subject.function
        step, allowed = 1e-3, 0.03
    leaves = _leaves(arguments)
    with torch.enable_grad():
        results = example.results(arguments, function)
        total, gradients = _gradients(results, leaves)
    if not total.requires_grad:
        return "no result has a gradient"
    # A result that asks for a gradient and passes none back has been cut off by mistake.
    if all(one is None for one in gradients):
        return ""
    for leaf, gradient in zip(leaves, gradients, strict=True):
        direction, totals = torch.rand_like(leaf), []
        for move in (step, -2 * step):
            leaf.data += move * direction
            totals.append(float(_gradients(example.results(arguments, function), [])[0].detach()))
        leaf.data += step * direction
        terms = direction * (0 if gradient is None else gradient.conj())
        got, want = float(terms.sum().real), (totals[0] - totals[1]) / (2 * step)
        if not abs(got - want) <= allowed * max(float(terms.abs().sum()), 1e-3):
            return f"autograd gives {got:.3g}, and finite differences {want:.3g}"
    return ""


def run(subject: Subject, recipe: Recipe, trial: Callable[..., str], *arguments: object) -> str:
    try:
        return trial(Example(subject, recipe), *arguments)
    except BaseException as error:
        return f"its trial raises: {summary_of(error)}"
