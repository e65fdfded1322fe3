import pytest
import torch  # noqa: F401  pytester forgets what a test imports, and torch cannot be imported twice.


@pytest.fixture(autouse=True)
def _findings_stay_out_of_the_checkout(request, tmp_path, monkeypatch):
    monkeypatch.setattr(request.config.option, "shapefuzz_out", str(tmp_path / "out"))
