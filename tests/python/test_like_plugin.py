"""`pytest --shapefuzz-like MODULE`."""

import pytest
from forked import run_pytest

LIBRARY = """
import torch

def pairs(x, scale=1.0):
    return _first(x) + x[1::2] * scale

def _first(x):
    return x[::2]

def refuses(x):
    raise ValueError("no")

def fixed(x):
    assert x.shape == (3,), "three"
    return x

def scaled(x):
    return x * FACTOR

class Scale(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.rand(width))

    def forward(self, x, *, negate=False):
        return x * self.weight * (-1 if negate else 1)
"""
TESTS = """
import pytest, torch
from my_library import Scale, fixed, pairs, refuses, scaled

@pytest.mark.parametrize("size", [4, 8])
def test_pairs(size):
    assert len(pairs(torch.randn(size))) == size // 2

def test_others(monkeypatch):
    monkeypatch.setattr("my_library.FACTOR", 2, raising=False)
    scaled(torch.randn(3))
    Scale(5)(torch.randn(2, 5), negate=True)
    fixed(torch.randn(3))
    with pytest.raises(ValueError):
        refuses(torch.randn(3))
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_library.py").write_text(LIBRARY)
    (tmp_path / "test_my_library.py").write_text(TESTS)
    return lambda *words: run_pytest("--shapefuzz-cases=40", "--shapefuzz-no-explain", *words)


def test_each_function_that_the_tests_call_is_checked_once(project):
    ended = project("--shapefuzz-like", "my_library")
    assert ended.returncode == 1
    assert "1 failed, 4 passed, 2 skipped" in ended.stdout
    assert "the call works only inside its test: name 'FACTOR'" in ended.stdout
    assert "FAIL  my_library/pairs/holds" in ended.stdout
    assert '"x: f32[B,5]; *; negate: True; B in 1..70"' in ended.stdout
    assert "axis 0 of x stays at 3: three" in ended.stdout
    assert "refuses" not in ended.stdout


def test_a_module_that_no_test_calls_fails_the_run(project):
    ended = project("--shapefuzz-like", "my_libary")
    assert ended.returncode == 1
    assert "nothing was checked, since no test imported my_libary" in ended.stdout


def test_a_module_whose_calls_are_all_skipped_fails_the_run(project, tmp_path):
    (tmp_path / "fixed.py").write_text(
        "def trace(x):\n    assert x.shape == (3, 3)\n    return x.trace()\n"
    )
    (tmp_path / "test_my_library.py").write_text(
        "import fixed, torch\ndef test_it():\n    fixed.trace(torch.ones(3, 3))\n"
    )
    ended = project("--shapefuzz-like", "fixed")
    assert ended.returncode == 1
    assert "since no call could be varied in fixed" in ended.stdout


def test_a_path_is_refused(project):
    assert "takes a name as import does" in project("--shapefuzz-like", "my_library.py").stderr
