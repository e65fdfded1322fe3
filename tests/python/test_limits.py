"""Time, processes and disks: what a function or the machine does must not cost a verdict."""

import contextlib
import functools
import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

import shapefuzz as sf


@functools.cache
def import_slowly():
    time.sleep(1.5)


def test_a_lazy_import_is_no_hang():
    result = sf.find(lambda x: len(x) < 4 or import_slowly(), "x: f32[L]", timeout=0.5, cases=200)
    assert (result.findings, result.cases) == ([], 200)


def test_nor_is_one_in_a_generator():
    def draw(source):
        import_slowly()
        return source.dim("L", 1, 9)

    assert sf.find(lambda _: True, draw, timeout=0.5, cases=20).cases == 20


def test_shrinking_follows_the_time_and_says_that_it_goes_on(capfd):
    def slow(x):
        time.sleep(0.25)
        assert (x > 1).sum() < 9

    def draw(source):
        return source.tensor(
            "x", torch.float32, (source.dim("B", 5, 99), source.dim("L", 5, 99)), 1, 9
        )

    (finding,) = sf.find(slow, draw, time=4, fail_fast=True).findings
    # Shrinking has 5 s.
    assert finding.calls_to_shrink <= 21
    assert "time ran out" in finding.report
    assert re.search(r"shrinking a failure, .* so far, now x\[\d+,\d+\]", capfd.readouterr().err)


def is_running(process):
    with contextlib.suppress(OSError):
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    return False


def test_a_process_that_a_function_starts_ends_with_its_worker(tmp_path):
    def starts(x):
        for alone in (False, True):
            child = subprocess.Popen(["sleep", "200"], start_new_session=alone)
            (tmp_path / f"child-{child.pid}").touch()
        child.wait()

    (finding,) = sf.find(starts, "x: f32[1] contiguous", timeout=1, cases=1).findings
    children = [file.name.partition("-")[2] for file in tmp_path.glob("child-*")]
    assert (finding.kind, len(children) >= 2) == ("timeout", True)
    for _ in range(200):
        if any(map(is_running, children)):
            time.sleep(0.1)
    assert not any(map(is_running, children))


def shapefuzz(*words, **options):
    command = [sys.executable, "-m", "shapefuzz", *map(str, words)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **options)


def test_standard_output_that_cannot_be_written_is_an_error():
    program = Path(__file__).parents[1] / "compatibility" / "programs" / "targets.py"
    with Path("/dev/full").open("w") as full:
        assert shapefuzz("--help", stdout=full).returncode == 3
        listed = shapefuzz("list", program, stdout=full)
    assert listed.returncode == 3
    assert "cannot write standard output" in listed.stderr


def test_an_earlier_junit_file_goes_even_if_the_tests_cannot_be_imported(tmp_path):
    (tmp_path / "mine.py").write_text("import no_such_thing")
    (tmp_path / "green.xml").write_text("<testsuites/>")
    run = shapefuzz("check", "mine.py", "--junit", "green.xml", cwd=tmp_path)
    assert "cannot be imported" in run.stderr
    assert not (tmp_path / "green.xml").exists()


def test_a_refusal_quotes_only_an_excerpt(tmp_path):
    case = {"format": 1, "property": "x" * 30_000_000, "case": {}}
    (tmp_path / "long.json").write_text(json.dumps(case))
    with pytest.raises(ValueError, match="property: an id has at most") as caught:
        sf.find(len, "x: f32[L]", corpus=tmp_path)
    assert len(str(caught.value)) < 1000
