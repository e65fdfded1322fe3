"""`cuda` tensors live in simt's memory, and torch's own operators run on the CPU over it."""

from __future__ import annotations

import functools
import os
import warnings
from typing import Any

import torch

from _shapefuzz_simt import runtime

#: They launch no kernel. Nor do views.
_KEPT = {"empty", "empty_strided", "resize_", "set_", "record_stream", "is_set_to", "is_pinned"}
_KEPT |= {"_efficientzerotensor", "_pin_memory", "_reshape_alias", "as_strided", "unfold", "view"}
_KEPT |= {"view_as_real", "view_as_complex"}
#: They have no CUDA kernel of their own, but choose one.
_ALSO = ["copy_", "convolution", "_convolution", "convolution_backward"]

#: Registrations last as long as this.
_libraries: list[torch.library.Library] = []


@functools.cache
def _operator(name: str) -> Any:
    from _shapefuzz_simt.operators import Operator

    return Operator(name)


def _run(name: str, /, *args: Any, **kwargs: Any) -> Any:
    return _operator(name)(args, kwargs)


def install() -> None:
    if torch.version.cuda is None:
        return
    runtime.serve_torch()
    registered = torch._C._dispatch_get_registrations_for_dispatch_key("CUDA")
    names = [name.removeprefix("aten::") for name in registered if name.startswith("aten::")]
    library: Any = torch.library.Library("aten", "IMPL")
    _libraries.append(library)
    with warnings.catch_warnings():
        # Of overriding a kernel.
        warnings.simplefilter("ignore")
        for name in {*names, *_ALSO}:
            if name.partition(".")[0] not in _KEPT:
                library.m.impl(name, "CUDA", functools.partial(_run, name))
    torch._C._set_cudnn_enabled(False)
    # Attention is then made of plain operators.
    torch.backends.cuda.enable_flash_sdp(False)
    torch.backends.cuda.enable_mem_efficient_sdp(False)
    torch.backends.cuda.enable_cudnn_sdp(False)
    # This device survives a fork, but torch refuses to start it in the child.
    vars(torch.cuda)["_is_in_bad_fork"] = lambda: False
    os.register_at_fork(before=torch.cuda.init)
