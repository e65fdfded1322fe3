"""The source text of the statements in a trace, by which a case file knows where it failed."""

from __future__ import annotations

import ast
import functools
import linecache
import warnings

from shapefuzz import _frames

# Only some versions of Python give these a frame.
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


@functools.lru_cache(maxsize=16)
def _parse(source: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def _text_of(node: ast.AST) -> str:
    """Without comments, layout, an assert's message or the body of a block."""
    if isinstance(node, ast.Assert):
        return f"assert {ast.unparse(node.test)}"
    return ast.unparse(node).partition("\n")[0]


def _statement_at(frame: _frames.Frame) -> str | None:
    """None if the source cannot be read."""
    linecache.checkcache(frame.file)
    try:
        tree = _parse("".join(linecache.getlines(frame.file)))
    except (SyntaxError, ValueError):
        return None
    # From the outermost inwards.
    around = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt | ast.Lambda)
        and node.lineno <= frame.line <= (node.end_lineno or 0)
    ]
    kind = ast.Lambda if frame.function == "<lambda>" else ast.stmt
    node = next((one for one in reversed(around) if isinstance(one, kind)), None)
    if node is None:
        return None
    text = _text_of(node)
    functions = [one for one in around if isinstance(one, ast.FunctionDef)]
    earlier = sum(
        isinstance(one, type(node)) and one.lineno < node.lineno and _text_of(one) == text
        for function in functions[-1:]
        for one in ast.walk(function)
    )
    return f"{text} #{earlier + 1}" if earlier else text


def statements_in(trace: str) -> list[str]:
    """As `Backend::statements_in` in fuzz/property/backend.h.

    A library's count too, since the user's own package is one wherever it is installed.
    """
    frames = [one for one in _frames.from_text(trace) if one.function not in _COMPREHENSIONS]
    own, in_libraries = _frames.split(frames)
    first = _statement_at(own[-1]) if own else ""
    if first is None:
        return []
    below = [_statement_at(frame) for frame in in_libraries if "/torch/" not in frame.file]
    return [first, *filter(None, below)]
