import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def python(tmp_path):
    """Runs a script, under `simt --` if asked, and gives all that it printed."""

    def run(code, *, under_simt=True, status=0, arguments=()):
        (tmp_path / "script.py").write_text("".join(map(textwrap.dedent, code)))
        command = [sys.executable, *(arguments or ["script.py"])]
        if under_simt:
            command = [sys.executable, "-m", "shapefuzz", "simt", "--", *command]
        ended = subprocess.run(
            command,
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert ended.returncode == status, ended.stdout
        return ended.stdout

    return run
