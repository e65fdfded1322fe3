"""Samples with named fields, as `sf.collate(fields="ids: i64[L]; label: i64[]")` draws them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import torch

from shapefuzz._contracts.laws import require_among
from shapefuzz._source import Source
from shapefuzz._verdicts import assume

ALL_DTYPES = ("f32", "f64", "f16", "bf16", "i64", "i32", "i16", "i8", "u8", "bool")
_MAX_SAMPLES = 128
_MAX_SIZE = 512

Sample = dict[str, torch.Tensor]

_NUMBER = r"[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_CLAUSE = re.compile(
    r"(?P<key>[^\s:]+)\s*:\s*(?P<dtype>\w+)\s*\[(?P<axes>\s*(?:\w+\s*(?:,\s*\w+\s*)*)?)\]"
    rf"(?:\s*in\s+(?P<lo>{_NUMBER})\s*\.\.(?P<open><)?\s*(?P<hi>{_NUMBER}|\w+))?"
)


@dataclass(frozen=True)
class Field:
    dtype: str
    axes: tuple[int | str, ...]
    lo: float | None = None
    hi: float | None = None
    #: The dim that its values count along, as `N` does in `in 0..<N`.
    indexes: str | None = None
    #: The positions of the axes that differ between samples.
    ragged: tuple[int, ...] = ()

    @property
    def dims(self) -> list[str]:
        return [axis for axis in self.axes if isinstance(axis, str)]


def _number(text: str) -> float:
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def _parse_clause(clause: str) -> tuple[str, Field]:
    match = _CLAUSE.fullmatch(clause)
    if match is None:
        raise ValueError(
            f'fields: cannot read "{clause}"; write a key, a type and perhaps a range, as in '
            '"ids: i64[L] in 0..<100"'
        )
    require_among(f'fields: the dtype of "{match["key"]}"', match["dtype"], ALL_DTYPES)
    axes = tuple(int(one) if one.isdigit() else one for one in re.findall(r"\w+", match["axes"]))
    field = Field(match["dtype"], axes)
    if match["lo"] is None:
        return match["key"], field
    is_integer = "f" not in field.dtype
    if re.fullmatch(_NUMBER, match["hi"]) is None:
        if not (is_integer and match["lo"] == "0" and match["open"]):
            raise ValueError(f'fields: in "{clause}", only integers "in 0..<DIM" can end at a dim')
        return match["key"], replace(field, indexes=match["hi"])
    if match["open"] and not is_integer:
        raise ValueError(f'fields: in "{clause}", a range of floats includes its end; write ".."')
    lo, hi = _number(match["lo"]), _number(match["hi"]) - bool(match["open"])
    if hi < lo:
        raise ValueError(f'fields: in "{clause}", the range is empty')
    return match["key"], replace(field, lo=lo, hi=hi)


def parse_fields(text: str, ragged: str) -> dict[str, Field]:
    require_among("ragged", ragged, ["first_axis", "any_axis"])
    if not isinstance(text, str):
        raise TypeError(f'fields takes True, or a text such as "ids: i64[L]"; got {text!r}')
    clauses = [_parse_clause(one.strip()) for one in text.split(";") if one.strip()]
    fields = dict(clauses)
    if not fields or len(fields) < len(clauses):
        raise ValueError(f'fields: "{text}" must name a field, and each only once')
    varying = {
        dim for one in fields.values() for dim in one.dims[: 1 if ragged == "first_axis" else None]
    }
    for key, field in fields.items():
        if field.indexes is not None:
            dims = dict.fromkeys(dim for one in fields.values() for dim in one.dims)
            require_among(f'fields: the dim that "{key}" indexes', field.indexes, dims)
        positions = tuple(at for at, axis in enumerate(field.axes) if axis in varying)
        fields[key] = replace(field, ragged=positions)
    return fields


@dataclass(frozen=True)
class Samples:
    fields: Mapping[str, Field]
    layouts: bool
    optional_fields: bool
    empty_samples: str
    lists: bool
    make: Callable[..., object]

    def __post_init__(self) -> None:
        require_among("empty_samples", self.empty_samples, ["none", "some", "all"])

    def draw(self, source: Source) -> list[Sample]:
        varying = {str(one.axes[at]) for one in self.fields.values() for at in one.ragged}
        dims = list(dict.fromkeys(dim for one in self.fields.values() for dim in one.dims))
        shared = {
            dim: source.dim(dim, 1, _MAX_SIZE, or_more=True) for dim in dims if dim not in varying
        }

        def draw_sample(part: Source) -> Sample:
            own = {
                dim: part.dim(dim, self._least(dim), _MAX_SIZE, or_more=True)
                for dim in dims
                if dim in varying
            }
            return self._draw_fields(part, {**shared, **own})

        samples = source.list("samples", 1, _MAX_SAMPLES, draw_sample)
        columns = [[one[key] for one in samples if key in one] for key in self.fields]
        has_elements = [any(value.numel() for value in column) for column in columns]
        assume(all(columns) and (self.empty_samples == "all" or all(has_elements)))
        values = [value for column in columns for value in column]
        source.note("empty_sample", any(value.numel() == 0 for value in values))
        source.note("all_empty", not all(has_elements))
        source.note("absent_field", len(values) < len(samples) * len(self.fields))
        source.note("longest", max(max(value.shape, default=0) for value in values))
        return samples

    def given(self, samples: list[Sample]) -> list[object]:
        """As the function takes them."""
        return [
            self.make(**{key: one.tolist() if self.lists else one for key, one in sample.items()})
            for sample in samples
        ]

    def _least(self, dim: str) -> int:
        for field in self.fields.values():
            # An empty list does not say what size its rows would have.
            loses_shape = self.lists and dim in field.axes[:-1]
            if loses_shape or (field.indexes == dim and not field.ragged):
                return 1
        return 1 if self.empty_samples == "none" else 0

    def _draw_fields(self, source: Source, sizes: dict[str, int]) -> Sample:
        # A graph with no nodes has no edges, which may leave another field with nothing to index.
        for _ in self.fields:
            for field in self.fields.values():
                if field.indexes is not None and sizes[field.indexes] == 0:
                    emptied = str(field.axes[field.ragged[0]])
                    assume(self._least(emptied) == 0)
                    sizes[emptied] = 0
        sample = {}
        for key, field in self.fields.items():
            if self.optional_fields and source.flag(f"no_{key}"):
                continue
            lo, hi = field.lo, field.hi
            if field.indexes is not None:
                lo, hi = 0, max(sizes[field.indexes] - 1, 0)
            shape = [sizes[axis] if isinstance(axis, str) else axis for axis in field.axes]
            is_plain = self.lists or not self.layouts
            sample[key] = source.tensor(key, field.dtype, shape, lo, hi, contiguous=is_plain)
        return sample
