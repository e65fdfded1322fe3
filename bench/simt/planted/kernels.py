"""Correct CUDA and Triton kernels, each with its signature and a reference in plain torch.

The kernels are model-written. `cuda_mistakes.py` and `triton_mistakes.py` list the one-line
mistakes to plant in them.
"""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Function = Callable[..., Tensor]


@dataclass(frozen=True)
class Kernel:
    """`call` turns a loaded library or module into a function of the signature's arguments.

    `huge_signature` allows over 2^32 elements. Only kernels with an overflow mistake have one.
    """

    signature: str
    reference: Function
    call: Callable[[Any], Function]
    huge_signature: str | None = None


def _launch(library: ctypes.CDLL, *args: Tensor | int) -> None:
    # Without explicit types, ctypes would cut pointers and sizes to 32 bits.
    library.launch.restype = None
    library.launch(
        *(
            ctypes.c_void_p(a.data_ptr()) if isinstance(a, Tensor) else ctypes.c_int64(a)
            for a in args
        )
    )


def _bind(function: Function) -> Callable[[ctypes.CDLL], Function]:
    return lambda library: partial(function, library)


def _softmax(library: ctypes.CDLL, x: Tensor) -> Tensor:
    y = x.new_empty(x.shape)
    _launch(library, x, y, *x.shape, *x.stride())
    return y


def _block_sum(library: ctypes.CDLL, x: Tensor) -> Tensor:
    total = x.new_zeros(())
    _launch(library, x, total, x.shape[0], x.stride(0))
    return total


def _transpose(library: ctypes.CDLL, x: Tensor) -> Tensor:
    y = x.new_empty((x.shape[1], x.shape[0]))
    _launch(library, x, y, *x.shape, *x.stride())
    return y


def _matmul(library: ctypes.CDLL, a: Tensor, b: Tensor) -> Tensor:
    c = a.new_empty((a.shape[0], b.shape[1]))
    _launch(library, a, b, c, *c.shape, a.shape[1], *a.stride(), *b.stride())
    return c


def _scan(library: ctypes.CDLL, x: Tensor) -> Tensor:
    y = x.new_empty(x.shape)
    _launch(library, x, y, *x.shape)
    return y


def _histogram(library: ctypes.CDLL, values: Tensor, counts: Tensor) -> Tensor:
    updated = counts.clone()
    _launch(library, values, updated, values.shape[0], counts.shape[0])
    return updated


def _conv1d(library: ctypes.CDLL, x: Tensor, taps: Tensor) -> Tensor:
    y = x.new_empty(x.shape)
    _launch(library, x, taps, y, *x.shape)
    return y


def _rope_reference(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    cos, sin = cos[:, None], sin[:, None]
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)


_RUN = attrgetter("run")
_CONV1D = "x: f32[R,L] contiguous; taps: f32[5] contiguous"
_LAYER_NORM = "x: f32[R,C]; weight: f32[C] contiguous; bias: f32[C] contiguous"
_ROPE = "x: f32[T,H,2*D]; cos: f32[T,D] in -1..1 contiguous; sin: f32[T,D] in -1..1 contiguous"
_CROSS_ENTROPY = "logits: f32[B,V] contiguous; target: i64[B] in 0..<V contiguous"
_EMBEDDING = "table: f32[V,D] contiguous; ids: i32[N] in 0..<V"

KERNELS: dict[str, Kernel] = {
    "softmax.cu": Kernel(
        "x: f32[R,C]; R in 1..100; C in 1..400",
        lambda x: x.softmax(-1),
        _bind(_softmax),
        "x: f32[R,C]; R in 1..2097152; C in 1..4096",
    ),
    "block_sum.cu": Kernel(
        "x: f32[N]; N in 1..700",
        lambda x: x.sum(),
        _bind(_block_sum),
        "x: f32[N]; N in 1..8589934592",
    ),
    "transpose.cu": Kernel(
        "x: f32[R,C]; R in 1..200; C in 1..200",
        lambda x: x.t().contiguous(),
        _bind(_transpose),
        "x: f32[R,C]; R in 1..100000; C in 1..100000",
    ),
    "matmul.cu": Kernel(
        "a: f32[M,K]; b: f32[K,N]; M in 1..50; N in 1..50; K in 1..50", torch.matmul, _bind(_matmul)
    ),
    "scan.cu": Kernel(
        "x: f32[R,L] contiguous; R in 1..50; L in 1..400", lambda x: x.cumsum(-1), _bind(_scan)
    ),
    "histogram.cu": Kernel(
        "values: i32[N] in 0..<B contiguous; counts: i32[B] in 0..100 contiguous; "
        "N in 1..700; B in 1..300",
        lambda values, counts: counts.index_add(0, values, torch.ones_like(values)),
        _bind(_histogram),
    ),
    "conv1d.cu": Kernel(
        f"{_CONV1D}; R in 1..50; L in 1..400",
        lambda x, taps: (functional.pad(x, (2, 2)).unfold(1, 5, 1) * taps).sum(-1),
        _bind(_conv1d),
        f"{_CONV1D}; R in 1..65536; L in 1..131072",
    ),
    "layer_norm_triton.py": Kernel(
        f"{_LAYER_NORM}; R in 1..100; C in 1..400",
        lambda x, weight, bias: functional.layer_norm(x, x.shape[-1:], weight, bias),
        _RUN,
        f"{_LAYER_NORM}; R in 1..2097152; C in 1..4096",
    ),
    "matmul_triton.py": Kernel(
        "a: f32[M,K]; b: f32[K,N]; M in 1..80; N in 1..80; K in 1..80", torch.matmul, _RUN
    ),
    "rope_triton.py": Kernel(
        f"{_ROPE}; T in 1..100; H in 1..8; D in 1..64",
        _rope_reference,
        _RUN,
        f"{_ROPE}; T in 1..1048576; H in 1..64; D in 1..64",
    ),
    "cross_entropy_triton.py": Kernel(
        f"{_CROSS_ENTROPY}; B in 1..100; V in 1..400",
        lambda logits, target: functional.cross_entropy(logits, target, reduction="none"),
        _RUN,
        f"{_CROSS_ENTROPY}; B in 1..65536; V in 1..131072",
    ),
    "embedding_triton.py": Kernel(
        f"{_EMBEDDING}; V in 1..300; D in 1..200; N in 1..100",
        lambda table, ids: table[ids.long()],
        _RUN,
        f"{_EMBEDDING}; V in 1..4194304; D in 1..2048; N in 1..100",
    ),
    "column_sum_triton.py": Kernel(
        "x: f32[R,C]; R in 1..200; C in 1..200", lambda x: x.sum(0), _RUN
    ),
    "scatter_add_triton.py": Kernel(
        "base: f32[V]; index: i64[N] in 0..<V contiguous; values: f32[N] contiguous; "
        "V in 1..300; N in 1..400",
        lambda base, index, values: base.index_add(0, index, values),
        _RUN,
    ),
}
