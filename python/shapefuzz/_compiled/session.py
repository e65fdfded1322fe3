"""A function and its compiled form over one history of calls."""

from __future__ import annotations

import abc
import contextlib
import logging
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import torch

from shapefuzz import _core, _guards
from shapefuzz._arguments import Arguments
from shapefuzz._compiled.shape_guards import answering
from shapefuzz._compiled.state import State, modules_of
from shapefuzz._executor import Executor, Function, Incoming, Target, Wrap
from shapefuzz._outputs import Returned
from shapefuzz._tensors import device_type, plain, to_array
from shapefuzz._watching import Role, in_role, watched

Tensors = list[torch.Tensor]


@dataclass(frozen=True)
class Subject:
    #: The user's own function, without what `like` puts around it.
    target: Target
    arguments: Arguments
    #: Gives a function the arguments that the signature leaves out.
    completed: Wrap
    #: The same, and discards what the function refuses.
    guarded: Wrap
    unique_name: str = field(default_factory=lambda: uuid.uuid4().hex)


class _Side:
    """Eager or compiled. Both use one module, and each sees only what its own calls left there."""

    def __init__(self, session: Session, function_for: Callable[[Tensors], Function]) -> None:
        self._session, self._function_for = session, function_for
        self._execute = Executor(self, session.subject.arguments, False, needs_outputs=False)
        self._leaves: Tensors = []
        self.before = session.at_first
        #: After the history's call. Those that follow only measure rounding.
        self.after: State | None = None

    def for_inputs(self, tensors: Tensors, takes_float64: bool) -> Function:
        self._leaves = tensors
        function = self._session.subject.target.in_callers_mode(self._function_for(tensors))
        role: Role = "want" if self is self._session.eager else "got"
        return in_role(function, "" if self.after else role, history=self)

    def __call__(
        self,
        values: list[Any],
        require_grad: list[int],
        wants_outputs: bool,
        incoming: Incoming | None,
    ) -> Returned:
        """Arguments and buffers follow the outputs, and the weights' gradient the others."""
        weights = self._session.weights
        self.before.restore()
        for weight in weights:
            weight.grad = None
        returned = self._execute(values, require_grad, wants_outputs, incoming)
        now = State(self._session.modules, self.before)
        self.after = self.after or now
        returned[0].extend(map(to_array, self._leaves))
        returned[0].extend(map(now.array_of, self._session.buffers().values()))
        if incoming and weights:
            gradients = (torch.zeros_like(one) if one.grad is None else one.grad for one in weights)
            returned[4].append(to_array(torch.cat([plain(one).flatten() for one in gradients])))
        return returned


class Session(abc.ABC):
    """native/session.cpp drives it."""

    def __init__(self, subject: Subject, checks_weights: bool) -> None:
        self.subject = subject
        self.function = subject.target.on(device_type(), is_double=False)
        self.uncompiled: Function = getattr(self.function, "_orig_mod", self.function)
        self.modules = torch.nn.ModuleList(modules_of(self.function))
        self.at_first = State(self.modules)
        self.undo = contextlib.ExitStack()
        self.undo.callback(self.at_first.restore)
        # pytest listens to this log, and the compiler then spends much of its time on filling it.
        log = logging.getLogger("torch.__trace")
        self.undo.callback(setattr, log, "handlers", log.handlers)
        log.handlers = [one for one in log.handlers if "pytest" not in type(one).__module__]
        self.weights = [
            one for one in self.modules.parameters() if one.requires_grad and checks_weights
        ]
        for weight in self.weights:
            self.undo.callback(setattr, weight, "grad", weight.grad)
        self.runs_backward = subject.arguments.has_gradients or bool(self.weights)
        self.eager, self.compiled = _Side(self, self._eager), _Side(self, self._compiled)
        #: For each tensor of the running call, which of its axes have a size that varies.
        self.free_axes: list[list[bool]] = []
        self.has_skipped = False
        self._dtypes: list[torch.dtype] | None = None

    def buffers(self) -> dict[str, torch.Tensor]:
        return {
            name if module is self.function else f"{name} of module {position}": buffer
            for position, module in enumerate(self.modules)
            for name, buffer in module.named_buffers()
        }

    def begin_call(self, free_axes: list[list[bool]]) -> None:
        self.free_axes, self.has_skipped, self._dtypes = free_axes, False, None
        if self.eager.after and self.compiled.after:
            self.eager.before, self.compiled.before = self.eager.after, self.compiled.after
        self.eager.after = self.compiled.after = None

    def begin_trace(self, texts: dict[int, str]) -> None:
        assert _guards.request is not None
        self.undo.enter_context(answering(_guards.request, texts))

    def close(self) -> None:
        self.undo.close()

    def skip(self) -> NoReturn:
        """Leaves the running call out of the history."""
        self.has_skipped = True
        _core.discard()

    def _eager(self, tensors: Tensors) -> Function:
        function = self.subject.target.placed_for(tensors, self.subject.arguments.has_float64)
        # Parts of it may be compiled already.
        eagerly: Wrap = torch.compiler.set_stance("force_eager")
        return eagerly(self.subject.guarded(watched(function)))

    def _compiled(self, tensors: Tensors) -> Function:
        dtypes = [one.dtype for one in tensors]
        # A measure of rounding in a wider dtype is not worth a compilation.
        if self._dtypes not in (None, dtypes):
            _core.discard()
        self._dtypes = dtypes
        return self.subject.completed(lambda *args, **kwargs: self.run(tensors, args, kwargs))

    @abc.abstractmethod
    def run(self, tensors: Tensors, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        """The compiled form. `tensors` are those that the signature drew."""

    @abc.abstractmethod
    def why_unchecked(self) -> str:
        """Empty if the calls so far ran compiled code."""
