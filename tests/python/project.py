"""Writes the files of a user's project, for tests that use the fixture `in_a_project`."""

import textwrap
from pathlib import Path


def write(path, code):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    head = "import os, pytest, torch, unittest\nimport shapefuzz as sf\n"
    Path(path).write_text(head + textwrap.dedent(code))
    return path
