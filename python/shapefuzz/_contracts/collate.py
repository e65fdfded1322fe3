from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, require_fit
from shapefuzz._core import Array
from shapefuzz._outputs import one_tensor
from shapefuzz._tensors import DTypes, Staging, dtype_names, to_array

_ALL_DTYPES = ("f32", "f64", "f16", "bf16", "i64", "i32", "i16", "i8", "u8", "bool")

#: Its structure, each sample's fields by key, and each field's pad value.
_Batch = tuple[str, list[dict[str, Array]], dict[str, Array]]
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
        structure, _, pad_values = batch
        arguments: list[object] = [[_structured(structure, sample) for sample in samples]]
        if self.takes_pad_value:
            numbers = {key: staging.tensor(value).item() for key, value in pad_values.items()}
            arguments.append(_structured(structure, numbers))
        result = self.function(*arguments)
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


def collate(
    function: Callable[..., Any],
    *,
    dtypes: DTypes = _ALL_DTYPES,
    layouts: bool = True,
    fields: bool = False,
    pad_values: bool | Literal["zero", "doubles", "any"] = False,
    ragged: Literal["first_axis", "any_axis"] = "first_axis",
    lengths: bool = False,
    mask: bool = False,
    scalars: bool = False,
    empty_samples: Literal["none", "some", "all"] = "all",
    mixed_dtypes: bool = True,
    differentiable: bool = True,
) -> Contract:
    """For `function(samples)` that pads on the right with zeros, batch first: docs/collate.md.

    With `pad_values` it is `function(samples, pad_value)`. With `lengths` or `mask` it returns a
    tuple of the data and those. With `fields`, samples may be tuples or dicts, and the pad value
    and the result are alike. It must refuse samples of mixed dtypes or keep their values, unless
    `mixed_dtypes=False` says that they are cast to the first one's.
    """
    options = {
        "dtypes": dtype_names(dtypes),
        "layouts": layouts,
        "fields": fields,
        "pad_values": ("zero", "any")[pad_values] if isinstance(pad_values, bool) else pad_values,
        "ragged": ragged,
        "lengths": lengths,
        "mask": mask,
        "scalars": scalars,
        "empty_samples": empty_samples,
        "mixed_dtypes": mixed_dtypes,
        "differentiable": differentiable,
    }
    require_fit(
        function, ["samples"] if options["pad_values"] == "zero" else ["samples", "pad_value"]
    )
    executor = _Executor(function, options["pad_values"] != "zero", lengths, mask)
    return Contract("collate", name_of(function), lambda: _core.collate(executor, options))
