"""What the test that is running adds to a search: its name, its folders and pytest's options."""

from __future__ import annotations

import hashlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from shapefuzz import _core
from shapefuzz._options import CORPUS, OUT, Options

if TYPE_CHECKING:
    import pytest

_LONGEST_PART = 80


def id_part(name: str) -> str:
    """Different names stay different."""
    part = _core.as_id_part(name.encode(errors="replace").decode())
    if part == name and len(part) <= _LONGEST_PART:
        return part
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return f"{part[:_LONGEST_PART].strip('_')}-{digest}"


def _running_test() -> pytest.Item | None:
    # Importing the plugin would need pytest.
    plugin = sys.modules.get("pytest_shapefuzz")
    return plugin.current_item if plugin else None


def prefix_of(item: pytest.Item) -> str:
    return f"{id_part(item.path.stem)}/{id_part('-'.join(item.nodeid.split('::')[1:]))}"


def note_known(fingerprints: list[str]) -> None:
    """For pytest's summary. A test's properties reach it from xdist's workers too."""
    if item := _running_test():
        item.user_properties.extend(("shapefuzz_known", one) for one in fingerprints)


def next_prefix() -> str | None:
    """`module/test` if a test is running, numbered from its second search on."""
    item = _running_test()
    if item is None:
        return None
    plugin: Any = sys.modules["pytest_shapefuzz"]
    plugin.searches += 1
    number = f"-{plugin.searches}" if plugin.searches > 1 else ""
    return prefix_of(item) + number


def given_folder(config: pytest.Config, name: str) -> Path | None:
    """That of `--shapefuzz-corpus` or `--shapefuzz-out`, which a test's `chdir` must not move."""
    value: str | None = config.getoption(f"shapefuzz_{name}")
    return None if value is None else config.invocation_params.dir / value


def with_context(options: Options) -> Options:
    """With the usual folders where none is given, and the command line's options above all."""
    item = _running_test()
    root = item.config.rootpath if item else Path.cwd()
    shown = Path() if root == Path.cwd() else root
    merged: dict[str, Any] = {"out": shown / OUT}
    if (root / CORPUS).is_dir():
        merged["corpus"] = shown / CORPUS
    merged.update(options)
    if item is None:
        return cast("Options", merged)
    for name in ("time", "seed", "cases", "timeout", "explain_time", "device"):
        value = item.config.getoption(f"shapefuzz_{name}")
        if value is None:
            continue
        if name == "time":
            merged["cases"] = None
        merged[name] = value
    for name in ("corpus", "out"):
        if folder := given_folder(item.config, name):
            merged[name] = folder
    if item.config.getoption("shapefuzz_no_explain"):
        merged["explain_time"] = 0
    if item.config.getoption("shapefuzz_in_process"):
        merged["isolate"] = False
    return cast("Options", merged)
