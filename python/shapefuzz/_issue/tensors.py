"""Tensors as expressions."""

from __future__ import annotations

import torch

from shapefuzz import _core
from shapefuzz._issue.names import UnwritableError
from shapefuzz._tensors import DTYPES, with_its_layout

_MOST_ELEMENTS = 1 << 20
#: A tracker takes some 65,000 characters.
_MOST_LETTERS = 20_000
STAND_IN = "some_values"
STAND_IN_CODE = f'''\
def {STAND_IN}(shape, low, high, dtype, seed):
    """The case's own values are too many to list."""
    generator = torch.Generator().manual_seed(seed)
    values = low + (high - low) * torch.rand(shape, dtype=torch.float64, generator=generator)
    return (values if dtype.is_floating_point else values.round()).to(dtype)'''


def _stand_in(tensor: torch.Tensor) -> str:
    shape, place = list(tensor.shape), ".cuda()" * tensor.is_cuda
    if tensor.is_complex():
        raise UnwritableError("a complex tensor has too many values to list")
    low, high = (one.cpu().double().nan_to_num(0, 1e4, -1e4).item() for one in tensor.aminmax())
    if low == high:
        return f"torch.full({shape}, {low}).to({tensor.dtype}){place}"
    # Equal tensors, such as the weights of a module and of its reference, must stay equal.
    seed = hash(tensor.cpu().double().nan_to_num(0, 1, -1).contiguous().sum().item()) % 100_000
    return f"{STAND_IN}({shape}, {low}, {high}, {tensor.dtype}, {seed}){place}"


def tensor_code(tensor: torch.Tensor, is_abridged: bool = False) -> str:
    """With its strides, its offset and the memory between its elements, unless those are many."""
    tensor = tensor.detach()
    if type(tensor) is not torch.Tensor or tensor.layout != torch.strided or tensor.is_nested:
        raise UnwritableError(f"a {type(tensor).__name__} of {tensor.layout} cannot be written")
    if tensor.dtype not in (*DTYPES, torch.complex64, torch.complex128) or tensor.is_meta:
        raise UnwritableError(f"a tensor of {tensor.dtype} on {tensor.device} cannot be written")
    if is_abridged and tensor.is_floating_point() and tensor.numel() > 1:
        return _stand_in(tensor)
    if tensor.untyped_storage().nbytes() > _MOST_ELEMENTS * tensor.element_size():
        if tensor.numel() > _MOST_ELEMENTS:
            return _stand_in(tensor)
        tensor = tensor.clone()
    code = _core.tensor_code(with_its_layout(tensor), tensor.is_complex(), tensor.is_cuda)
    return code if len(code) <= _MOST_LETTERS or tensor.numel() == 0 else _stand_in(tensor)
