"""Functions and classes that cannot be imported, written from their source."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import symtable
import sys
import textwrap
import unittest
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from shapefuzz import _frames
from shapefuzz._issue.names import UnwritableError, is_importable, is_ours

if TYPE_CHECKING:
    from shapefuzz._issue.values import Values

_Function = ast.FunctionDef | ast.Lambda


def _spans(node: ast.expr, code: CodeType) -> bool:
    """Whether the code was compiled from there. Before Python 3.11 it does not say."""
    positions = code.co_positions() if sys.version_info >= (3, 11) else []
    return all(
        (node.lineno, node.col_offset) <= (line, column)
        and (end_line, end_column) <= (node.end_lineno or 0, node.end_col_offset or 0)
        for line, end_line, column, end_column in positions
        if line and end_line and column is not None and end_column
    )


def _node_of(function: FunctionType) -> _Function:
    code = function.__code__
    tree = ast.parse("".join(linecache.getlines(code.co_filename, function.__globals__)))
    found: list[_Function] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            lines = [node.lineno, *(one.lineno for one in node.decorator_list)]
            found += [node] * (code.co_firstlineno in lines)
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>":
            found += [node] * (node.lineno == code.co_firstlineno and _spans(node.body, code))
    if not found or (len(found) > 1 and sys.version_info < (3, 11)):
        raise UnwritableError(f"the source of {function.__qualname__} cannot be found")
    # Of lambdas within each other, the innermost.
    return found[-1]


def _closure_of(function: FunctionType) -> dict[str, object]:
    cells = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):
            cells[name] = cell.cell_contents
    return cells


def _free_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _free_names(child)


class _Linker(ast.NodeTransformer):
    """Makes the names that a definition takes from outside into those of the program."""

    def __init__(self, values: Values, outside: Mapping[str, object]) -> None:
        self._values, self._outside = values, outside

    def visit_Name(self, node: ast.Name) -> ast.Name:
        if node.id in self._outside:
            node.id = self._values.name(self._outside[node.id], node.id)
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        # An inner function's parameter, whose uses `visit_Name` cannot tell from the outer name's.
        if node.arg in self._outside:
            node.arg = self._values.name(self._outside[node.arg], node.arg)
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        first, *path = ast.unparse(node).split(".")
        module = self._outside.get(first)
        if not isinstance(module, ModuleType) or not all(map(str.isidentifier, path)):
            return self.generic_visit(node)
        if not is_importable(module.__name__) and len(path) == 1:
            return ast.Name(self._values.name(getattr(module, node.attr), node.attr))
        full = ".".join([module.__name__, *path])
        # `import a` need not bring `a.b` with it.
        if first == module.__name__ != "torch" and is_importable(full):
            self._values.define(self._values.name(module, first), f"import {full}")
        return self.generic_visit(node)

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        if not all(name in self._outside for name in node.names):
            return node
        return ast.Global([self._values.name(self._outside[name], name) for name in node.names])


def _write(
    values: Values, name: str, node: ast.FunctionDef | ast.ClassDef, scope: Mapping[str, object]
) -> None:
    for inner in ast.walk(node):
        modules = [inner.module or ""] if isinstance(inner, ast.ImportFrom) else []
        modules += [one.name for one in inner.names] if isinstance(inner, ast.Import) else []
        if any(map(is_ours, modules)):
            raise UnwritableError(f"{node.name} imports shapefuzz")
    text = ast.unparse(node)
    # Without the function around it, `nonlocal` would not compile.
    table = symtable.symtable(text.replace("nonlocal ", "global "), "", "exec")
    outside = {one: scope[one] for one in _free_names(table) if one in scope}
    node.name = name
    values.define(name, ast.unparse(_Linker(values, outside).visit(node)))


def _is_of_tests(decorator: ast.expr, scope: Mapping[str, object]) -> bool:
    root = scope.get(ast.unparse(decorator).partition("(")[0].partition(".")[0])
    module = root.__name__ if isinstance(root, ModuleType) else getattr(root, "__module__", "")
    return is_ours(module) or module.lstrip("_").startswith("pytest")


def _define_function(values: Values, name: str, function: FunctionType, is_wrapped: bool) -> None:
    """With `is_wrapped`, what its decorators made of it."""
    found, scope = _node_of(function), {**function.__globals__, **_closure_of(function)}
    node: Any = found
    if isinstance(found, ast.Lambda):
        node = ast.parse("def _(): return").body[0]
        node.args, node.body[0].value = found.args, found.body
    node.decorator_list = [
        one for one in node.decorator_list if is_wrapped and not _is_of_tests(one, scope)
    ]
    if not is_wrapped:
        # They may name what only a type checker imports. Triton reads them, but has a decorator.
        node.returns = None
        for argument in ast.walk(node.args):
            vars(argument).update(annotation=None)

    # The names that they were computed from may be gone, or have moved on.
    def as_outside(value: object, hint: str) -> ast.expr:
        if isinstance(value, int | float | str | None):
            return ast.parse(values.code(value), mode="eval").body
        scope[key := values.name(value, hint)] = value
        return ast.Name(key)

    node.args.defaults = [as_outside(one, "default") for one in function.__defaults__ or ()]
    given = function.__kwdefaults__ or {}
    node.args.kw_defaults = [
        as_outside(given[one.arg], one.arg) if one.arg in given else None
        for one in node.args.kwonlyargs
    ]
    _write(values, name, node, scope)


def _holds_tests(kind: type) -> bool:
    """pytest collects no plain class that has an `__init__`."""
    if issubclass(kind, unittest.TestCase):
        return True
    has_given = any(hasattr(one, "_shapefuzz_declared") for one in vars(kind).values())
    is_plain = not any("__init__" in vars(one) for one in kind.__mro__[:-1])
    return is_plain and (has_given or kind.__name__.startswith("Test"))


def _leave_out_tests(node: ast.ClassDef, scope: Mapping[str, object]) -> None:
    """A test that is a method needs its class for the helpers and constants alone."""

    def is_test(member: ast.stmt) -> bool:
        return isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef) and (
            member.name.startswith("test")
            or any(_is_of_tests(one, scope) for one in member.decorator_list)
        )

    node.decorator_list = [one for one in node.decorator_list if not _is_of_tests(one, scope)]
    node.body = [one for one in node.body if not is_test(one)] or [ast.Pass()]


def _define_class(values: Values, name: str, kind: type) -> None:
    try:
        node: Any = ast.parse(textwrap.dedent(inspect.getsource(kind))).body[0]
    except (OSError, TypeError, SyntaxError):
        raise UnwritableError(f"the source of {kind.__qualname__} cannot be found") from None
    scope = dict(vars(sys.modules[kind.__module__]))
    for member in vars(kind).values():
        if isinstance(method := getattr(member, "__func__", member), FunctionType):
            scope.update(_closure_of(method))
    scope.pop("__class__", None)
    scope[node.name] = kind
    if _holds_tests(kind):
        _leave_out_tests(node, scope)
    for base, made in zip(node.bases, kind.__bases__, strict=False):
        if isinstance(base, ast.Name):
            scope.setdefault(base.id, made)
    _write(values, name, node, scope)


def _decorated_in(value: object) -> FunctionType | None:
    """The user's function from which its decorators made the value."""
    for _ in range(8):
        held = getattr(value, "__dict__", {})
        value = held.get("fn") or held.get("__wrapped__")
        if isinstance(value, FunctionType) and _frames.is_users(value.__code__.co_filename):
            return value if getattr(_node_of(value), "decorator_list", None) else None
    return None


def define(values: Values, name: str, value: object) -> bool:
    """False unless it is a function or a class."""
    is_own = isinstance(value, FunctionType) and _frames.is_users(value.__code__.co_filename)
    if isinstance(value, type):
        _define_class(values, name, value)
    elif not is_own and (decorated := _decorated_in(value)):
        _define_function(values, name, decorated, is_wrapped=True)
    elif isinstance(value, FunctionType):
        _define_function(values, name, value, is_wrapped=False)
    else:
        return False
    return True
