import pytest


@pytest.fixture
def torchscript(monkeypatch):
    """MONAI and PyG call these as they are imported, and torch 2.16 no longer has them."""
    for name in ("interface", "script"):
        monkeypatch.setattr(f"torch.jit.{name}", lambda kind: kind, raising=False)
