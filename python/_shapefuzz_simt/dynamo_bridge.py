"""`torch.compile` takes seconds over a first call, which is then no hang."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from _shapefuzz_simt import runtime


def install() -> None:
    from torch._dynamo.callback import callback_handler

    # Around each compilation. A plain callback would be lost at `torch.compiler.reset()`.
    usual = getattr(callback_handler, "install_callbacks", None)
    if usual is None:
        return

    @contextlib.contextmanager
    def install_callbacks(*args: Any, **kwargs: Any) -> Iterator[None]:
        with runtime.compiling(), usual(*args, **kwargs):
            yield

    vars(callback_handler)["install_callbacks"] = install_callbacks
