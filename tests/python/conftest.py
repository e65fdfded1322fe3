import pytest
import torch  # noqa: F401  pytester forgets what a test imports, and torch cannot be imported twice.


@pytest.fixture(autouse=True)
def _findings_stay_out_of_the_checkout(request, tmp_path, monkeypatch):
    monkeypatch.setattr(request.config.option, "shapefuzz_out", str(tmp_path / "out"))


@pytest.fixture
def pytester(pytester, monkeypatch):
    """It drops the PYTEST_ADDOPTS with which CTest keeps Hypothesis's slow plugin out."""
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest")
    return pytester


@pytest.fixture
def few_cases(request, monkeypatch):
    """For `sf.check`, in tests of what a contract means and not of how far it searches."""
    monkeypatch.setattr(request.config.option, "shapefuzz_cases", 150)


@pytest.fixture
def in_a_project(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
