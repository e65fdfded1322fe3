"""Runs the manual's Python samples, compares the output that it shows, and follows its links.

A `python` block whose next block is `text` is an example, and that text is what it prints. A page's
examples run as one script, `example.py`. Any other `python` block is a sample, which may use the
names in CORRECT and FAULTY.
"""

import ast
import itertools
import re
import runpy
from pathlib import Path

import pytest
import torch
import torch._dynamo  # pytester forgets what a test imports, and this cannot be imported twice.
from test_contracts import iou, pad
from test_reported import level_by_level

import shapefuzz as sf

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
NEED_NO_EXAMPLE = {"architecture", "compatibility"}
TASK_PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if page.stem not in NEED_NO_EXAMPLE]


def python_blocks(page):
    """Each block's code, with the output that the page shows for it or None."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [
        (code, output if next_language == "text" and "def test_" not in code else None)
        for (language, code), (next_language, output) in itertools.pairwise([*blocks, ("", "")])
        # tests/simt/python runs those, with a torch that has CUDA.
        if language == "python" and 'device="simt"' not in code
    ]


def examples_of(page):
    return [(code, output) for code, output in python_blocks(page) if output is not None]


SAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (code, output) in enumerate(python_blocks(page))
    if output is None
]


def make_training():
    weight = torch.randn(3, requires_grad=True)
    sgd = torch.optim.SGD([weight], lr=0.1)

    def step():
        loss = weight.square().sum()
        loss.backward()
        sgd.step()
        sgd.zero_grad()
        return loss.item()

    return [weight], step


# What the samples leave to the reader.
CORRECT = {
    "total": lambda x: x.sum(1),
    "slow_total": lambda x: torch.stack([row.sum() for row in x]),
    "pad": pad,
    "iou": iou,
    "make": torch.optim.Adam,
    "make_other": torch.optim.Adam,
    "make_training": make_training,
    "dataset": [torch.ones(length) for length in range(1, 40)],
    "my_collate": pad,
    "my_forward_kinematics": lambda parents, offsets: offsets[parents],
}
FAULTY = {"cross": torch.cross, "solve": level_by_level}


def run(statement, names):
    exec(compile(ast.Module([statement], []), "sample", "exec"), names)


@pytest.mark.parametrize("code", SAMPLES)
def test_a_sample_does_what_the_page_says(code, pytester, request, monkeypatch):
    if "def test_" in code:
        fixture = "@pytest.fixture\ndef model():\n    return lambda x: x.sum(1)\n"
        pytester.makepyfile(f"import pytest\nimport shapefuzz as sf\n{fixture}\n{code}")
        result = pytester.runpytest()
        if "def errors" in code:
            result.stdout.fnmatch_lines(["*fails when B > 1*"])
        else:
            result.assert_outcomes(passed=1)
        return
    if "torchmetrics" in code:
        pytest.skip("test_plugin.py compares what it finds with the page")
    # Other tests search these contracts at length.
    monkeypatch.setattr(request.config.option, "shapefuzz_cases", 60)
    monkeypatch.setattr(request.config.option, "shapefuzz_no_explain", True)
    names = {"sf": sf, "torch": torch, **CORRECT, **FAULTY}
    for statement in ast.parse(code).body:
        if any(getattr(node, "id", None) in FAULTY for node in ast.walk(statement)):
            with pytest.raises(sf.Failure):
                run(statement, names)
        else:
            run(statement, names)


def stable_lines(output):
    """Without what any change to the search would alter: where shrinking began, and counts."""
    output = re.sub(r"\d+ of \d+ fresh cases", "fresh cases", output)
    return [line for line in output.splitlines() if line and not line.startswith("  shrunk ")]


@pytest.mark.parametrize("page", [*filter(examples_of, PAGES)], ids=lambda page: page.stem)
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    codes, outputs = zip(*examples_of(page), strict=True)
    script = tmp_path / "example.py"
    script.write_text("".join(codes))
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script))
    assert stable_lines(capsys.readouterr().out) == stable_lines("".join(outputs))


@pytest.mark.parametrize("page", TASK_PAGES, ids=lambda page: page.stem)
def test_a_page_opens_with_an_example_and_its_output(page):
    lines = page.read_text().splitlines()
    assert any(re.match(r"```(python|cpp|cmake|sh)$", line) for line in lines[:12]), "no example"
    before_tables = itertools.takewhile(lambda line: not line.startswith("|"), lines)
    assert "```text" in before_tables, "no output before the first table"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
