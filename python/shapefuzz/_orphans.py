"""Finds kept cases that no test runs, as after a test is renamed."""

from __future__ import annotations

import contextlib
import difflib
import functools
import itertools
import os
from collections.abc import Container, Iterable, Iterator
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


def test_and_search(prefix: str, tests: Container[str]) -> tuple[str, int]:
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
        # The walk does not enter these.
        yield from filter(os.path.islink, (f"{folder}/{name}" for name in folders))


def corpora_for(paths: Iterable[Path], root: Path) -> list[Path]:
    """Those that the tests of these files and folders would read, even if none is collected."""
    found = []
    for path in paths:
        found += folders_named(CORPUS, root, path)
        below = itertools.islice(paths_below(path), MOST_FILES)
        found += [Path(one) for one in below if one.endswith(f"/{CORPUS}") and os.path.isdir(one)]
    return list(dict.fromkeys(found))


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
    """The corpus of the files and folders that pytest was given."""

    def __init__(self, config: pytest.Config, items: list[pytest.Item], files: set[Path]) -> None:
        """`files` are those whose tests pytest has listed."""
        self._config = config
        self.files = files
        self._tests = {prefix_of(item) for item in items} | {one.prefix for one in declared}
        self._cases: dict[str, list[_Case]] = {}
        self._read: set[Path] = set()
        if given := given_folder(config, "corpus"):
            self.read(given, config.rootpath)
            return
        named = (config.invocation_params.dir / one.partition("::")[0] for one in config.args)
        paths = [*files, *(Path(os.path.abspath(one)) for one in named)]
        for corpus in sorted(corpora_for(paths, config.rootpath)):
            self.read(corpus, corpus.absolute().parent)

    def read(self, corpus: Path, root: Path | None = None) -> None:
        """Adds a folder, which serves the tests below `root`: by default, pytest's."""
        if corpus.resolve() in self._read:
            return
        self._read.add(corpus.resolve())
        # Each search says what is wrong with a file.
        with contextlib.suppress(ValueError):
            for file, property_id, device in _core.cases_in(str(corpus)):
                test, search = test_and_search(property_id.rpartition("/")[0], self._tests)
                case = _Case(file, search, root or self._config.rootpath, device == "cuda")
                self._cases.setdefault(test, []).append(case)

    def without_test(self) -> Iterator[Lost]:
        config = self._config
        modules = {test: test.partition("/")[0] for test in self._cases.keys() - self._tests}
        if config.getoption("lf", False) or "::" in "".join(config.args):
            return
        known = functools.cache(functools.partial(_wholly_known, set(modules.values()), self.files))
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
