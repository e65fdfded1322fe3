"""The kept cases for which a command has found no search. Each must still show in its results."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from shapefuzz import _core
from shapefuzz._given import declared
from shapefuzz._options import CORPUS
from shapefuzz._orphans import MOST_FILES, paths_below, test_and_search
from shapefuzz._own_corpus import own_corpora
from shapefuzz._selection import Selection, file_of, test_files
from shapefuzz._targets import Missed, Target, UsageError, missed_target, name_properties
from shapefuzz._test_context import id_part, prefix_of

if TYPE_CHECKING:
    import pytest


@dataclass
class Collected:
    """What pytest did with the files that a command names."""

    #: Those whose tests it has listed.
    files: set[Path] = field(default_factory=set)
    #: Why it skipped each of these as it imported them.
    skipped_files: dict[Path, str] = field(default_factory=dict)
    #: By a test's prefix: why it made no more searches than it did.
    tests: dict[str, str] = field(default_factory=dict)
    #: Those with a test that was skipped or deselected.
    unfinished_files: set[Path] = field(default_factory=set)

    def note(self, item: pytest.Item, why_unfinished: str | None) -> None:
        self.tests[prefix_of(item)] = why_unfinished or "its test ends without it"
        if why_unfinished:
            self.unfinished_files.add(item.path.resolve())


def cases_by_prefix(paths: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each prefix, the files of its cases with their properties."""
    cases: dict[str, dict[str, str]] = {}
    seen: set[str] = set()
    for path in paths:
        # The engine says what is wrong with a file.
        with contextlib.suppress(ValueError):
            for file, property_id, _ in _core.cases_in(path):
                if (real := os.path.realpath(file)) not in seen:
                    seen.add(real)
                    own = cases.setdefault(property_id.rpartition("/")[0], {})
                    own[os.path.relpath(file)] = property_id
    return cases


@dataclass
class Unreached:
    """A corpus also serves the files that a command does not name. Their cases are left alone."""

    paths: list[str]
    selection: Selection
    collected: Collected
    #: A folder then stands for every file, and a case that is not run is an error.
    is_strict: bool
    _corpus: list[str] = field(default_factory=list)

    @functools.cached_property
    def _unlisted(self) -> dict[Path, str]:
        """The files whose tests pytest has not listed, each with the cause."""
        files = set(test_files(self.paths)) - self.collected.files
        causes = {file: f"pytest leaves out {os.path.relpath(file)}" for file in sorted(files)}
        for file, reason in self.collected.skipped_files.items():
            causes[file] = f"pytest skips {os.path.relpath(file)}: {reason}"
        return causes

    def own_folders(self) -> Iterator[str]:
        """Those that the tests which did not run give as `corpus=`, as far as one can tell."""
        for file in sorted(self.collected.unfinished_files | self._unlisted.keys()):
            module = f"{id_part(file.stem)}/"
            if not self.selection.wants(module):
                continue
            of_file = [one for one in declared if Path(one.file).resolve() == file]
            for folder in (folder for one in of_file for folder in one.options.get("corpus", [])):
                if self.is_strict or os.path.isdir(folder):
                    yield folder
            for line, path, first_line in own_corpora(file):
                # The word may mean something else, such as a folder of texts.
                if path and any(one.startswith(module) for one in cases_by_prefix([str(path)])):
                    yield str(path)
                elif not path and all(one.line != first_line for one in of_file):
                    print(
                        f"note  {os.path.relpath(file)}:{line}: this corpus= is computed, so its "
                        "cases are not counted if its test did not run",
                        file=sys.stderr,
                    )

    @functools.cached_property
    def _modules_elsewhere(self) -> set[str]:
        named = [file_of(path) for path in self.paths if "::" not in path]
        roots = {Path(one).resolve().parent for one in self._corpus if Path(one).name == CORPUS}
        return {
            id_part(file.stem)
            for root in {Path.cwd(), *roots}
            for file in map(Path, itertools.islice(paths_below(root), MOST_FILES))
            if file.suffix == ".py" and not any(map(file.resolve().is_relative_to, named))
        }

    def _causes(self, prefix: str) -> Iterator[str]:
        """The most exact first. There is none for another file's prefix."""
        tests, module = self.collected.tests, prefix.partition("/")[0]
        if (test := test_and_search(prefix, tests)[0]) in tests:
            yield tests[test]
        yield from (why for file, why in self._unlisted.items() if id_part(file.stem) == module)
        stems = {id_part(file_of(path).stem) for path in self.paths if "::" not in path}
        is_named = module in stems or any(map(os.path.isdir, self.paths))
        if is_named and (self.is_strict or module not in self._modules_elsewhere):
            yield f"no test that was collected makes the search {prefix}"

    def with_stand_ins(self, targets: list[Target], corpus: list[str], verb: str) -> list[Target]:
        """The targets, and one that says why for each other prefix among the corpus's cases."""
        self._corpus = corpus
        cases = cases_by_prefix(corpus)
        by_prefix = {target.prefix: target for target in targets}
        reasons = []
        # The engine refuses a case that is given by name and has no property.
        refused = set() if self.is_strict else set(map(os.path.relpath, corpus))
        for prefix in filter(self.selection.wants, cases):
            is_left = prefix not in by_prefix and refused.isdisjoint(cases[prefix])
            if is_left and (cause := next(self._causes(prefix), None)) is not None:
                reasons.append(f"{', '.join(cases[prefix])}: not run: {cause}")
                missed = Missed(reasons[-1], is_skip=not self.is_strict)
                by_prefix[prefix] = missed_target(prefix, prefix, Path.cwd() / prefix, missed)
            if prefix in by_prefix:
                name_properties(by_prefix[prefix], cases[prefix].values())
        has_work = cases.__contains__ if verb == "replay" else self.selection.wants
        if reasons and not self.is_strict and not any(has_work(one.prefix) for one in targets):
            raise UsageError("nothing is left to run. " + "; ".join(reasons))
        return list(by_prefix.values())
