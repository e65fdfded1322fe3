"""What the test that is running adds to a search: its name, its folders and pytest's options."""

from __future__ import annotations

import hashlib
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from shapefuzz import _core
from shapefuzz._options import CORPUS, OUT, Checked, Options, checked

if TYPE_CHECKING:
    import pytest

    from shapefuzz._contract import Contract

_LONGEST_PART = 80

#: The command line, as it runs a test, takes each search in place of `check`, or gives False.
on_search: Callable[[str, Contract, Checked], bool] | None = None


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


def folders_named(name: str, root: Path, test_file: Path | None) -> list[Path]:
    """Those in `root` and above a test's file, since pytest's root depends on where it starts."""
    places = [root]
    for place in test_file.parents if test_file else ():
        if place in (Path.home(), Path(tempfile.gettempdir())):
            break
        places.append(place)
        if (place / ".git").exists():
            break
    found = [place / name for place in dict.fromkeys(places) if (place / name).is_dir()]
    return [Path(name) if folder.parent == Path.cwd() else folder for folder in found]


def _options_of_pytest(config: pytest.Config) -> Checked:
    names = ("time", "seed", "cases", "timeout", "explain_time", "device")
    given: dict[str, Any] = {name: config.getoption(f"shapefuzz_{name}") for name in names}
    given.update({name: given_folder(config, name) for name in ("corpus", "out")})
    if config.getoption("shapefuzz_no_explain"):
        given["explain_time"] = 0
    if config.getoption("shapefuzz_in_process"):
        given["isolate"] = False
    return checked(cast("Options", {name: one for name, one in given.items() if one is not None}))


def overridden(options: Checked, names: set[str]) -> Checked:
    """Without those that a command line gives. Its time also lifts the test's limit on cases."""
    dropped = names | ({"cases"} if "time" in names else set())
    return {name: value for name, value in options.items() if name not in dropped}


def with_context(options: Checked) -> Checked:
    """With the usual folders where none is given, and pytest's options above all."""
    item = _running_test()
    root, file = (item.config.rootpath, item.path) if item else (Path.cwd(), None)
    out = [*folders_named(OUT, root, file), Path(OUT) if root == Path.cwd() else root / OUT][0]
    usual = {"out": str(out), "corpus": list(map(str, folders_named(CORPUS, root, file)))}
    above = _options_of_pytest(item.config) if item else {}
    return {**usual, **overridden(options, set(above)), **above}
