"""The Python package on a real GPU. Each test has a process of its own, since what one has done
with CUDA decides how the next one's workers start."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import shapefuzz  # noqa: F401  Even with no GPU, the module must load beside this machine's torch.


def machine_has_gpu():
    """It does not ask torch, to which a broken driver looks like a machine with no GPU."""
    listed = subprocess.run("nvidia-smi -L", shell=True, capture_output=True, check=False)
    return listed.stdout.startswith(b"GPU ") or Path("/dev/nvidiactl").exists()


pytestmark = pytest.mark.skipif(not machine_has_gpu(), reason="this machine has no GPU")

START = """\
import threading
import torch
import shapefuzz as sf

QUICK = {"cases": 50, "timeout": 60, "explain_time": 0, "fail_fast": True, "memory": "16G"}

def is_short_on_gpu(x):
    assert x.cuda().sum().is_cuda
    assert len(x) < 5

def length_found(result):
    (finding,) = result.findings
    return finding.dims["L"]
"""


@pytest.fixture
def python(tmp_path):
    def run(code, *arguments, status=0):
        (tmp_path / "script.py").write_text(START + textwrap.dedent(code))
        command = [sys.executable, *arguments, "script.py"]
        ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert ended.returncode == status, ended.stdout + ended.stderr
        return ended.stdout

    return run


def test_correct_code_passes_every_check(python):
    python("""
        def attends(x):
            assert x.device.type == sf.device().type
            return x.softmax(-1)

        checks = [sf.finite(), sf.layout_independent(), sf.batch_independent("B")]
        checks += [sf.gradients_match(), sf.device_independent()]
        sf.check(attends, "x: f32[B,C] grad", props=checks, device="cuda", **QUICK)
    """)


def test_a_device_side_assert_shrinks(python):
    python("""
        def looks_up(x):
            return x.new_zeros(3)[torch.full((1,), len(x), device=x.device)]

        result = sf.find(looks_up, "x: f32[L]", device="cuda", **QUICK)
        assert length_found(result) == 3
        assert "device-side assert" in result.findings[0].message
    """)


def test_asking_whether_there_is_a_gpu_leaves_a_search_on_the_cpu_in_forks(python):
    python("""
        assert torch.cuda.is_available() and sf._core.has_started_cuda()
        cannot_be_pickled = threading.Lock()

        def trains(x):
            weight = x.clone().requires_grad_()
            weight.sum().backward()
            torch.optim.Adam([weight]).step()
            assert len(x) < 5, cannot_be_pickled

        assert length_found(sf.find(trains, "x: f32[L]", **QUICK)) == 5
        assert length_found(sf.find(is_short_on_gpu, "x: f32[L]", **QUICK)) == 5
    """)


def test_a_process_that_has_used_the_gpu_can_search_on_it(python):
    python("""
        assert not sf._core.has_started_cuda()
        torch.ones(1, device="cuda")
        assert length_found(sf.find(is_short_on_gpu, "x: f32[L]", device="cuda", **QUICK)) == 5
    """)


@pytest.mark.parametrize("on_import", ["torch.cuda.is_available()", "torch.ones(1).cuda()"])
def test_the_command_line_runs_a_file_that_turns_to_cuda_on_import(python, on_import):
    code = f"{on_import}\ntest_short = sf.given('x: f32[L]')(is_short_on_gpu)"
    options = ["--device=cuda", "--jobs=1", "--timeout=1m", "--fail-fast", "--no-explain"]
    assert "L=5" in python(code, "-m", "shapefuzz", "check", *options, status=1)
