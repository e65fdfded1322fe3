"""The batch that samples with named fields must give, and the properties that compare with it."""

from __future__ import annotations

import contextlib
import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of
from shapefuzz._contracts.fields import Field, Sample, Samples
from shapefuzz._contracts.laws import Law, expect_unwritten, require_among, with_laws
from shapefuzz._outputs import as_tensor
from shapefuzz._source import Source
from shapefuzz._verdicts import assume
from shapefuzz._watching import watched

#: `left`, `multiple` and `time_first`.
_Padding = Mapping[str, int]
_UNTOLD: _Padding = {}


def _column(samples: list[Sample], key: str, field: Field) -> list[torch.Tensor]:
    """On the CPU. A sample that lacks the field is empty along its ragged axes."""
    present = next(one[key] for one in samples if key in one)
    shape = [0 if at in field.ragged else size for at, size in enumerate(present.shape)]
    return [one.get(key, present.new_zeros(shape)).cpu() for one in samples]


def _padded(
    column: list[torch.Tensor], axis: int, pad_value: float, padding: _Padding
) -> torch.Tensor:
    shape = [max(sizes) for sizes in zip(*(one.shape for one in column), strict=True)]
    shape[axis] += -shape[axis] % padding["multiple"]
    # Long samples along different axes pad to the product of their lengths, which no one collates.
    assume(len(column) * math.prod(shape) <= max(1 << 16, 16 * sum(map(torch.numel, column))))
    batch = column[0].new_full((len(column), *shape), pad_value)
    for row, sample in zip(batch, column, strict=True):
        for at, size in enumerate(sample.shape):
            row = row.narrow(at, row.shape[at] - size if padding["left"] else 0, size)
        row.copy_(sample)
    return batch.transpose(0, 1) if padding["time_first"] else batch


@dataclass(frozen=True)
class Batching:
    fields: Mapping[str, Field]
    concatenates: bool
    #: For each key of the batch that holds data: the field that it is made of, and its pad value.
    data: Mapping[str, tuple[str, float]]
    #: For each of the others: the keyword that names it, and the field that it measures.
    measures: Mapping[str, tuple[str, str]]

    @staticmethod
    def of(
        fields: Mapping[str, Field],
        concatenates: bool,
        pad_value: float | Mapping[str, float],
        keys: Mapping[str, str],
        measures: Mapping[str, bool | str | Mapping[str, str] | None],
    ) -> Batching:
        ragged = [key for key, field in fields.items() if field.ragged]
        for key in keys.values():
            require_among("keys", key, fields)
        sources = {**{key: key for key in fields}, **keys}
        pads = pad_value if isinstance(pad_value, Mapping) else dict.fromkeys(sources, pad_value)
        for key in pads:
            require_among("pad_value", key, sources)
        named = {}
        for keyword, given in measures.items():
            if not given:
                continue
            if given is True or not ragged:
                raise TypeError(
                    f'{keyword} takes the key that measures a ragged field: {keyword}="KEY"'
                )
            if keyword != "lengths" and (keyword == "mask") == concatenates:
                raise TypeError(f"{keyword} needs concatenates={not concatenates}")
            for key, measured in ({given: ragged[0]} if isinstance(given, str) else given).items():
                require_among(f"{keyword}: the ragged fields", measured, ragged)
                named[key] = keyword, measured
        for key, field in fields.items():
            if concatenates and len(field.ragged) > 1:
                raise ValueError(f'fields: "{key}" has several ragged axes to concatenate along')
        data = {key: (source, pads.get(key, 0)) for key, source in sources.items()}
        return Batching(fields, concatenates, data, named)

    def data_of(self, key: str, samples: list[Sample], padding: _Padding) -> torch.Tensor:
        source, pad_value = self.data[key]
        field = self.fields[source]
        column = _column(samples, source, field)
        if not field.ragged:
            column = [
                value if source in sample else torch.full_like(value, pad_value)
                for value, sample in zip(column, samples, strict=True)
            ]
        if not self.concatenates:
            if not field.ragged:
                return torch.stack(column)
            return _padded(column, field.ragged[0], pad_value, padding)
        if field.indexes is not None:
            column = self._shifted(column, samples, field.indexes)
        axis = field.ragged[0] if field.ragged else 0
        return torch.cat(column, axis) if field.axes else torch.stack(column)

    def measure_of(self, key: str, samples: list[Sample], padding: _Padding) -> torch.Tensor:
        keyword, source = self.measures[key]
        field = self.fields[source]
        sizes = [one.shape[field.ragged[0]] for one in _column(samples, source, field)]
        if keyword == "mask":
            return _padded([torch.ones(size, device="cpu") for size in sizes], 0, 0, padding).long()
        if keyword == "positions":
            return torch.cat([torch.arange(size) for size in sizes])
        if keyword == "sample_index":
            return torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))
        return torch.tensor(sizes) if keyword == "lengths" else torch.tensor([0, *sizes]).cumsum(0)

    def _shifted(
        self, column: list[torch.Tensor], samples: list[Sample], dim: str
    ) -> list[torch.Tensor]:
        """Indices must still name their own sample's rows, which now follow those of others."""
        key, field = next(pair for pair in self.fields.items() if dim in pair[1].axes)
        axis = field.axes.index(dim)
        if axis not in field.ragged:
            return column
        sizes = [one.shape[axis] for one in _column(samples, key, field)]
        return [indices + sum(sizes[:row]) for row, indices in enumerate(column)]


def _read(batch: Any, key: str, dtype: torch.dtype | None = None) -> torch.Tensor | None:
    """`dtype` is for a list, which has none of its own."""
    try:
        value = batch[key]
    except (LookupError, TypeError):
        value = getattr(batch, key, None)
    if isinstance(value, list):
        with contextlib.suppress(TypeError, ValueError):
            value = torch.tensor(value, dtype=dtype)
    if value is not None and as_tensor(value) is None:
        _core.fail("result", f'"{key}" is a {type(value).__name__}, want a tensor')
    return as_tensor(value)


def _expect_equal(label: str, key: str, got: torch.Tensor, want: torch.Tensor) -> None:
    if got.shape != want.shape:
        _core.fail(label, f'"{key}" has the shape {list(got.shape)}, want {list(want.shape)}')
    wrong = ((got != want) & ~(got.isnan() & want.isnan())).nonzero()
    if len(wrong) > 0:
        at = tuple(wrong[0].tolist())
        _core.fail(label, f'"{key}": got {got[at].item()}, want {want[at].item()} at {list(at)}')


def _expect_batch(
    batch: object, samples: list[Sample], batching: Batching, padding: _Padding
) -> None:
    for key in [*batching.data, *batching.measures]:
        if key in batching.measures:
            label, want = batching.measures[key][0], batching.measure_of(key, samples, padding)
        else:
            label, want = "data", batching.data_of(key, samples, padding)
        got = _read(batch, key, want.dtype)
        if got is None:
            if any(source == key != other for other, (source, _) in batching.data.items()):
                continue  # It was renamed.
            _core.fail("fields", f'the batch, a {type(batch).__name__}, has no "{key}"')
        if label == "data" and got.dtype != want.dtype:
            _core.fail("dtype", f'"{key}" is {got.dtype}, want {want.dtype}')
        # Packed sequences are often a batch of one.
        is_wrapped = batching.concatenates and got.shape == (1, *want.shape)
        _expect_equal(label, key, (got[0] if is_wrapped else got).cpu(), want)


def field_contract(
    function: Callable[..., Any], drawn: Samples, batching: Batching, always: _Padding
) -> Contract:
    if always.get("multiple", 1) < 1:
        raise ValueError("collate: the multiple to pad to must be 1 or more")
    if batching.concatenates and always != {"left": False, "time_first": False, "multiple": 1}:
        raise TypeError("left_padding, multiples and time_first do not go with concatenates")

    def draw(source: Source) -> tuple[Any, ...]:
        told: dict[str, int] = {}
        for name in ("left", "time_first"):
            if name not in always:
                told[name] = source.flag(name)
        if "multiple" not in always:
            told["multiple"] = source.integer("multiple", 1, 64)
        samples = drawn.draw(source)
        return (samples, told) if told else (samples,)

    def draw_lacking(source: Source) -> tuple[Any, ...]:
        samples, *told = draw(source)
        key = source.choice("lacks", list(drawn.fields))
        odd = {name: value for name, value in samples[0].items() if name != key}
        samples.insert(source.integer("place", 0, len(samples)), odd)
        return samples, *told

    def matches_reference(samples: list[Sample], keywords: _Padding = _UNTOLD) -> None:
        before = copy.deepcopy(samples)
        batch = watched(function)(drawn.given(samples), **keywords)
        _expect_batch(batch, before, batching, {**always, **keywords})

    def inputs_unchanged(samples: list[Sample], keywords: _Padding = _UNTOLD) -> None:
        before = copy.deepcopy(samples)
        given = drawn.given(samples)
        watched(function)(given, **keywords)
        if len(given) != len(before):
            _core.fail(
                "inputs_unchanged", f"the list of {len(before)} samples now has {len(given)}"
            )
        for row, (sample, old) in enumerate(zip(given, before, strict=True)):
            for key, value in old.items():
                now = _read(sample, key, value.dtype)
                if now is None:
                    _core.fail("inputs_unchanged", f'sample {row} has lost its "{key}"')
                expect_unwritten(f'"{key}" of sample {row}', now.to(value), value)

    def refuses_invalid(samples: list[Sample], keywords: _Padding = _UNTOLD) -> None:
        before = copy.deepcopy(samples)
        try:
            batch = watched(function)(drawn.given(samples), **keywords)
        except Exception:
            return
        lacked = next(key for key in drawn.fields if any(key not in one for one in before))
        kept = [key for key, (source, _) in batching.data.items() if source == lacked]
        if all(_read(batch, key) is None for key in kept):
            _core.fail("refusal", f'dropped "{lacked}" from every sample, since one lacks it')
        _core.fail("refusal", f'accepted a sample with no "{lacked}", and should refuse it')

    laws = [
        Law("matches_reference", draw, matches_reference),
        Law("inputs_unchanged", draw, inputs_unchanged, cost=2),
    ]
    if len(drawn.fields) > 1 and not drawn.optional_fields:
        laws.append(Law("refuses_invalid", draw_lacking, refuses_invalid, cost=2))
    return with_laws("collate", name_of(function), laws)
