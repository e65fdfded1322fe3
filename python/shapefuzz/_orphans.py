"""Finds kept cases that no test runs, as after a test is renamed."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from shapefuzz import _core
from shapefuzz._options import CORPUS
from shapefuzz._test_context import given_folder, id_part, prefix_of

if TYPE_CHECKING:
    import pytest


def _is_of(prefix: str, tests: set[str]) -> bool:
    test, _, search = prefix.rpartition("-")
    return prefix in tests or (search.isdigit() and test in tests)


def orphans(config: pytest.Config, items: list[pytest.Item], files: set[Path]) -> Iterator[str]:
    """A warning for each. `files` are the Python files that pytest came across."""
    corpus = given_folder(config, "corpus") or config.rootpath / CORPUS
    if not corpus.is_dir() or config.getoption("lf", False) or "::" in "".join(config.args):
        return
    try:
        cases = _core.properties_in(str(corpus))
    except ValueError:
        return  # Each search says what is wrong with the file.
    tests = {prefix_of(item) for item in items}
    collected = {test.partition("/")[0] for test in tests}
    seen = {id_part(file.stem) for file in files}
    sees_all = config.args_source.name != "ARGS" and not any(
        config.getoption(name) for name in ("ignore", "ignore_glob")
    )
    for file, property_id in cases:
        module, prefix = property_id.partition("/")[0], property_id.rpartition("/")[0]
        is_gone = sees_all and module.startswith("test_") and module not in seen
        if is_gone or (module in collected and not _is_of(prefix, tests)):
            yield (
                f"{file} is never run: there is no test {prefix}. "
                'If that was renamed, change the file\'s "property" and delete its "fingerprint"'
            )
