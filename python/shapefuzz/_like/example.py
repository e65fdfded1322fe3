"""`like`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from shapefuzz._contract import name_of, parameters_by_name
from shapefuzz._like.inference import (
    IDLE_BACKWARD,
    CannotVaryError,
    ExampleFailsError,
    Inferred,
    from_example,
)
from shapefuzz._like.subject import Function, Subject
from shapefuzz._like.text import signature_of
from shapefuzz._options import Checked


def signature_text(inferred: Inferred) -> str:
    subject = inferred.subject
    by_name = {
        one.name
        for one in list(parameters_by_name(subject.function).values())
        if one.kind == one.POSITIONAL_OR_KEYWORD
    }
    names_work = set(list(subject.arguments)[: subject.positional]) <= by_name
    return signature_of(inferred.model, subject.positional, names_work)


@dataclass(frozen=True, eq=False, repr=False)
class Like:
    """An example call, which `check` and `find` take in place of a signature."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    #: A test made the call, and it returned. Its function may be a predicate of any kind.
    _is_recorded: bool = False

    def signature(self, function: Function) -> str:
        """The signature that `function` has around this example, as text to keep and edit.

        Raises ValueError if the example fails, or if none of its sizes can be varied.
        """
        try:
            return signature_text(self._infer(function, None, {}, wants_checks=False))
        except ExampleFailsError as error:
            raise ExampleFailsError(f"{name_of(function)} fails on its example: {error}") from None

    def _subject(self, function: Function, reference: Function | None) -> Subject:
        name = name_of(function)
        if isinstance(function, type) and hasattr(function, "forward"):
            raise TypeError(f"{name} is a class; pass a module, {name}(...)")
        return Subject.of(function, reference, self.args, self.kwargs)

    def _infer(
        self, function: Function, reference: Function | None, options: Checked, wants_checks: bool
    ) -> Inferred:
        subject = self._subject(function, reference)
        try:
            inferred = from_example(subject, options, wants_checks, not self._is_recorded)
        except ExampleFailsError as error:
            if not self._is_recorded or str(error) == IDLE_BACKWARD:
                raise
            raise CannotVaryError(f"the call works only inside its test: {error}") from None
        model = inferred.model
        if model.tensors and all(any(not one.size for one in node.slots) for node in model.tensors):
            raise CannotVaryError(
                f"the example of {name_of(function)} cannot be varied: its tensors are empty"
            )
        if inferred.has_fault or any(dim.lo < dim.hi for dim in model.dims.values()):
            return inferred
        causes = model.notes or ["it has no tensor with an axis"]
        way_out = "Write a signature or a generator"
        if model.tensors:
            way_out = f"To vary only its values, pass the signature {signature_text(inferred)!r}"
        raise CannotVaryError(
            "\n  ".join([f"the example of {name_of(function)} cannot be varied:", *causes])
            + f"\n{way_out}"
        )


def like(*args: Any, **kwargs: Any) -> Like:
    """Arguments like these: `sf.check(model, sf.like(ids, attention_mask=mask))`.

    It infers which sizes are free and how they are tied. With neither `props` nor `ref`, it also
    keeps the checks that hold on the example. docs/like.md has the rules.
    """
    return Like(args, kwargs)
