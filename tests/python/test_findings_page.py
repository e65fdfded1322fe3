"""docs/findings.md, the corpus of examples/libraries and its confirming scripts must agree."""

import ast
import collections
import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KINDS = {"silent", "raises", "memory", "race", "hang", "precondition"}


def rows_in(page):
    """Those of the tables whose first column is Case, each as a dict by column."""
    columns = []
    for line in page.splitlines():
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        if not line.startswith("|") or cells[0] == "Case":
            columns = cells if line.startswith("|") else []
        elif columns and not re.fullmatch(r"[-|: ]+", line):
            yield dict(zip(columns, cells, strict=False)), len(cells) == len(columns)


def names_in(script):
    """Of its functions, and of the modules that it imports."""
    for node in ast.walk(ast.parse(script.read_text())) if script.exists() else []:
        if isinstance(node, ast.FunctionDef | ast.alias):
            yield node.name.partition(".")[0]
        elif isinstance(node, ast.ImportFrom):
            yield (node.module or "").partition(".")[0]


def disagreements(page, suites):
    rows = collections.Counter()
    for row, is_whole in rows_in(page):
        name = row["Case"].strip("`")
        rows[name] += 1
        if not is_whole or row["Kind"].strip("`") not in KINDS:
            yield f"the row {name} lacks a cell or a kind"
    files = sorted(suites.glob("shapefuzz-corpus/*/*.json"))
    cases = collections.Counter(file.stem for file in files)
    yield from (f"the row {name} has no case" for name in rows if name not in cases)
    for file in files:
        case, name = json.loads(file.read_text()), file.stem.partition("--")[0]
        confirming = set(names_in(suites / "confirm" / f"{file.parent.name}.py"))
        if case.get("expect") != "fail":
            yield f"{file.name} is no known fault"
        # Two libraries may each have a finding of one name.
        if not rows[name] == cases[name] > 0:
            yield f"{name} has {rows[name]} rows and {cases[name]} cases"
        if "simt" in case.get("requires", []) or name != file.stem:
            continue
        if f"test_{name.replace('-', '_')}" not in confirming:
            yield f"{name} has no test in confirm/{file.parent.name}.py"
    for script in suites.glob("confirm/*.py"):
        if "shapefuzz" in names_in(script):
            yield f"{script.name} imports shapefuzz"


def test_the_page_the_corpus_and_the_scripts_agree():
    page = (ROOT / "docs/findings.md").read_text()
    assert list(disagreements(page, ROOT / "examples/libraries")) == []


def test_the_stated_counts_are_those_of_the_rows():
    page = (ROOT / "docs/findings.md").read_text()
    bugs = [row for row, _ in rows_in(page) if row["Kind"] != "precondition"]
    unreported = [row for row in bugs if row["Upstream"].startswith("none found")]
    silent = [row for row in unreported if row["Kind"] == "silent"]
    assert f"| All | **{len(bugs)}** | **{len(unreported)}** | **{len(silent)}** |" in page
    readme = (ROOT / "README.md").read_text()
    assert f"[{len(bugs)} bugs]" in readme
    assert f"For {len(unreported)} of them" in readme


ROW = "| low-sum | `a \\| b` | silent |\n"
FILES = {
    "page": "| Where |\n|---|\n| other |\n\n| Case | Where | Kind |\n|---|---|---|\n" + ROW,
    "shapefuzz-corpus/lib/low-sum.json": '{"expect": "fail"}',
    "shapefuzz-corpus/lib/low-sum--again.json": '{"expect": "fail"}',
    "confirm/lib.py": "def test_low_sum(): pass",
}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({}, None),
        ({"page": ""}, "low-sum has 0 rows and 1 cases"),
        ({"page": FILES["page"] + ROW}, "low-sum has 2 rows and 1 cases"),
        ({"page": FILES["page"] + "| gone | f | race |"}, "the row gone has no case"),
        ({"page": FILES["page"].replace("\\", "")}, "the row low-sum lacks a cell or a kind"),
        ({"confirm/lib.py": ""}, "low-sum has no test in confirm/lib.py"),
        ({"confirm/other.py": "import shapefuzz as sf"}, "other.py imports shapefuzz"),
    ],
)
def test_a_disagreement_is_seen(tmp_path, change, said):
    for name, text in {**FILES, **change}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    found = set(disagreements((tmp_path / "page").read_text(), tmp_path))
    assert found == {said} - {None}
