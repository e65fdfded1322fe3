"""The engine's arrays as tensors, and back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import torch

from shapefuzz import _core, _watching
from shapefuzz._core import Array

#: In the order of the engine's dtypes.
DTYPES = (
    torch.bool,
    torch.uint8,
    torch.int8,
    torch.int16,
    torch.int32,
    torch.int64,
    torch.float16,
    torch.bfloat16,
    torch.float32,
    torch.float64,
    torch.float8_e4m3fn,
    torch.float8_e5m2,
)
#: Results in float8 are compared as float32, and so exactly.
_CODES = {dtype: code for code, dtype in enumerate(DTYPES[:-2])}

DTypes = torch.dtype | str | Iterable[torch.dtype | str]


def dtype_names(dtypes: DTypes) -> list[str]:
    return [str(dtypes)] if isinstance(dtypes, torch.dtype | str) else [str(one) for one in dtypes]


def tensors_among(values: Iterable[object]) -> Iterator[torch.Tensor]:
    for value in values:
        if isinstance(value, torch.Tensor):
            if not value.is_nested:
                yield value
        elif isinstance(value, list | tuple):
            yield from tensors_among(value)
        elif isinstance(value, dict):
            yield from tensors_among(value.values())


def device_type() -> str:
    """That of the running case's tensors."""
    return "cpu" if _core.device_name() == "cpu" else "cuda"


def name_for_reports(name: str, tensor: torch.Tensor) -> None:
    if _watching.recorder is not None and name:
        _watching.recorder.drawn[id(tensor)] = name, tensor
    if _core.device_name() == "simt":
        from _shapefuzz_simt import runtime

        runtime.name_tensor(name, tensor)


class Staging:
    """Hands the arrays of one call to torch with their strides and offsets intact.

    On the CPU a tensor views the array's own memory; on a GPU, a copy of it.
    """

    def __init__(self) -> None:
        self.device = device_type()
        self._copies: list[tuple[torch.Tensor, torch.Tensor]] = []

    def tensor(self, array: Array, is_complex: bool = False) -> torch.Tensor:
        code, shape, strides, offset, elements = array.view()
        if elements == 0:
            memory = torch.empty(0, dtype=DTYPES[code], device="cpu")
        else:
            memory = torch.frombuffer(array, dtype=DTYPES[code])
        if self.device != "cpu":
            copy = memory.to(self.device)
            self._copies.append((memory, copy))
            memory = copy.data
        # In place, so that autograd takes the tensor for a leaf of its own and not for a view.
        memory.as_strided_(shape, strides, offset)
        return torch.view_as_complex(memory).data if is_complex else memory

    def named_tensor(self, name: str, array: Array, is_complex: bool) -> torch.Tensor:
        tensor = self.tensor(array, is_complex)
        name_for_reports(name, tensor)
        return tensor

    def write_back(self) -> None:
        """Brings the arrays up to date, so that a check sees what was written."""
        for memory, copy in self._copies:
            memory.copy_(copy)


def is_converted(tensor: torch.Tensor) -> bool:
    """Whether `plain` gives it another dtype."""
    return tensor.dtype not in _CODES


def plain(tensor: torch.Tensor) -> torch.Tensor:
    """In a form that an array can hold."""
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    if tensor.layout != torch.strided:
        tensor = tensor.to_dense()
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor.resolve_conj())
    if tensor.dtype not in _CODES:
        tensor = tensor.to(torch.float32 if tensor.is_floating_point() else torch.int64)
    return tensor


def with_its_layout(tensor: torch.Tensor) -> Array:
    """A copy of its whole storage, with its strides and offset. A complex tensor gives pairs."""
    tensor = tensor.detach().resolve_conj().resolve_neg()
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor)
    elements = tensor.untyped_storage().nbytes() // tensor.element_size()
    memory = tensor.as_strided((elements,), (1,), 0).cpu()
    whole = Array(DTYPES.index(tensor.dtype), memory.shape, memory.data_ptr())
    return whole.as_strided(tensor.shape, tensor.stride(), int(tensor.storage_offset()))


def to_array(tensor: torch.Tensor | None) -> Array | None:
    """A contiguous copy."""
    if tensor is None:
        return None
    if tensor.dtype not in _CODES or tensor.layout != torch.strided:
        tensor = plain(tensor)
    if not tensor.is_cpu or tensor.is_neg() or not tensor.is_contiguous():
        tensor = tensor.detach().cpu().resolve_neg().contiguous()
    # A subclass may have no memory of its own, and a tensor that stands for zeros has none.
    if tensor.data_ptr() == 0 and tensor.numel() > 0:
        tensor = torch.tensor(tensor.tolist(), dtype=tensor.dtype, device="cpu")
    return Array(_CODES[tensor.dtype], tensor.shape, tensor.data_ptr())
