import subprocess
import sys


def test_an_old_pytest_is_told_what_the_plugin_needs(tmp_path):
    as_pytest_6 = """if True:
        import pytest
        pytest.__version__ = "6.2.5"
        del pytest.StashKey
        raise SystemExit(pytest.main([]))
    """
    ended = subprocess.run(
        [sys.executable, "-c", as_pytest_6], cwd=tmp_path, capture_output=True, text=True
    )
    assert "shapefuzz needs pytest 7 or later, and this is 6.2.5" in ended.stderr
    assert "-p no:shapefuzz" in ended.stderr
    assert "Traceback" not in ended.stderr
