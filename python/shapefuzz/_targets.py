"""What the command line searches: the files' `sf.target`s, and their tests' searches."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from shapefuzz import _core
from shapefuzz._given import Declared, declared
from shapefuzz._options import Checked
from shapefuzz._selection import file_of


class UsageError(Exception):
    """The command cannot run these files. It exits with status 2."""


class CannotRunError(Exception):
    """The command was stopped before it had a verdict. It exits with status 3."""


class Missed(NamedTuple):
    """Why a test did not come to a search."""

    reason: str
    is_skip: bool = False


#: Runs a test as far as its search, and calls the function there with the search's contract.
Visit = Callable[[Callable[[_core.Contract], None]], Missed | None]


@dataclass
class Target:
    """python/native/search.cpp reads `prefix`, `options`, `out`, `enter` and `worker_command`."""

    prefix: str
    #: With names alone if it has a `visit`.
    contract: _core.Contract
    #: Where it is declared, for messages.
    place: str
    file: Path
    options: Checked = field(default_factory=dict)
    visit: Visit | None = None
    #: By which another process finds it.
    address: str = ""
    #: Where pytest saves its findings.
    out: str = ""
    enter: Callable[[Callable[[], None]], Missed | None] | None = None
    #: For a device.
    worker_command: Callable[[str], list[str]] = lambda _: []
    #: Why its properties are not known.
    missed: Missed | None = None


def missed_target(prefix: str, place: str, file: Path, missed: Missed) -> Target:
    names = _core.outlined([("", 1, False)])
    return Target(prefix, names, place, file, visit=lambda _: missed, missed=missed)


def name_properties(target: Target, properties: Collection[str]) -> None:
    """After its kept cases, if its test did not tell. Each then gets a result that says why."""
    if target.missed:
        names = sorted({one.rpartition("/")[2] for one in properties})
        if names != ["holds"]:
            target.contract = _core.outlined([(name, 1, False) for name in names])


def declared_targets(paths: list[str], collected: set[Declared]) -> list[Target]:
    """Those that are not among the tests that pytest has collected."""
    named = {Path(path).resolve() for path in paths if "::" not in path}
    in_part = set(map(file_of, paths)) - named
    first_import = {one.file: one.module for one in reversed(declared)}
    in_tests = {(one.file, one.line) for one in collected}
    targets = []
    for one in declared if named else []:
        if one.module != first_import[one.file] or (one.file, one.line) in in_tests:
            continue
        place, file = f"{os.path.relpath(one.file)}:{one.line}", Path(one.file).resolve()
        if one.contract and file not in in_part:
            contract, address = one.contract._build(), one.prefix
            targets.append(Target(one.prefix, contract, place, file, one.options, address=address))
        elif file in named:
            why = (
                f"{place} needs fixtures or parameters, and pytest does not collect it. Install "
                "pytest, and name it and its class as pytest expects"
            )
            targets.append(missed_target(one.prefix, place, file, Missed(why)))
    return targets


def refuse_shared_ids(targets: list[Target]) -> None:
    places: dict[str, str] = {}
    for target in targets:
        if target.prefix in places:
            raise UsageError(
                f"{places[target.prefix]} and {target.place} are both {target.prefix}, and could "
                "not keep their cases apart; rename one"
            )
        places[target.prefix] = target.place
