"""Puts a program together from those of a case's calls that show its failure."""

from __future__ import annotations

import ast
import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from shapefuzz._issue.choice import Choice, Failure, Section, chosen
from shapefuzz._issue.names import UnwritableError, is_library
from shapefuzz._issue.script import PRECISION
from shapefuzz._issue.tensors import STAND_IN
from shapefuzz._issue.values import listed

_LONGEST_LOOP = 6


@dataclass
class _Call:
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    #: Its statement, and its target and mode if it has them.
    parts: dict[str, str] = field(default_factory=dict)

    def add(self, line: str) -> None:
        (self.after if "statement" in self.parts else self.before).append(line)

    def code(self) -> str:
        target, statement = self.parts.get("target"), self.parts.get("statement", "")
        statement = f"{target} = {statement}" if target else statement
        if mode := self.parts.get("mode"):
            statement = f"with {mode}:\n{textwrap.indent(statement, '    ')}"
        return "\n".join([*self.before, statement, *self.after])


def _section_of(events: list[tuple[str, str]]) -> Section:
    section = Section()
    calls: list[_Call] = []
    roots: list[list[str]] = []

    def end_roots() -> None:
        if roots:
            lists = [listed("[", column, "]") for column in zip(*roots, strict=True)]
            calls[-1].add(listed("torch.autograd.backward(", lists, ")"))
            roots.clear()

    for event, text in events:
        if event == "root":
            roots.append(json.loads(text))
            section.has_backward, section.has_returned = True, False
            continue
        end_roots()
        if event == "call":
            calls.append(_Call())
            section.has_returned = False
        elif event == "line":
            calls[-1].add(text)
        elif event == "seed":
            calls[-1].before.append(text)
        elif event in ("statement", "target", "mode"):
            calls[-1].parts[event] = text
        elif event == "returned":
            section.has_returned = True
        elif event in ("printed", "form"):
            getattr(section, event).append(text)
        elif event != "unprinted" and not getattr(section, event):
            setattr(section, event, text)
    end_roots()
    section.calls = [call.code() for call in calls]
    return section


def _with_loops(calls: list[str]) -> Iterator[str]:
    start = 0
    while start < len(calls):
        for length in range(1, _LONGEST_LOOP + 1):
            body, count = calls[start : start + length], 1
            while calls[start + count * length : start + (count + 1) * length] == body:
                count += 1
            if count > 2:
                yield f"for _ in range({count}):\n" + textwrap.indent("\n".join(body), "    ")
                break
        else:
            length = count = 1
            yield calls[start]
        start += count * length


def comment(text: str) -> str:
    """Whatever the text holds, it stays one."""
    plain = "".join(one if one.isprintable() or one == "\n" else " " for one in text)
    lines = [part for line in plain.split("\n") for part in textwrap.wrap(line, 96)]
    return "\n".join(f"# {line}" for line in lines[:8])


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _needed(definitions: list[tuple[str, str]], body: str) -> list[str]:
    names, count = _names_in(body) | {"torch"}, 0
    while count != (count := len(names)):
        names.update(*(_names_in(code) for name, code in definitions if name in names))
    return list(dict.fromkeys(code for name, code in definitions if name in names))


def _only_library_function(tree: ast.Module) -> str:
    nodes = list(ast.walk(tree))
    modules: dict[str, str] = {}
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            modules.update({one.asname or one.name: one.name for one in node.names})
        elif isinstance(node, ast.ImportFrom):
            found.update(f"{node.module}.{one.name}" for one in node.names)
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        first, *rest = ast.unparse(call.func).split(".")
        if first in modules and all(map(str.isidentifier, rest)):
            found.add(".".join([modules[first], *rest]))
    found = {one for one in found if is_library(one) and "pytest" not in one}
    return found.pop() if len(found) == 1 else ""


def _aside_on(subject: str, code: list[str]) -> str:
    """Where both a library's code and the user's run, either may be at fault."""
    tree = ast.parse("\n".join(code))
    if "." not in subject:
        called = _only_library_function(tree)
        return f", which calls `{called}`" * bool(called)
    own = [
        node.name
        for node in tree.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name != STAND_IN
    ]
    return f", with the program's own `{own[-1]}`" if own else ""


@dataclass(frozen=True)
class Program:
    subject: str
    #: Markdown that follows it in the title.
    aside: str
    code: str
    #: A last line that judges the results, if there is one.
    assertion: str
    #: What it prints, if its calls give what they gave in the search.
    printed: list[str]
    #: The class of what the function under test raised in the search, if it did.
    raised: str


def _body_of(choice: Choice, failure: Failure) -> Iterator[str]:
    for section in choice.sections:
        if section.problem:
            yield comment(f"A call is left out here: {section.problem}.")
        else:
            yield "\n".join(_with_loops(section.calls))
    if choice.left_out:
        yield comment(f"The check made {choice.left_out} more, which are left out.")
    if failure.kind == "mismatch":
        yield comment(f"{failure.cause}: {failure.message}")


def program_of(log: str, failure: Failure) -> Program:
    """From a `Recorder`'s log. Raises UnwritableError."""
    definitions: list[tuple[str, str]] = []
    events: dict[int, list[tuple[str, str]]] = {}
    # After a crash the last line may be cut short.
    for owner, event, text in map(json.loads, log.split("\n")[:-1]):
        if event == "define":
            definitions.append((owner, text))
        else:
            events.setdefault(owner, []).append((event, text))
    choice = chosen(list(map(_section_of, events.values())), failure)
    tested = next((one for one in choice.sections if one.role == "got"), None) or choice.sections[0]
    if tested.problem:
        raise UnwritableError(tested.problem)
    whole = [one for one in choice.sections if not one.problem]
    printed = [line for section in whole for line in section.printed]
    body = "\n\n".join(_body_of(choice, failure))
    needed = _needed(definitions, body)
    imports = sorted(
        (one for one in needed if one.startswith(("import ", "from "))),
        key=lambda one: (one.startswith("from"), one),
    )
    setup = [f"torch.set_printoptions(precision={PRECISION})"] * bool(printed)
    parts = ["\n".join(imports), *(one for one in needed if one not in imports), *setup, body]
    assertion = choice.assertion if len(whole) == len(choice.sections) else ""
    subject, own = tested.subject, "\n".join(tested.calls)
    aside = _aside_on(subject, [*_needed(definitions, own), own])
    return Program(subject, aside, "\n\n".join(parts) + "\n", assertion, printed, tested.raised)
