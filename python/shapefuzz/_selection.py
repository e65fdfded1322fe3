"""Which files a command has to import, and which tests it has to run, for the ids that it names."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from shapefuzz import _core
from shapefuzz._orphans import MOST_FILES, paths_below
from shapefuzz._test_context import id_part, prefix_of

if TYPE_CHECKING:
    import pytest

_IMPORT = re.compile(r"^\s*(?:from|import)\s+\.?(\w+)", re.MULTILINE)
_SIMT = re.compile(r"""["']simt["']""")


def file_of(path: str) -> Path:
    return Path(path.partition("::")[0]).resolve()


def test_files(paths: list[str]) -> Iterator[Path]:
    for path in map(file_of, paths):
        if not path.is_dir():
            yield path
            continue
        for file in map(Path, itertools.islice(paths_below(path), MOST_FILES)):
            if file.match("test_*.py") or file.match("*_test.py"):
                yield file.resolve()


def _texts_of(files: Iterable[Path]) -> Iterator[str]:
    """Theirs, and those of the modules beside them that they import."""
    waiting, seen = list(files), set()
    while waiting:
        file = waiting.pop()
        if file in seen or not file.is_file():
            continue
        seen.add(file)
        text = file.read_text(errors="replace")
        yield text
        waiting += [file.with_name(f"{name}.py") for name in ["conftest", *_IMPORT.findall(text)]]


def names_simt(files: Iterable[Path]) -> bool:
    """Not if one of them asks whether there is a GPU, since simt would change the answer."""
    texts = list(_texts_of(files))
    return any(map(_SIMT.search, texts)) and not any("cuda.is_available" in one for one in texts)


def _may_lead_to(start: str, other: str) -> bool:
    return start.startswith(other) or other.startswith(start)


@dataclass(frozen=True)
class Selection:
    """Where a name fits nothing, all is selected, so that the error can suggest the nearest."""

    #: Each id that is asked for starts with one of these.
    starts: list[str] = field(default_factory=lambda: [""])
    #: Those of the case files that are named.
    properties: list[str] = field(default_factory=list)

    @staticmethod
    def of_patterns(patterns: list[str]) -> Selection:
        return Selection([re.split(r"[*?[\\]", one.strip())[0] for one in patterns] or [""])

    @staticmethod
    def of_cases(paths: list[str]) -> Selection:
        try:
            properties = [one for path in paths for _, one, _ in _core.cases_in(path)]
        except ValueError:
            # The engine says what is wrong with the file.
            return Selection()
        return Selection(properties or [""], properties)

    def wants(self, start: str) -> bool:
        return any(_may_lead_to(start, one) for one in self.starts)

    def _fits(self, starts: list[str]) -> bool:
        return all(any(_may_lead_to(one, other) for other in starts) for one in self.starts)

    def left_out(self, paths: list[str]) -> set[Path]:
        # Any file may hold an `sf.target` of another name.
        if not all(start.startswith("test_") for start in self.starts):
            return set()
        files = {file: f"{id_part(file.stem)}/" for file in test_files(paths) if file.is_file()}
        left_out = {file for file, start in files.items() if not self.wants(start)}
        # One that is not named as a test is there for what importing it does, and an `sf.target`
        # may be named like another file.
        left_out = {
            file
            for file in left_out
            if file.name.startswith("test_") and "target(" not in file.read_text(errors="replace")
        }
        return left_out if left_out != files.keys() else set()

    def tests(self, items: list[pytest.Item], declared: list[str]) -> list[pytest.Item]:
        """`declared` are the prefixes that no test has to run for."""
        wanted = [item for item in items if self.wants(prefix_of(item))]
        starts = [*map(prefix_of, wanted), *declared]
        # A folder of cases may well hold some of other files.
        is_enough = self._fits(starts) or (len(self.properties) > 1 and bool(wanted))
        return wanted if is_enough else items
