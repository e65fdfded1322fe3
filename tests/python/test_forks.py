"""Searches in a process that has started CUDA, with stand-ins for what a GPU makes torch do."""

import contextlib
import os
import subprocess
import sys
import threading

import pytest
import torch

import shapefuzz as sf
from shapefuzz import _core


@pytest.fixture
def in_a_fork(monkeypatch):
    """As after torch.cuda.is_available(). Tells whether it is called in a fork of this process."""
    owner = os.getpid()
    monkeypatch.setattr(_core, "has_started_cuda", lambda: True)
    monkeypatch.setattr(torch.cuda, "_is_in_bad_fork", lambda: os.getpid() != owner)
    return lambda: os.getppid() == owner


def test_a_search_on_the_cpu_stays_in_forks(in_a_fork):
    cannot_be_pickled = threading.Lock()

    def trains(x):
        assert in_a_fork(), cannot_be_pickled
        weight = x.clone().requires_grad_()
        weight.sum().backward()
        assert len(x) < 5

    (finding,) = sf.find(trains, "x: f32[L]", explain_time=0).findings
    assert finding.dims["L"] == 5


def test_an_optimizer_on_the_cpu_does_not_ask_cuda(in_a_fork, monkeypatch):
    for name in dir(torch.optim.Optimizer):
        if name.endswith("graph_capture_health_check"):
            monkeypatch.setattr(torch.optim.Optimizer, name, lambda _: torch.cuda.init())

    def steps(x):
        torch.optim.Adam([x.clone().requires_grad_()]).step()
        return in_a_fork()

    assert not sf.find(steps, "x: f32[1]", cases=2, timeout=120).findings


@pytest.mark.parametrize("through", ["torch", "another library"])
def test_a_case_that_needs_cuda_moves_the_search_and_is_no_finding(in_a_fork, through, tmp_path):
    def uses_cuda(x):
        if len(x) > 2 and through == "torch":
            with contextlib.suppress(Exception):
                torch.cuda.get_rng_state()
        elif len(x) > 2 and in_a_fork():
            raise RuntimeError("cudaErrorInitializationError: initialization error")
        assert len(x) < 9, f"in a fork: {in_a_fork()}"

    (finding,) = sf.find(uses_cuda, "x: f32[L]", explain_time=0, out=tmp_path).findings
    assert finding.dims["L"] == 9
    assert "in a fork: False" in finding.message
    assert len(list(tmp_path.glob("findings/*"))) == 1


TARGETS = """if True:
    import os
    import shapefuzz as sf

    # As on a machine with a GPU, where only this setting keeps is_available() from starting CUDA.
    if {uses_the_gpu} or os.environ.get("PYTORCH_NVML_BASED_CUDA_CHECK") != "1":
        sf._core.has_started_cuda = lambda: True
    importer = os.getpid()

    @sf.given("x: f32[L]")
    def test_short(x):
        assert len(x) < 4, f"imported by the worker: {{importer == os.getpid()}}"
"""


def command_line(folder, *words):
    command = [sys.executable, "-m", "shapefuzz", "targets.py", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("uses_the_gpu", [False, True])
def test_the_command_line_runs_files_that_ask_for_cuda_or_use_it(tmp_path, uses_the_gpu):
    (tmp_path / "targets.py").write_text(TARGETS.format(uses_the_gpu=uses_the_gpu))
    checked = command_line(tmp_path, "check", "--no-explain")
    assert checked.returncode == 1, checked.stderr
    assert f"imported by the worker: {uses_the_gpu}" in checked.stdout
    if uses_the_gpu:
        (finding,) = tmp_path.glob("out/findings/*")
        assert command_line(tmp_path, "corpus", "add", finding).returncode == 0
        assert "1 known" in command_line(tmp_path, "replay").stdout


def test_compute_sanitizer_is_given_the_python_command(tmp_path, monkeypatch):
    (tmp_path / "targets.py").write_text(TARGETS.format(uses_the_gpu=False))
    tool = tmp_path / "compute-sanitizer"
    tool.write_text('#!/bin/sh\necho "$*"\n')
    tool.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    watched = command_line(tmp_path, "check", "--compute-sanitizer").stdout
    assert 'python -m shapefuzz targets.py "$@"' in watched
    assert " check --device=cuda" in watched
