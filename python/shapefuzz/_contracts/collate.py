from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, parameters_by_name, require_fit
from shapefuzz._contracts.field_batches import Batching, field_contract
from shapefuzz._contracts.fields import ALL_DTYPES, Samples, parse_fields
from shapefuzz._core import Array
from shapefuzz._outputs import one_tensor
from shapefuzz._tensors import DTypes, Staging, dtype_names, to_array
from shapefuzz._watching import watched

#: Its structure, each sample's fields by key, each field's pad value, and how to pad.
_Batch = tuple[str, list[dict[str, Array]], dict[str, Array], dict[str, int]]
#: The data, the lengths and the mask.
_Padded = tuple[torch.Tensor, torch.Tensor | None, torch.Tensor | None]


def _structured(structure: str, fields: Mapping[str, object]) -> object:
    if structure == "tensor":
        return fields[""]
    return tuple(fields.values()) if structure == "tuple" else dict(fields)


@dataclass(frozen=True)
class _Executor:
    function: Callable[..., Any]
    takes_pad_value: bool
    #: The options of padding that it is not told.
    always: Mapping[str, int]
    lengths: bool
    mask: bool

    def collate(self, batch: _Batch) -> dict[str, list[Array | None]]:
        staging = Staging()
        samples = [{key: staging.tensor(value) for key, value in one.items()} for one in batch[1]]
        collated = self._call(batch, samples, staging)
        staging.write_back()
        return {key: [to_array(part) for part in padded] for key, padded in collated.items()}

    def masked_loss(self, batch: _Batch, real: Array) -> tuple[Array | None, list[Array | None]]:
        staging = Staging()
        leaves = [staging.tensor(sample[""]).requires_grad_() for sample in batch[1]]
        data, _, mask = self._call(batch, [{"": leaf} for leaf in leaves], staging)[""]
        if mask is None:
            mask = staging.tensor(real)
        mask = mask.reshape(*mask.shape, *[1] * (data.dim() - mask.dim())).expand_as(data)
        # Selected, not multiplied: the padding may be NaN.
        loss = torch.where(mask, data - 1, 0).square().sum() / mask.sum().clamp_min(1)
        if loss.requires_grad:
            torch.autograd.backward(loss)
        return to_array(loss), [to_array(leaf.grad) for leaf in leaves]

    def _call(
        self, batch: _Batch, samples: list[dict[str, torch.Tensor]], staging: Staging
    ) -> dict[str, _Padded]:
        structure, _, pad_values, padding = batch
        arguments: list[object] = [[_structured(structure, sample) for sample in samples]]
        if self.takes_pad_value:
            numbers = {key: staging.tensor(value).item() for key, value in pad_values.items()}
            arguments.append(_structured(structure, numbers))
        told = {name: value for name, value in padding.items() if name not in self.always}
        result = watched(self.function)(*arguments, **told)
        if structure == "tensor":
            return {"": self._parts(result)}
        if not isinstance(result, tuple | list if structure == "tuple" else Mapping):
            _core.fail("result", f"got a {type(result).__name__} for samples that are {structure}s")
        fields = result.items() if isinstance(result, Mapping) else enumerate(result)
        return {str(key): self._parts(field) for key, field in fields}

    def _parts(self, field: object) -> _Padded:
        if not self.lengths and not self.mask:
            return (
                one_tensor(field, "; declare lengths=True or mask=True if it returns those"),
                None,
                None,
            )
        wanted = ["data", *["lengths"] * self.lengths, *["mask"] * self.mask]
        if not isinstance(field, tuple | list) or len(field) != len(wanted):
            _core.fail("result", f"got a {type(field).__name__}, want ({', '.join(wanted)})")
        parts = {
            name: torch.tensor(part, dtype=torch.int64)
            if name == "lengths" and isinstance(part, list)
            else one_tensor(part)
            for name, part in zip(wanted, field, strict=True)
        }
        lengths, mask = parts.get("lengths"), parts.get("mask")
        if lengths is not None and not lengths.is_floating_point():
            lengths = lengths.long()
        # Many models take a mask of 0 and 1.
        return parts["data"], lengths, None if mask is None else mask.bool()


def _constant_padding(
    function: Callable[..., Any], left: bool, multiples: bool | int, time_first: bool
) -> dict[str, int]:
    """An option that is declared, and that the function has a parameter for, is drawn instead."""
    parameters = parameters_by_name(function)
    always: dict[str, int] = {
        name: is_declared
        for name, is_declared in (("left", left), ("time_first", time_first))
        if not (is_declared and name in parameters)
    }
    if multiples is not True:
        always["multiple"] = 1 if multiples is False else multiples
    elif "multiple" not in parameters:
        raise TypeError(
            f"multiples=True passes multiple= to {name_of(function)}, which has no such parameter; "
            "give the number that it always pads to, such as multiples=8"
        )
    return always


def _refuse_given(reason: str, **are_given: object) -> None:
    for keyword, is_given in are_given.items():
        if is_given:
            raise TypeError(f"collate: {keyword} {reason}")


def collate(
    function: Callable[..., Any],
    *,
    dtypes: DTypes = ALL_DTYPES,
    rank: int | None = None,
    layouts: bool = True,
    fields: bool | str = False,
    optional_fields: bool = False,
    pad_value: float | Mapping[str, float] = 0,
    pad_values: bool | Literal["zero", "doubles", "any"] = False,
    left_padding: bool = False,
    multiples: bool | int = False,
    time_first: bool = False,
    ragged: Literal["first_axis", "any_axis"] = "first_axis",
    lengths: bool | str | Mapping[str, str] = False,
    mask: bool | str | Mapping[str, str] = False,
    scalars: bool = False,
    empty_samples: Literal["none", "some", "all"] = "all",
    mixed_dtypes: bool = True,
    differentiable: bool = True,
    sample: Callable[..., object] = dict,
    lists: bool = False,
    keys: Mapping[str, str] | None = None,
    concatenates: bool = False,
    offsets: str | Mapping[str, str] | None = None,
    sample_index: str | Mapping[str, str] | None = None,
    positions: str | Mapping[str, str] | None = None,
) -> Contract:
    """For `function(samples)` that pads on the right with zeros, batch first: docs/collate.md.

    It may always pad with `pad_value`, or with `pad_values` be `function(samples, pad_value)`.
    With `lengths` or `mask` it returns a tuple of the data and those. With `fields=True`, samples
    may be tuples or dicts, and the pad value and the result are alike. It must refuse samples of
    mixed dtypes or keep their values, unless `mixed_dtypes=False` says that they are cast to the
    first one's.

    `fields` may name a sample's keys, as in "ids: i64[L] in 0..<100; label: i64[]". The result is
    then read by key: `pad_value` may give one for each, and `lengths` and `mask` name theirs. The
    keywords from `sample` on need such fields.
    """
    pad_values = ("zero", "any")[pad_values] if isinstance(pad_values, bool) else pad_values
    always = _constant_padding(function, left_padding, multiples, time_first)
    require_fit(
        function,
        ["samples"] if pad_values == "zero" else ["samples", "pad_value"],
        {"left", "multiple", "time_first"} - always.keys(),
    )
    if not isinstance(fields, bool):
        _refuse_given(
            "does not go with named fields, which give the dtypes and ranks, and take pad_value",
            dtypes=dtypes is not ALL_DTYPES,
            rank=rank is not None,
            scalars=scalars,
            pad_values=pad_values != "zero",
        )
        samples = Samples(
            parse_fields(fields, ragged), layouts, optional_fields, empty_samples, lists, sample
        )
        measures = {
            "lengths": lengths,
            "mask": mask,
            "offsets": offsets,
            "sample_index": sample_index,
            "positions": positions,
        }
        batching = Batching.of(samples.fields, concatenates, pad_value, keys or {}, measures)
        return field_contract(function, samples, batching, always)

    _refuse_given(
        'as given needs named fields, such as fields="ids: i64[L]"',
        pad_value=isinstance(pad_value, Mapping),
        lengths=not isinstance(lengths, bool),
        mask=not isinstance(mask, bool),
        sample=sample is not dict,
        lists=lists,
        keys=keys,
        concatenates=concatenates,
        offsets=offsets,
        sample_index=sample_index,
        positions=positions,
    )
    _refuse_given("needs fields", optional_fields=optional_fields and not fields)
    options = {
        "dtypes": dtype_names(dtypes),
        "rank": rank,
        "layouts": layouts,
        "fields": fields,
        "optional_fields": optional_fields,
        "pad_value": pad_value,
        "pad_values": pad_values,
        "always": always,
        "ragged": ragged,
        "lengths": lengths,
        "mask": mask,
        "scalars": scalars,
        "empty_samples": empty_samples,
        "mixed_dtypes": mixed_dtypes,
        "differentiable": differentiable,
    }
    executor = _Executor(function, pad_values != "zero", always, bool(lengths), bool(mask))
    return Contract("collate", name_of(function), lambda: _core.collate(executor, options))
