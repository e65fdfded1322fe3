"""A session of `torch.export`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import torch
import torch.export
from torch.utils import _pytree

from shapefuzz._compiled.session import Session, Subject, Tensors
from shapefuzz._executor import Function
from shapefuzz._worker import untimed

_MOST_PROGRAMS = 3
#: Export takes every size for 2 or more, also those inside the program, and may say so aloud.
_NEEDS_TWO = re.compile(r"Guard failed: [^%]* (!= [01]|>= 2|> 1)$")
_NEEDS_ONE = re.compile(r"Guard failed: [^%]* (== [01]|< 2|<= 1)$")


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
        self._programs: dict[str, Function] = {}
        #: The shapes of each program's example.
        self._examples: dict[str, list[torch.Size]] = {}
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
            self._programs[form] = self._exported(passed, args, kwargs)
            self._examples[form] = shapes
        try:
            result = self._programs[form](*args, **kwargs)
        except (AssertionError, RuntimeError) as error:
            if _NEEDS_TWO.match(str(error)):
                self.skip()
            if not _NEEDS_ONE.match(str(error)) or shapes == self._examples[form]:
                raise
            # The example was too small: a size inside the program was 1, and became a constant.
            del self._programs[form]
            return self.run(tensors, args, kwargs)
        is_static = not any(any(axes) for _, axes in passed)
        self._has_left_example |= is_static or shapes != self._examples[form]
        return result

    def _exported(
        self,
        tensors: list[tuple[torch.Tensor, list[bool]]],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> Function:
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
        function = getattr(self.function, "_orig_mod", self.function)
        module = function if isinstance(function, torch.nn.Module) else _Calling(function)
        with untimed():
            program = torch.export.export(
                module, args, kwargs, dynamic_shapes=shapes, **self._keywords
            )
            self.compiled.before.restore()
            return program.module()

    def why_unchecked(self) -> str:
        if not self._examples:
            return "no call had sizes of 2 or more, as an example needs"
        if self._has_left_example:
            return ""
        return (
            "no program met other sizes than its example's; each is for one value of the "
            "arguments that are numbers, so fix those in the signature"
        )
