"""The folders that a file gives as `corpus=`, read from its text, for tests that did not run."""

from __future__ import annotations

import ast
import collections
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

#: The calls that take a search's options, or hold them for one.
_TAKE_OPTIONS = ("check", "given", "dict", "Options", "partial")


class OwnCorpus(NamedTuple):
    line: int
    #: None if only running the code would tell.
    folder: Path | None
    #: The first line of the function that it decorates, if it does.
    decorated: int | None


def _constants(tree: ast.Module) -> dict[str, ast.expr]:
    """The names that are assigned once in the whole file."""
    bound: collections.Counter[str] = collections.Counter()
    values = {}
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                bound[name] += 1
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                values[name] = value
    return {name: value for name, value in values.items() if value and bound[name] == 1}


def _path_of(node: ast.expr, constants: Mapping[str, ast.expr]) -> Path | None:
    match node:
        case ast.Constant(str(text)):
            return Path(text)
        case ast.Name(name) if name in constants:
            others = {key: one for key, one in constants.items() if key != name}
            return _path_of(constants[name], others)
        case ast.BinOp(left, ast.Div(), right):
            start, end = _path_of(left, constants), _path_of(right, constants)
            return start and end and start / end
        case ast.Attribute(value, "parent"):
            return (path := _path_of(value, constants)) and path.parent
        case ast.Call(ast.Attribute(value, "resolve"), [], []):
            return (path := _path_of(value, constants)) and path.resolve()
        case ast.Call(ast.Name("Path" | "str") | ast.Attribute(_, "Path"), [value], []):
            return _path_of(value, constants)
    return None


def _values_given(tree: ast.Module) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in _TAKE_OPTIONS:
                yield from (one.value for one in node.keywords if one.arg == "corpus")
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant) and key.value == "corpus":
                        yield value


def own_corpora(file: Path) -> Iterator[OwnCorpus]:
    try:
        text = file.read_bytes()
        tree = ast.parse(text if b"corpus" in text else b"")
    except (OSError, SyntaxError, ValueError):
        # A file that pytest leaves out may be for another Python.
        return
    constants = {**_constants(tree), "__file__": ast.Constant(str(file))}
    decorated = {
        inner: node.decorator_list[0].lineno
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
        for decorator in node.decorator_list
        for inner in ast.walk(decorator)
    }
    for value in _values_given(tree):
        if not isinstance(value, ast.Constant) or value.value:
            yield OwnCorpus(value.lineno, _path_of(value, constants), decorated.get(value))
