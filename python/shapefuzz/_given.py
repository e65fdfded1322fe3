"""Properties that a module declares, for pytest and for `python -m shapefuzz`."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from shapefuzz import _core
from shapefuzz._arguments import Arguments
from shapefuzz._checks import Check, tolerance_of
from shapefuzz._contract import Contract
from shapefuzz._function import Function, checks_of, function_contract, with_defaults_for
from shapefuzz._options import Checked, Options, checked
from shapefuzz._search import expect_nothing
from shapefuzz._source import Generator, Source
from shapefuzz._test_context import id_part
from shapefuzz._watching import watched

if TYPE_CHECKING:
    from typing_extensions import Unpack

__tracebackhide__ = True


@dataclass(eq=False)
class Declared:
    """An `sf.target`, or a test of `sf.given`."""

    prefix: str
    #: None if it needs fixtures or parameters.
    contract: Contract | None
    file: str
    line: int
    #: A file may be imported under two names, and then declares everything twice.
    module: str
    options: Checked = field(default_factory=dict)


declared: list[Declared] = []


def target(prefix: str, contract: Contract) -> Contract:
    """Names a contract `domain/target` for the command line, and returns it."""
    if prefix.count("/") != 1:
        raise ValueError(f'expected a name of two parts, such as "collate/mine"; got "{prefix}"')
    caller = sys._getframe(1)
    place = caller.f_code.co_filename, caller.f_lineno, caller.f_globals.get("__name__", "")
    declared.append(Declared(prefix, contract, *place))
    return contract


def _drawn_parameters(test: Function, inputs: str | Generator) -> inspect.Signature:
    parameters = list(inspect.signature(test).parameters)
    if inspect.iscoroutinefunction(test) or inspect.isgeneratorfunction(test):
        raise TypeError(f"{test.__name__} would not run when called: it must be a plain function")
    if isinstance(inputs, str):
        arguments = Arguments.of(inputs)
        unwanted = [
            one.name
            for one in arguments.passed
            if one.is_dispensable and one.name not in parameters
        ]
        arguments = arguments.without(unwanted)
        names = [one.name for one in arguments.passed]
    else:
        names = [name for name in parameters if name != "self"][:1] or ["the generator's value"]
    if missing := [name for name in names if name not in parameters]:
        raise TypeError(
            f"{test.__name__}({', '.join(parameters)}) has no parameter for {missing[0]}"
        )
    if isinstance(inputs, str):
        return arguments.as_parameters()
    return inspect.Signature([inspect.Parameter(names[0], inspect.Parameter.POSITIONAL_ONLY)])


def _as_one_argument(generate: Generator) -> Generator:
    def wrapped(source: Source) -> tuple[object]:
        return (generate(source),)

    return wrapped


def given(
    inputs: str | Generator,
    /,
    *,
    ref: Function | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    props: Iterable[Check] = (),
    **options: Unpack[Options],
) -> Callable[[Function], Callable[..., None]]:
    """Makes a test that runs `check`.

    A signature's arguments are bound by name, and a generator's value to the first parameter. The
    other parameters are left to fixtures and `parametrize`.
    """
    checks = checks_of(props)
    options = with_defaults_for(checks, options)
    own_options = checked(options)
    drawn = inputs if isinstance(inputs, str) else _as_one_argument(inputs)

    def decorate(test: Function) -> Callable[..., None]:
        taken = _drawn_parameters(test, inputs)
        names = list(taken.parameters)
        whole = inspect.signature(test)
        rest = whole.replace(
            parameters=[one for one in whole.parameters.values() if one.name not in names]
        )
        code = inspect.unwrap(test).__code__
        prefix = (
            f"{id_part(Path(code.co_filename).stem)}/{id_part(test.__qualname__.replace('.', '-'))}"
        )

        def contract_with(fixtures: dict[str, object]) -> Contract:
            def bound(*values: object, **keywords: object) -> object:
                drawn = dict(zip(names, values, strict=False))
                result = watched(test)(**fixtures, **drawn, **keywords)
                if result is not None and ref is None and not checks:
                    _core.fail("result", "the test returns a value that nothing checks; assert it")
                return result

            vars(bound)["__signature__"] = taken
            return function_contract(bound, drawn, ref, tolerance_of(rtol, atol), checks)

        @functools.wraps(test)
        def run(*args: object, **kwargs: object) -> None:
            expect_nothing(contract_with(rest.bind(*args, **kwargs).arguments), prefix, options)

        vars(run)["__signature__"] = rest
        # Also for a test with fixtures, so that a mistake shows as the module is imported.
        without_fixtures = contract_with({})
        alone = None if rest.parameters else without_fixtures
        place = code.co_filename, code.co_firstlineno, test.__module__
        declared.append(Declared(prefix, alone, *place, own_options))
        vars(run)["_shapefuzz_declared"] = declared[-1]
        return run

    return decorate
