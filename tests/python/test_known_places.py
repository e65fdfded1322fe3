"""A known fault covers only the failure that was kept, wherever its lines move."""

import json
import runpy
import textwrap
from pathlib import Path

import pytest
import torch

import shapefuzz as sf


class Project:
    """A function in a file that gets edited, and a corpus."""

    def __init__(self, folder):
        self.folder = folder
        self.corpus = folder / "corpus"
        self.corpus.mkdir()

    def search(self, body, **options):
        file = self.folder / "mine.py"
        lines = textwrap.indent(textwrap.dedent(body), "    ")
        file.write_text(f"import os, torch\ndef function(x):\n{lines}\n")
        function = runpy.run_path(str(file))["function"]
        options = {"cases": 100, "explain_time": 0, "corpus": self.corpus, **options}
        return sf.find(function, "x: f32[L]", **options)

    def keep(self, body, *, when="L > 6", with_statement=True):
        (finding,) = self.search(body, out=self.folder / "out").findings
        case = json.loads(Path(finding.file).read_text()) | {"expect": "fail", "when": when}
        if not with_statement:
            del case["statement"]
        (self.corpus / "kept.json").write_text(json.dumps(case))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def lengths_of(findings):
    return [finding.dims["L"] for finding in findings]


FAULTS = {
    "AssertionError": "assert len(x) < {}",
    "RuntimeError": "len(x) < {} or x + torch.ones(2)",
    "SIGABRT": "len(x) < {} or os.abort()",
}


@pytest.mark.parametrize(("when", "with_statement"), [("L > 6", False), ("", True)])
@pytest.mark.parametrize("cause", FAULTS)
def test_the_same_error_on_another_line_is_new(project, cause, when, with_statement):
    known, other = FAULTS[cause].format(7), FAULTS[cause].format(20)
    project.keep(known, when=when, with_statement=with_statement)
    assert project.search(f"# It has moved.\n\n{known}  # Known.").status == "known"
    result = project.search(f"{other}\n{known}")
    assert [finding.cause for finding in result.findings] == [cause]
    assert (lengths_of(result.findings), lengths_of(result.known)) == ([20], [7])


def test_so_is_another_operator_of_the_same_line(project):
    line = "(len(x) < limit or x * torch.ones(2), len(x) < 7 or x + torch.ones(2))"
    project.keep(f"limit = 10**9\n{line}")
    assert lengths_of(project.search(f"limit = 20\n{line}").findings) == [20]


def test_one_operator_is_one_place_whatever_its_message(project):
    body = "len(x) < 7 or {}[chr(97 + len(x) % 26)]"
    project.keep("len(x) != 7 or {}['h']", with_statement=False)
    assert project.search(body).status == "known"


@pytest.mark.parametrize("cause", FAULTS)
def test_a_new_failure_is_new_even_in_the_kept_case(project, cause):
    known, other = FAULTS[cause].format(7), FAULTS[cause].format("3 + 4")
    project.keep(known)
    with pytest.warns(UserWarning, match="now fails in another place than `.*len.x. < 7"):
        result = project.search(f"{other}\n{known}")
    assert (lengths_of(result.findings), result.known) == ([7], [])


def test_two_asserts_of_the_same_text_are_two_places(project):
    body = "fits = len(x) < {}\nassert fits\nfits = len(x) < 7\nassert fits"
    project.keep(body.format(10**9))
    with pytest.warns(UserWarning, match="another place than `assert fits #2`"):
        assert project.search(body.format(7)).status == "fail"


def test_a_statement_may_be_formatted_and_get_a_message(project):
    project.keep("assert len(x)<7")
    assert project.search("assert (\n    len(x) < 7\n), 'too long'").status == "known"


def test_a_fixed_fault_covers_no_other_assert(project):
    project.keep("assert len(x) < 7", with_statement=False)
    with pytest.warns(UserWarning, match="this known fault is fixed"):
        assert lengths_of(project.search("assert len(x) < 20").findings) == [20]


def test_one_exception_under_a_contract_is_one_finding_and_one_known_fault(project):
    contract = sf.collate(torch.stack, dtypes="f32")
    options = {"cases": 100, "explain_time": 0, "corpus": project.corpus}

    def ragged(findings):
        return [finding for finding in findings if "stack expects" in finding.message]

    (finding,) = ragged(sf.find(contract, out=project.folder / "out", **options).findings)
    case = json.loads(Path(finding.file).read_text()) | {"expect": "fail", "when": "N > 1"}
    (project.corpus / "kept.json").write_text(json.dumps(case))
    result = sf.find(contract, **options)
    assert not ragged(result.findings)
    assert len({finding.property for finding in ragged(result.known)}) > 1
