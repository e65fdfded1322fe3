"""A session of `torch.export`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
import torch.export
from torch.utils import _pytree

from shapefuzz._compiled.session import Session, Subject, Tensors
from shapefuzz._executor import Function
from shapefuzz._tensors import tensors_among
from shapefuzz._worker import untimed

_MOST_PROGRAMS = 3


def _formula_of(size: Any) -> Any:
    """In SymPy; None for a constant."""
    return size.node.expr if isinstance(size, torch.SymInt) else None


def _has_size_of_one(program: torch.export.ExportedProgram, leaves: list[object]) -> bool:
    """Whether a size that varies is 0 or 1 for these arguments, as it may be after a stride."""
    inputs = [node.meta.get("val") for node in program.graph.find_nodes(op="placeholder")]
    values = {
        _formula_of(size): own
        for fake, leaf in zip(inputs[-len(leaves) :], leaves, strict=True)
        if isinstance(fake, torch.Tensor) and isinstance(leaf, torch.Tensor)
        for size, own in zip(fake.shape, leaf.shape, strict=True)
        if isinstance(size, torch.SymInt)
    }
    tensors = tensors_among(node.meta.get("val") for node in program.graph.nodes)
    sizes = {_formula_of(size) for one in tensors for size in one.shape} - {None}
    return any(size.xreplace(values) in (0, 1) for size in sizes)


@dataclass
class _Program:
    exported: torch.export.ExportedProgram
    call: Function
    example: list[torch.Size]
    #: Export has then held a size at 1, so the program gives way to a call that it refuses.
    is_example_too_small: bool


class _Calling(torch.nn.Module):
    def __init__(self, function: Function) -> None:
        super().__init__()
        self.function = function

    def forward(self, *args: Any, **kwargs: Any) -> object:
        return self.function(*args, **kwargs)


class Exporting(Session):
    """A program is for one form of the arguments: their dtypes, ranks, options and numbers."""

    def __init__(self, subject: Subject, keywords: Mapping[str, Any]) -> None:
        super().__init__(subject, checks_weights=False)
        self._keywords = keywords
        self._programs: dict[str, _Program] = {}
        self._has_left_example = False
        self._exports_left = _MOST_PROGRAMS

    def run(self, tensors: Tensors, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        free = {id(one): axes for one, axes in zip(tensors, self.free_axes, strict=True)}

        def form_of(value: object) -> object:
            if not isinstance(value, torch.Tensor):
                return value if isinstance(value, int | float | str | None) else type(value)
            axes = free.get(id(value), [False] * value.ndim)
            return value.dtype, [-1 if axis else size for size, axis in zip(value.shape, axes)]  # noqa: B905

        leaves, tree = _pytree.tree_flatten((args, kwargs))
        form = repr((tree, list(map(form_of, leaves))))
        passed = [(one, free[id(one)]) for one in leaves if id(one) in free]
        shapes = [one.shape for one, _ in passed]
        if form not in self._programs:
            exported = self._exported(passed, args, kwargs)
            with untimed():
                is_too_small = _has_size_of_one(exported, leaves)
                self._programs[form] = _Program(exported, exported.module(), shapes, is_too_small)
        program = self._programs[form]
        try:
            result = program.call(*args, **kwargs)
        except (AssertionError, RuntimeError) as error:
            if not str(error).startswith("Guard failed") or shapes == program.example:
                raise
            # Export takes every size for 2 or more, also those inside the program.
            if _has_size_of_one(program.exported, leaves):
                self.skip()
            if not program.is_example_too_small:
                raise
            del self._programs[form]
            return self.run(tensors, args, kwargs)
        is_static = not any(any(axes) for _, axes in passed)
        self._has_left_example |= is_static or shapes != program.example
        return result

    def _exported(
        self,
        tensors: list[tuple[torch.Tensor, list[bool]]],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> torch.export.ExportedProgram:
        shapes = torch.export.ShapesCollection()
        for tensor, axes in tensors:
            dynamic = [axis for axis, is_free in enumerate(axes) if is_free]
            # An example's size of 0 or 1 would become a constant.
            if any(tensor.shape[axis] < 2 for axis in dynamic):
                self.skip()
            shapes[tensor] = dict.fromkeys(dynamic, torch.export.Dim.AUTO)
        if not self._exports_left:
            self.skip()
        self._exports_left -= 1
        function = self.uncompiled
        module = function if isinstance(function, torch.nn.Module) else _Calling(function)
        with untimed():
            program = torch.export.export(
                module, args, kwargs, dynamic_shapes=shapes, **self._keywords
            )
        self.compiled.before.restore()
        return program

    def why_unchecked(self) -> str:
        if self._exports_left == _MOST_PROGRAMS:
            return "no call had sizes of 2 or more, as an example needs"
        if self._has_left_example:
            return ""
        return (
            "no program met other sizes than its example's; each is for one value of the "
            "arguments that are numbers, so fix those in the signature"
        )
