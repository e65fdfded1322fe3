"""Keeps the checks that hold on the example, and says why it leaves the others."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import torch

from shapefuzz._checks import Check
from shapefuzz._like import axis_trials, trials
from shapefuzz._like.arguments import Recipe
from shapefuzz._like.model import Dim
from shapefuzz._like.probes import Probes
from shapefuzz._like.process import DiedError
from shapefuzz._like.results import axes_following, result_types
from shapefuzz._like.subject import Subject
from shapefuzz._like.tree import Slot, Tensor

_RANDOM = "it is not repeatable"


@dataclass
class Selection:
    kept: list[Check] = field(default_factory=list)
    #: Each check as it is written, and why it was left.
    left: list[tuple[str, str]] = field(default_factory=list)

    def add(self, name: str, text: str, why_not: str) -> bool:
        if why_not:
            self.left.append((f"{name}({json.dumps(text)})" if text else name, why_not))
        else:
            self.kept.append(Check(name, text))
        return not why_not


def text_of(check: Check) -> str:
    return f"sf.{check.name}({json.dumps(check.text) if check.text else ''})"


class _Selector:
    def __init__(self, probes: Probes, subject: Subject, recipe: Recipe) -> None:
        self._probes, self._model = probes, probes.model
        self._subject, self._recipe = subject, recipe
        self.selection = Selection()
        self._add = self.selection.add

    def _try(self, trial: Callable[..., str], *arguments: object, on: Recipe | None = None) -> str:
        recipe = on or self._recipe
        try:
            return self._probes.process.run(trials.run, recipe, trial, *arguments, patience=6)
        except DiedError as error:
            return f"in its trial, {error}"

    def _only_sizes_axes(self, dim: Dim) -> bool:
        """So that the arguments can be cut and reordered along it."""
        slots = self._model.slots_of(dim)
        return (
            dim.lo < dim.hi
            and not dim.is_ragged
            and all(slot.formula == dim.name and slot.kind != "int" for slot in slots)
            and not any(slot in self._model.spellings for slot in slots)
            and not any(node.values.below in slots for node in self._model.tensors)
            and not any(one.limit in slots for one in self._model.lengths)
            and not any(
                one.values.form == "offsets" and one.slots[0] in slots
                for one in self._model.tensors
            )
            and not any(
                slot.derived and slot.derived[1].count in slots for slot in self._model.slots
            )
            and not any(
                one.values.form not in ("", "mask", "lengths") and one.slots[-1] in slots
                for one in self._model.tensors
            )
        )

    def _why_no_batch(self, dim: Dim) -> str:
        size, slots = self._recipe.sizes[dim.slot], self._model.slots_of(dim)
        if len({slot.path for slot in slots}) < len(slots):
            return "it is two axes of one argument"
        if size > dim.lo:
            is_list = any(slot.kind == "length" for slot in slots)
            return self._try(axis_trials.batch_independent, dim.name, size, dim.lo, is_list)
        # An example of one sample obeys it, so the shapes have to decide.
        function, following = self._subject.function, axes_following(self._probes, dim)
        layers = function.modules() if isinstance(function, torch.nn.Module) else []
        if any(
            one.training and isinstance(one, torch.nn.modules.batchnorm._BatchNorm)
            for one in layers
        ):
            return "a BatchNorm is in training mode"
        if not dim.slot.is_leading or (dim.slot.rank < 2 and dim.slot.kind == "axis"):
            return "the example has no smaller batch"
        is_plain = following and max(map(len, following)) == 1
        return "" if is_plain else "no result has one axis for the samples"

    def _packed_batches(self) -> None:
        packed = {slot.derived[1].count for slot in self._model.slots if slot.derived}
        for dim in self._model.dims.values():
            if not packed & set(self._model.slots_of(dim)) or dim.lo == dim.hi:
                continue
            why = "it cannot be tried on several packed samples; add it if it should hold"
            if any(self._recipe.sizes[count] == 1 for count in packed):
                larger = self._probes.at(dim, dim.base + dim.step)
                follows = larger and larger.outputs != self._probes.with_dims({}).outputs
                why = "" if follows else "no result has an axis for the samples"
            self._add("batch_independent", dim.name, why)

    def batch_and_order(self) -> None:
        dims = [dim for dim in self._model.dims.values() if self._only_sizes_axes(dim)]
        dims = [dim for dim in dims if dim.slot.axis < 2 and not dim.slot.in_list]
        dims.sort(key=lambda dim: not dim.slot.is_leading)
        self._packed_batches()
        if not dims:
            self._add("batch_independent", "", "no free size is a batch")
            self._add("equivariant", "", "no free size can be reordered")
            return
        # After the leading axis of a sequence comes the batch, where time is first.
        for dim in [one for one in dims if one.slot.is_leading or one.slot.rank == 3][:2]:
            if self._add("batch_independent", dim.name, self._why_no_batch(dim)):
                dims.remove(dim)
                break
        if not dims:
            self._add("equivariant", "", "batch_independent covers it")
        for dim in dims[:1]:
            size, following = self._recipe.sizes[dim.slot], axes_following(self._probes, dim)
            if size < 4 or following is None:
                why = (
                    "the example is too short to tell"
                    if size < 4
                    else "no axis of its result follows it"
                )
            else:
                why = self._try(axis_trials.equivariant, dim.name, size, following)
            self._add("equivariant", dim.name, why)

    def _why_padding_matters(self, node: Tensor, count: Slot, limit: Slot) -> str:
        batch, length = (self._model.dims.get(slot.formula) for slot in (count, limit))
        if batch is None or length is None:
            return "its batch or its length is not free"
        slots = self._model.slots_of(length)
        if any(slot.formula != length.name or slot.kind == "int" for slot in slots):
            return f"{length.name} is more than the size of an axis"
        names = {slot.path[-1] for slot in slots}
        if {"labels", "attention_mask"} <= names:
            return "an attention mask does not say which labels count"
        batch_axes, length_axes = (axes_following(self._probes, one) for one in (batch, length))
        axes = None
        if batch_axes is not None and length_axes is not None:
            pairs = zip(batch_axes, length_axes, strict=True)
            if all(len(batches) == 1 for batches, lengths in pairs if lengths):
                axes = batch_axes, length_axes
        may_grow = length.step == 1 and self._recipe.sizes[limit] < length.hi
        dims = batch.name, length.name
        why = self._try(axis_trials.padding_independent, node.path, dims, axes, may_grow)
        if not why and node.values.form == "mask":
            self._try_other_side(node, dims, axes, length.step == 1 and length.base < length.hi)
        return why

    def _try_other_side(self, node: Tensor, *arguments: object) -> None:
        """Code may well be meant for the example's side alone, so this is no finding."""
        drawn = Recipe(self._model.root, self._model.sizes())
        trial = axis_trials.padding_independent
        if self._try(trial, node.path, *arguments, on=drawn):
            return
        usual = node.values
        node.values = replace(usual, left=not usual.left)
        why = self._try(trial, node.path, *arguments, on=drawn)
        node.values = usual
        if why:
            self._model.limits.append(f"padding on the {'right' if usual.left else 'left'}: {why}")

    def padding(self) -> None:
        padded = [(one, one.limit) for one in self._model.lengths if isinstance(one.limit, Slot)]
        if not padded:
            self._add("padding_independent", "", "no argument is a padding mask or lengths")
        for lengths, limit in padded:
            nodes = [one for one in self._model.tensors if one.values.lengths is lengths]
            node = next((one for one in nodes if one.path == (lengths.name,)), nodes[0])
            name = node.path[0] if len(node.path) == 1 else lengths.name
            self._add(
                "padding_independent", name, self._why_padding_matters(node, lengths.count, limit)
            )

    def comparisons(self) -> None:
        tensors = self._model.tensors
        self.padding()
        self.batch_and_order()
        has_layouts = any(node.slots and not node.contiguous for node in tensors)
        self._add("layout_independent", "", "" if has_layouts else "every tensor is contiguous")
        dtypes = {node.dtype for node in tensors} | {one.dtype for one in self._subject.weights}
        is_narrow = (
            dtypes & {torch.float16, torch.bfloat16, torch.float32} and torch.float64 not in dtypes
        )
        why = self._try(trials.close_to_float64) if is_narrow else "nothing is of a narrower dtype"
        # Nobody asked for accuracy where a function amplifies rounding, as acos does at 1.
        self._add("close_to_float64", "" if why else "ordinary", why)
        has_gradients = any(node.grad for node in tensors)
        why = (
            self._try(trials.gradients_match) if has_gradients else "no tensor requires a gradient"
        )
        self._add("gradients_match", "", why)
        is_on_cpu = self._subject.device == "cpu"
        why = "the search runs on the CPU" if is_on_cpu else self._try(trials.device_independent)
        self._add("device_independent", "", why)

    def select(self, returns: str | None) -> None:
        has_results = any(all(shape) for _, shape in self._probes.with_dims({}).outputs)
        if has_results or returns:
            text, why = (
                result_types(self._probes, bool(self._subject.weights))
                if returns is None
                else (returns, "")
            )
            self._add(
                "returns",
                text,
                why
                or ("" if text else "its result is not annotated as a tensor or a tuple of them"),
            )
        if has_results:
            self._add("finite", "", self._try(trials.finite))
        self._add("inputs_unchanged", "", self._try(trials.inputs_unchanged))
        if not has_results:
            self._add("the other checks", "", "it returns no tensor or number")
        elif self._add("repeatable", "", self._try(trials.repeatable)):
            self.comparisons()
        else:
            self._add("the checks that compare two calls", "", _RANDOM)


def select_checks(
    probes: Probes, subject: Subject, recipe: Recipe, returns: str | None
) -> Selection:
    """`returns` is from an annotation, if the signature is."""
    selector = _Selector(probes, subject, recipe)
    selector.select(returns)
    return selector.selection
