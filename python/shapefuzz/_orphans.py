"""Finds kept cases that no test runs, as after a test is renamed."""

from __future__ import annotations

import contextlib
import difflib
import functools
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shapefuzz import _core
from shapefuzz._given import declared
from shapefuzz._options import CORPUS
from shapefuzz._test_context import folders_named, given_folder, id_part, prefix_of

if TYPE_CHECKING:
    import pytest

# A project may hold a dataset, and a run of one test must not wait for a walk through that.
MOST_FILES = 20_000


def _test_and_search(prefix: str, tests: set[str]) -> tuple[str, int]:
    test, _, search = prefix.rpartition("-")
    is_later = prefix not in tests and search.isdecimal() and test in tests
    return (test, int(search)) if is_later else (prefix, 1)


def paths_below(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        if "pyvenv.cfg" in files or "conda-meta" in folders:
            folders.clear()
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield folder
        yield from (f"{folder}/{name}" for name in files)


def _wholly_known(modules: set[str], collected: set[Path], root: Path) -> set[str]:
    """Those of which pytest has read every file of that name, or that have none any more."""
    paths = list(itertools.islice(paths_below(root), MOST_FILES))
    files = {Path(path) for path in paths if path.endswith(".py")}
    known = {id_part(file.stem) for file in collected}
    if len(paths) < MOST_FILES:
        # Other names, such as that of an `sf.target`, never were a file's.
        known |= {name for name in modules if name.startswith("test_") or name.endswith("_test")}
    return known - {id_part(file.stem) for file in files - collected}


class _Case(NamedTuple):
    file: str
    #: Which of its test's searches it is for, from 1.
    search: int
    #: The folder that holds its corpus.
    root: Path
    #: The test may then exist, or search, only on a machine that has one.
    needs_gpu: bool


class Lost(NamedTuple):
    message: str
    is_certain: bool


class KeptCases:
    """The corpus beside the tests that pytest has collected."""

    def __init__(self, config: pytest.Config, items: list[pytest.Item], files: set[Path]) -> None:
        """`files` are those whose tests pytest has listed."""
        self._config = config
        self._files = files
        self._tests = {prefix_of(item) for item in items} | {one.prefix for one in declared}
        self._cases: dict[str, list[_Case]] = {}
        given = given_folder(config, "corpus")
        beside = {one for file in files for one in folders_named(CORPUS, config.rootpath, file)}
        for corpus in [given] if given else sorted(beside):
            root = config.rootpath if given else corpus.absolute().parent
            # Each search says what is wrong with a file.
            with contextlib.suppress(ValueError):
                for file, property_id, device in _core.cases_in(str(corpus)):
                    test, search = _test_and_search(property_id.rpartition("/")[0], self._tests)
                    case = _Case(file, search, root, device == "cuda")
                    self._cases.setdefault(test, []).append(case)

    def without_test(self) -> Iterator[Lost]:
        config = self._config
        modules = {test: test.partition("/")[0] for test in self._cases.keys() - self._tests}
        if config.getoption("lf", False) or "::" in "".join(config.args):
            return
        known = functools.cache(
            functools.partial(_wholly_known, set(modules.values()), self._files)
        )
        for test, module in sorted(modules.items()):
            near = difflib.get_close_matches(test, self._tests, 1)
            for case in self._cases[test]:
                if module in known(case.root):
                    yield Lost(
                        f"{case.file} is never run: there is no test {test}. If that was renamed"
                        + (f", perhaps to {near[0]}" if near else "")
                        + ', change the file\'s "property" and delete its "fingerprint". If it is '
                        "gone, delete the file",
                        not case.needs_gpu,
                    )

    def without_search(self, item: pytest.Item, searches: int) -> Iterator[Lost]:
        """For a test that has passed after so many searches."""
        for case in self._cases.get(prefix_of(item), []):
            if case.search > searches:
                yield Lost(
                    f"{case.file} was not run: it is for search {case.search}, and the test made "
                    f'{searches}. Change its "property" and delete its "fingerprint", or delete it',
                    not case.needs_gpu,
                )
