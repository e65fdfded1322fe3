"""Properties of a contract that are written in Python, and what they share."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract
from shapefuzz._function import function_contract
from shapefuzz._source import Generator, Source
from shapefuzz._tensors import DTypes, dtype_names

_FLOATS = {"f32": torch.float32, "f64": torch.float64, "bf16": torch.bfloat16, "f16": torch.float16}


@dataclass(frozen=True)
class Law:
    name: str
    generate: Generator
    #: A finding shows what was generated under the names of its parameters.
    check: Callable[..., None]
    #: It divides the default number of cases.
    cost: int = 1


def with_laws(
    domain: str,
    name: str,
    laws: Sequence[Law],
    others: Callable[[], _core.Contract] = _core.Contract,
) -> Contract:
    singles = [function_contract(law.check, law.generate, None, None, ()) for law in laws]

    def build() -> _core.Contract:
        contract = others()
        for law, single in zip(laws, singles, strict=True):
            contract = contract.with_property(law.name, single._build(), law.cost)
        return contract

    return Contract(domain, name, build)


def listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def require_among(keyword: str, given: object, names: Iterable[str]) -> None:
    """Raises ValueError, with a suggestion."""
    names = list(names)
    if given not in names:
        near = difflib.get_close_matches(str(given), names, 1)
        hint = f'did you mean "{near[0]}"?' if near else f"there are {', '.join(names)}"
        raise ValueError(f'{keyword}: there is no "{given}"; {hint}')


def float_dtypes(dtypes: DTypes, allowed: Iterable[str] = tuple(_FLOATS)) -> dict[str, torch.dtype]:
    """By their short names."""
    short = {str(dtype): name for name, dtype in _FLOATS.items()}
    names = [short.get(one, short.get(f"torch.{one}", one)) for one in dtype_names(dtypes)]
    if not names:
        raise ValueError("dtypes needs an entry")
    for name in names:
        require_among("dtypes", name, allowed)
    return {name: _FLOATS[name] for name in names}


def laid_out(source: Source, name: str, values: torch.Tensor, layouts: bool) -> torch.Tensor:
    """Computed values, in memory of a drawn layout."""
    if not layouts:
        return values.contiguous()
    memory = source.tensor(name, values.dtype, values.shape, 0, 0).copy_(values)
    # A finding shows a drawn tensor from the host's memory, which a GPU's copy does not write to.
    return memory if memory.is_cpu else memory.detach()


def expect_within(label: str, what: str, errors: torch.Tensor, most: float | torch.Tensor) -> None:
    """Fails for the first error that is larger, or NaN. `what` has `{}` where its index goes."""
    limits = torch.as_tensor(most, dtype=errors.dtype, device=errors.device).expand_as(errors)
    wrong = (~(errors <= limits)).nonzero()
    if len(wrong) > 0:
        at = tuple(wrong[0].tolist())
        _core.fail(
            label,
            f"{what.format(list(at))} is {errors[at]:.3g}, and may be {limits[at]:.3g}",
        )


def expect_unwritten(name: str, now: torch.Tensor, before: torch.Tensor) -> None:
    if now.shape != before.shape or not torch.equal(now, before):
        _core.fail(
            "inputs_unchanged", f"{name} went from {before.tolist()!s:.80} to {now.tolist()!s:.80}"
        )
