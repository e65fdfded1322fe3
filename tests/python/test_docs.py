"""Runs the manual's Python samples, and follows its links."""

import ast
import re
from pathlib import Path

import pytest
import torch
import torch._dynamo  # pytester forgets what a test imports, and this cannot be imported twice.
from test_contracts import iou, pad
from test_reported import level_by_level

import shapefuzz as sf

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
SAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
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
        result = pytester.runpytest("--shapefuzz-explain-time=1m")
        if "def errors" in code:
            result.stdout.fnmatch_lines(["*fails when B > 1*"])
        else:
            result.assert_outcomes(passed=1)
        return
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
