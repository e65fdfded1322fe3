"""Finds kept cases that no test runs, as after a test is renamed."""

from __future__ import annotations

import difflib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from shapefuzz import _core
from shapefuzz._options import CORPUS
from shapefuzz._test_context import given_folder, id_part, prefix_of

if TYPE_CHECKING:
    import pytest

# A project may hold a dataset, and a run of one test must not wait for a walk through that.
_MOST_FILES = 20_000


def _test_and_search(prefix: str, tests: set[str]) -> tuple[str, int]:
    test, _, search = prefix.rpartition("-")
    is_later = prefix not in tests and search.isdecimal() and test in tests
    return (test, int(search)) if is_later else (prefix, 1)


def _paths_below(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        if "pyvenv.cfg" in files or "conda-meta" in folders:
            folders.clear()
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield folder
        yield from (f"{folder}/{name}" for name in files)


def _wholly_known(modules: set[str], collected: set[Path], root: Path) -> set[str]:
    """Those of which pytest has read every file of that name, or that have none any more."""
    paths = list(itertools.islice(_paths_below(root), _MOST_FILES))
    files = {Path(path) for path in paths if path.endswith(".py")}
    known = {id_part(file.stem) for file in collected}
    if len(paths) < _MOST_FILES:
        # Other names, such as that of an `sf.target`, never were a file's.
        known |= {name for name in modules if name.startswith("test_") or name.endswith("_test")}
    return known - {id_part(file.stem) for file in files - collected}


def _prefixes_by_file(config: pytest.Config) -> dict[str, str]:
    corpus = given_folder(config, "corpus") or config.rootpath / CORPUS
    try:
        cases = _core.properties_in(str(corpus)) if corpus.is_dir() else []
    except ValueError:
        return {}  # Each search says what is wrong with the file.
    return {file: property_id.rpartition("/")[0] for file, property_id in cases}


class KeptCases:
    """The corpus beside the tests that pytest has collected."""

    def __init__(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        self._config = config
        self._tests = {prefix_of(item) for item in items}
        #: For each test, its files with the number of their search.
        self._cases: dict[str, list[tuple[str, int]]] = {}
        for file, prefix in _prefixes_by_file(config).items():
            test, search = _test_and_search(prefix, self._tests)
            self._cases.setdefault(test, []).append((file, search))

    def without_test(self, collected: set[Path]) -> Iterator[str]:
        """A warning for each. `collected` are the files whose tests pytest has listed."""
        config = self._config
        modules = {test: test.partition("/")[0] for test in self._cases.keys() - self._tests}
        if not modules or config.getoption("lf", False) or "::" in "".join(config.args):
            return
        known = _wholly_known(set(modules.values()), collected, config.rootpath)
        for test, module in sorted(modules.items()):
            if module not in known:
                continue
            near = difflib.get_close_matches(test, self._tests, 1)
            for file, _ in self._cases[test]:
                yield (
                    f"{file} is never run: there is no test {test}. If that was renamed"
                    + (f", perhaps to {near[0]}" if near else "")
                    + ', change the file\'s "property" and delete its "fingerprint"'
                )

    def without_search(self, item: pytest.Item, searches: int) -> Iterator[str]:
        """A warning for each case of a test that has passed after so many searches."""
        for file, search in self._cases.get(prefix_of(item), []):
            if search > searches:
                yield f"{file} was not run: it is for search {search}, and the test made {searches}"
