"""Which of a case's calls show its failure. Most only measure rounding, or serve another check."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from shapefuzz._issue.names import UnwritableError

_MOST_SECTIONS = 4
_OF_ONE_CALL = ("finite", "holds", "inputs_unchanged", "result", "returns")
_BACKENDS = {"Dynamo": "backend='eager'", "AOTAutograd": "backend='aot_eager'"}


class Failure(NamedTuple):
    kind: str
    cause: str
    message: str
    #: The line of source that raised, if it is known.
    line: str = ""


@dataclass
class Section:
    """One call, or several that depend on each other."""

    role: str = ""
    subject: str = ""
    calls: list[str] = field(default_factory=list)
    printed: list[str] = field(default_factory=list)
    #: The shape, dtype, device and strides of each tensor.
    form: list[str] = field(default_factory=list)
    #: The class of an exception.
    raised: str = ""
    #: Why it could not be written.
    problem: str = ""
    has_backward: bool = False
    has_returned: bool = False


class Choice(NamedTuple):
    sections: list[Section]
    assertion: str = ""
    left_out: int = 0


def _compared(failure: Failure, is_gradient: bool) -> str:
    ending = "_gradients" * is_gradient
    dtype = "" if "dtype" in failure.message else ", check_dtype=False"
    options = f"equal_nan=True, check_device=False{dtype}"
    return f"torch.testing.assert_close(got{ending}, want{ending}, {options})"


def _of_compiled_code(sections: list[Section], failure: Failure) -> Choice:
    backend = _BACKENDS.get(failure.cause.rpartition(" ")[2], "")
    for index, section in enumerate(sections):
        if "torch.compile(" in section.calls[0] and backend in section.calls[0]:
            eager = [one for one in sections[index + 1 : index + 2] if one.role == "want"]
            if not section.has_returned or not eager:
                return Choice([section])
            # The eager calls first, since they copy the module.
            return Choice([*eager, section], _compared(failure, "gradient" in failure.message))
    return Choice(sections[:1])


def _shapes(section: Section) -> list[str]:
    return [one.partition("]")[0] for one in section.form]


def _beside(first: Section, others: list[Section], check: str) -> list[Section]:
    """The calls that the check compares with the first."""
    if check == "repeatable":
        return [one for one in others if one.calls == first.calls][:1]
    others = list({"".join(one.calls): one for one in others if one.calls != first.calls}.values())
    if check == "batch_independent":
        return [one for one in others if _shapes(one) != _shapes(first)] or others
    if check in ("layout_independent", "close_to_float64", "device_independent"):
        alike = [one for one in others if _shapes(one) == _shapes(first) and one.form != first.form]
        if check == "close_to_float64":
            return [one for one in alike if "float64" in "".join(one.form)][:1]
        return [one for one in alike if one.printed != first.printed][:1] or alike[:1]
    return others


def chosen(sections: list[Section], failure: Failure) -> Choice:
    """Raises UnwritableError."""
    if all(one.role != "got" for one in sections):
        raise UnwritableError("shapefuzz does not follow the calls of this check")
    check = failure.cause.partition(":")[0]
    if check == "matches_compiled":
        return _of_compiled_code(sections, failure)
    unfinished = [one for one in sections if not one.has_returned]
    if failure.kind != "mismatch" or failure.cause.endswith(": raised"):
        # After a device's fault, every later call fails too.
        order = unfinished if failure.kind == "sanitizer" else unfinished[::-1]
        exact = [one for one in order if one.raised == failure.cause]
        return Choice([*exact, *order, sections[-1]][:1])
    # The check has taken an exception for a wrong result, or the function has called `sf.fail`.
    refusals = [one for one in unfinished if one.role == "got"]
    has_result = any(one.has_returned and one.role == "got" for one in sections)
    if refusals and (not has_result or failure.message.startswith("refused")):
        return Choice(refusals[:1])

    is_gradient = "gradient" in failure.cause
    returned = [one for one in sections if one.has_returned] or sections
    fitting = [one for one in returned if one.has_backward] if is_gradient else []
    fitting = fitting or returned
    first = next((one for one in fitting if one.role == "got"), fitting[0])
    if check == "reference" and (want := [one for one in fitting if one.role == "want"][:1]):
        return Choice([first, *want], _compared(failure, is_gradient))
    if check == "finite":
        results = "got_gradients" if is_gradient else "[got]"
        return Choice([first], f"assert all(one.isfinite().all() for one in {results})")
    if check in _OF_ONE_CALL:
        return Choice([first])
    others = _beside(first, [one for one in fitting if one is not first], check)
    shown = others[: _MOST_SECTIONS - 1]
    return Choice([first, *shown], left_out=len(others) - len(shown))
