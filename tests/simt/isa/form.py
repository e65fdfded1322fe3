"""A form is one way to write an instruction, with what the PTX ISA says that it gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from inputs import operands


class Between(NamedTuple):
    """The results that an approximate instruction may give."""

    low: float
    high: float


# From a list of values for each input, to one for each output. An integer may be any that has the
# right low bits. None is a result that the ISA leaves undefined.
Reference = Callable[..., list[Any]]


@dataclass(frozen=True)
class Form:
    """`code` reads the registers a0, a1... and writes d0, d1..., whose types are listed."""

    name: str
    code: str
    outputs: tuple[str, ...]
    inputs: tuple[str, ...]
    reference: Reference
    # Changes the usual operands in place, where the instruction needs special ones.
    prepare: Callable[[np.ndarray], None] | None = None
    threads: int = 32

    def operands(self) -> np.ndarray:
        bits = operands(self.inputs).copy()
        if self.prepare:
            self.prepare(bits)
        return bits


def per_thread(name: str, code: str, types: str, function: Callable[..., Any], **more: Any) -> Form:
    """`types` is like "u32 pred <- f32 f32". With several outputs, `function` returns a tuple."""
    outputs, inputs = (tuple(side.split()) for side in types.split("<-"))

    def reference(*columns: list[Any]) -> list[Any]:
        results = list(map(function, *columns))
        return [results] if len(outputs) == 1 else list(zip(*results, strict=True))

    return Form(name, code, outputs, inputs, reference, **more)


def per_block(
    name: str, code: str, types: str, function: Callable[..., Any], threads: int = 32, **more: Any
) -> Form:
    """`function` gets a thread's index, and each input's values in the whole block."""
    outputs, inputs = (tuple(side.split()) for side in types.split("<-"))

    def reference(*columns: list[Any]) -> list[Any]:
        results = []
        for start in range(0, len(columns[0]), threads):
            block = [column[start : start + threads] for column in columns]
            results += [function(thread, *block) for thread in range(threads)]
        return [results] if len(outputs) == 1 else list(zip(*results, strict=True))

    return Form(name, code, outputs, inputs, reference, threads=threads, **more)


def plain(name: str, types: str, function: Callable[..., Any], **more: Any) -> Form:
    """The instruction `name`, with one output and then the inputs."""
    sources = ", ".join(f"a{index}" for index in range(len(types.split("<-")[1].split())))
    return per_thread(name, f"{name} d0, {sources};", types, function, **more)


def on_halves(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *pairs: tuple(map(function, *pairs))


def spellings(pattern: str) -> Iterator[str]:
    """`add{.rn,.rz}{,.sat}` gives add.rn, add.rn.sat, add.rz and add.rz.sat."""
    parts = pattern.replace("}", "{").split("{")
    return map("".join, product(*(part.split(",") for part in parts)))


def registers(prefix: str, count: int, start: int = 0) -> str:
    return "{" + ", ".join(f"{prefix}{start + index}" for index in range(count)) + "}"
