"""Reads from the probes how the shapes of a function's results follow its dims."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from shapefuzz._like.model import Dim, Model, evaluate
from shapefuzz._like.probes import Outcome, Probes
from shapefuzz._like.tree import DTYPE_NAMES, Values


def _ranks(outcome: Outcome) -> list[int]:
    return [len(shape) for _, shape in outcome.outputs]


def axes_following(probes: Probes, dim: Dim) -> list[list[int]] | None:
    """For each result, the axes whose size is the dim's. None if it changes a result otherwise."""
    base = probes.with_dims({})
    values = (dim.base + dim.step, 2 * dim.base, dim.base - dim.step)
    value = next((one for one in values if 1 < one <= dim.hi and probes.at(dim, one)), None)
    if value is None or _ranks(other := probes.at(dim, value)) != _ranks(base):
        return None
    following = []
    for (_, before), (_, after) in zip(base.outputs, other.outputs, strict=True):
        axes = [axis for axis, size in enumerate(before) if size != after[axis]]
        if any((before[axis], after[axis]) != (dim.base, value) for axis in axes):
            return None
        following.append(axes)
    return following


def _formulas(names: list[str], values: dict[str, int], size: int) -> Iterator[str]:
    yield str(size)
    for stem in [*names, *map("*".join, itertools.combinations(names, 2))]:
        value = evaluate(stem, values)
        if size % value == 0:
            yield stem if size == value else f"{size // value}*{stem}"
    for one, other in itertools.combinations(names, 2):
        yield f"{one}+{other}"


def _depends_on_values(probes: Probes) -> bool:
    base = probes.with_dims({})
    plain = [node for node in probes.model.tensors if not node.values.form]
    lows = {node: node.values.lo for node in plain}
    highs = {node: node.values.lo if node.values.below else node.values.hi for node in plain}
    zeros = {node: 0 for node in plain if lows[node] < 0 <= highs[node]}
    outcomes = [probes.varied(seed=1)] + [
        probes.varied(values={node: Values(value, value) for node, value in ends.items()})
        for ends in (lows, highs, zeros)
    ]
    return any(outcome and outcome.outputs != base.outputs for outcome in outcomes)


def _in_order_given(model: Model, axes: list[str]) -> list[str]:
    """A layer that was given a square image is not meant to swap its height and width."""
    for node in model.tensors:
        given = [slot.formula for slot in node.slots[-2:]]
        is_square = len(node.slots) == len(axes) >= 4 and node.slots[-1].size == node.slots[-2].size
        if is_square and axes[-2:] == given[::-1]:
            return axes[:-2] + given
    return axes


def result_types(probes: Probes, has_weights: bool) -> tuple[str, str]:
    """The text for `returns`, or else why there is none."""
    model, base = probes.model, probes.with_dims({})
    # A result that loses an axis where a size is 1 is what the check is there to find.
    seen = [
        (values, outcome)
        for values, outcome in probes.passed
        if values.keys() == model.dims.keys()
        if _ranks(outcome) == _ranks(base)
        or (1 not in values.values() or len(outcome.outputs) != len(base.outputs))
    ]
    if any(_ranks(outcome) != _ranks(base) for _, outcome in seen) or len(base.outputs) > 8:
        return "", "the number of its results or axes varies, or is large"
    has_lengths = any(slot.derived for slot in model.slots) or any(
        one.is_argument for one in model.lengths
    )
    if (
        has_lengths
        or any(dim.is_ragged for dim in model.dims.values())
        or _depends_on_values(probes)
    ):
        return "", "the shape of its result may depend on values"
    names = [name for name, dim in model.dims.items() if len({one[name] for one, _ in seen}) > 2]
    histories = {tuple(values[name] for values, _ in seen) for name in names}
    if len(histories) < sum(dim.lo < dim.hi for dim in model.dims.values()):
        return "", "too few sizes work to tell the shape of its result"
    types = []
    for index, (dtype, shape) in enumerate(base.outputs):
        axes = []
        for axis, size in enumerate(shape):
            fitting = (
                formula
                for formula in _formulas(names, model.values({}), size)
                if all(
                    evaluate(formula, one) == outcome.outputs[index][1][axis]
                    for one, outcome in seen
                )
            )
            axes.append(next(fitting, ""))
        if "" in axes:
            return "", "the shape of its result is no simple formula of the dims"
        axes = _in_order_given(model, axes) if has_weights else axes
        types.append(f"{DTYPE_NAMES[dtype]}[{','.join(axes)}]")
    return "; ".join(types), ""
