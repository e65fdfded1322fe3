"""What one of torch's operators does to its stream on a GPU: the bytes it touches, and its wait."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

#: Like the pointwise operators, these touch every element. An `index` and its like may not.
_TOUCHING_ALL = {"copy_", "fill_", "zero_", "cat", "mm", "bmm", "addmm", "baddbmm", "convolution"}
_TOUCHING_ALL |= {"sum", "mean", "max", "min", "amax", "amin", "argmax", "argmin", "cumsum", "sort"}
_TOUCHING_ALL |= {"_softmax", "_log_softmax", "native_layer_norm", "linalg_vector_norm", "topk"}
#: They read a status back, or may send an index.
_WAITING = ("linalg_", "_linalg_", "multinomial", "_index_put_impl_", "_ctc_loss")


class Ordering:
    def __init__(self, operator: Any) -> None:
        name = operator.overloadpacket.__name__
        tags = set(operator.tags)
        self._is_copy = name == "copy_"
        self._touches_all = name in _TOUCHING_ALL or torch.Tag.pointwise in tags
        reads_back = tags & {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
        self._waits = bool(reads_back) or (name.startswith(_WAITING) and not self._touches_all)
        self._written = {
            one.name
            for one in operator._schema.arguments
            if one.alias_info and one.alias_info.is_write
        }

    def makes_host_wait(self, given: dict[str, Any]) -> bool:
        if not self._is_copy:
            return self._waits
        target, source = given["self"], given["src"]
        if given.get("non_blocking"):
            return bool(target.is_cpu and not target.is_pinned())
        return bool(target.is_cpu or getattr(source, "is_cpu", False))

    def touched(self, tensors: Iterable[tuple[str, Tensor]]) -> list[int]:
        """For each argument that has no gaps: its address, its bytes, and whether it is written."""
        numbers: list[int] = []
        for name, tensor in tensors if self._touches_all else ():
            if not tensor.is_cuda or tensor.numel() == 0:
                continue
            axes = zip(tensor.shape, tensor.stride(), strict=True)
            span = 1
            for stride, size in sorted((stride, size) for size, stride in axes if size > 1):
                if stride > span:
                    break
                span += (size - 1) * stride
            else:
                numbers += tensor.data_ptr(), span * tensor.element_size(), name in self._written
        return numbers
