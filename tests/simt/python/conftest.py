import subprocess
import sys
import textwrap

import pytest
from forked import shapefuzz


def output_of(ended, status):
    output = ended.stdout + ended.stderr
    assert ended.returncode == status, output
    return output


@pytest.fixture
def simt(tmp_path, monkeypatch):
    """Runs a command under `simt --`, which in a new process would import torch only to wait."""
    monkeypatch.chdir(tmp_path)
    return lambda *command, status: output_of(shapefuzz("simt", "--", *command), status)


@pytest.fixture
def python(tmp_path, simt):
    """Runs a script, under `simt --` if asked, and gives all that it printed."""

    def run(code, *, under_simt=True, status=0, arguments=()):
        (tmp_path / "script.py").write_text("".join(map(textwrap.dedent, code)))
        command = [sys.executable, *(arguments or ["script.py"])]
        if under_simt:
            return simt(*command, status=status)
        ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        return output_of(ended, status)

    return run
