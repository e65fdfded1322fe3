"""Takes over the making of empty `cuda` tensors, also where an extension's C++ asks for one."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any, cast

import torch

_GUARD_SIZE = 256
#: Not the poison: adding to a NaN would leave its bytes as they were.
_GUARD_BYTE = 0x45
_POISON_BYTE = 0xFF
#: Blocks are held until their guards are read, which must not make a long case run out of memory.
_MOST_HELD = 256 << 20


def _tensor_over(
    storage: torch.UntypedStorage, shape: Sequence[int], strides: Sequence[int], dtype: torch.dtype
) -> torch.Tensor:
    layout = {"dtype": dtype, "size": shape, "stride": strides, "storage_offset": 0}
    return torch._C._construct_CUDA_Tensor_From_Storage_And_Metadata(layout, cast(Any, storage))


def intercept_empty(on_made: Callable[[torch.Tensor], None], spare: int = 0) -> object:
    """`on_made` gets each tensor that has elements, and `spare` bytes of storage after them.

    It lasts as long as the result is kept.
    """

    def strided(
        shape: Sequence[int], strides: Sequence[int], *, device: Any = None, **options: Any
    ) -> torch.Tensor:
        # It checks the arguments, and counts the bytes.
        like = torch.empty_strided(shape, strides, dtype=options.get("dtype"), device="meta")
        size = like.untyped_storage().nbytes()
        storage = torch.UntypedStorage(size and size + spare, device=device or "cuda")
        tensor = _tensor_over(storage, shape, strides, like.dtype)
        if size > 0:
            on_made(tensor)
        return tensor

    def dense(shape: Sequence[int], *, memory_format: Any = None, **options: Any) -> torch.Tensor:
        like = torch.empty(shape, device="meta", memory_format=memory_format)
        return strided(shape, like.stride(), **options)

    library: Any = torch.library.Library("aten", "IMPL")
    with warnings.catch_warnings():
        # Of overriding a kernel.
        warnings.simplefilter("ignore")
        library.m.impl("empty.memory_format", "CUDA", dense)
        library.m.impl("empty_strided", "CUDA", strided)
    return library


def _sizes_of(tensor: torch.Tensor) -> tuple[int, int]:
    return tensor.numel(), tensor.untyped_storage().nbytes()


class GuardedTensors:
    """Fills each new tensor with NaN or -1, and puts guard bytes after it.

    None go before it, since only a storage that starts its allocation can grow.
    """

    def __init__(self) -> None:
        #: Each tensor, with the sizes that it began with, and its guard.
        self._guarded: list[tuple[torch.Tensor, tuple[int, int], torch.Tensor]] = []
        self._held = 0
        self._was_hit = False
        self._interception = intercept_empty(self._guard, _GUARD_SIZE)

    def _guard(self, tensor: torch.Tensor) -> None:
        if self._held > _MOST_HELD:
            self._inspect()
        storage = tensor.untyped_storage()
        block = _tensor_over(storage, [storage.nbytes()], [1], torch.uint8)
        # Unseen by a trace of the user's operators.
        with torch._C._DisableTorchDispatch():
            guard = block.fill_(_POISON_BYTE)[-_GUARD_SIZE:].fill_(_GUARD_BYTE)
        self._guarded.append((tensor, _sizes_of(tensor), guard))
        self._held += storage.nbytes()

    def _inspect(self) -> None:
        # Other streams may have guards still to fill.
        torch.cuda.synchronize()
        # A tensor that has been resized may have grown into its guard, or given it up.
        guards = [guard for tensor, sizes, guard in self._guarded if _sizes_of(tensor) == sizes]
        self._guarded, self._held = [], 0
        with torch._C._DisableTorchDispatch():
            self._was_hit |= bool(guards) and bool(torch.cat(guards).ne(_GUARD_BYTE).any())
        # The inspection's own tensors.
        self._guarded, self._held = [], 0

    def take_hit(self) -> bool:
        self._inspect()
        was_hit, self._was_hit = self._was_hit, False
        return was_hit
