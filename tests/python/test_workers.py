import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
import traceback

import pytest
import torch

import shapefuzz as sf


def aborts(x):
    if len(x) > 40:
        os.abort()


def test_an_abort_shrinks_and_names_its_line():
    with pytest.raises(sf.Failure) as caught:
        sf.check(aborts, "x: f32[L]", explain_time=0)
    (finding,) = caught.value.findings
    assert (finding.kind, finding.cause, finding.dims["L"]) == ("crash", "SIGABRT", 41)
    assert traceback.extract_tb(caught.tb)[-1].line == "os.abort()"


def test_a_segfault_in_a_closure_shrinks():
    limit = 6
    (finding,) = sf.find(
        lambda x: len(x) <= limit or ctypes.string_at(0), "x: f32[L]", explain_time=0
    ).findings
    assert (finding.cause, finding.dims["L"]) == ("SIGSEGV", 7)


def test_a_hang_shrinks_and_names_its_line():
    def hangs(x):
        while len(x) == 2:
            time.sleep(1)

    with pytest.raises(sf.Failure) as caught:
        sf.check(hangs, "x: f32[L] contiguous", timeout=1, explain_time=0)
    assert (caught.value.findings[0].kind, caught.value.findings[0].dims["L"]) == ("timeout", 2)
    assert traceback.extract_tb(caught.tb)[-1].name == "hangs"


def test_what_a_function_prints_comes_with_its_finding():
    def chatty(x):
        print("length", len(x))
        assert len(x) < 3

    assert "length 3" in sf.find(chatty, "x: f32[L]", explain_time=0).findings[0].report


def test_workers_are_long_lived(tmp_path):
    sf.check(lambda x: (tmp_path / str(os.getpid())).touch(), "x: f32[L]", cases=300)
    # One checks the cases, and one traces guards.
    assert len(list(tmp_path.glob("[0-9]*"))) == 2


def test_a_fork_after_parallel_work_and_backward_does_not_hang():
    big = torch.ones(500, 500, requires_grad=True)
    (big @ big).exp().sum().backward()
    sf.check(lambda x: (big @ big).exp().sum().backward(), "x: f32[1]", cases=3)


def test_a_new_interpreter_takes_closures_and_shrinks_crashes():
    limit = 4
    result = sf.find(
        lambda x: len(x) <= limit or os.abort(), "x: f32[L]", isolate="spawn", explain_time=0
    )
    assert result.findings[0].dims["L"] == 5


def test_a_process_whose_forks_are_spoilt_turns_to_a_new_interpreter(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    assert (
        sf.find(sf.collate(torch.stack).only("round_trip"), explain_time=0).findings[0].kind
        == "exception"
    )
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot be pickled"):
        sf.find(lambda x: lock, "x: f32[L]")


def test_in_process_keeps_variables_and_gives_back_the_random_state():
    lengths = []

    def short(x):
        lengths.append(len(x))
        assert len(x) < 9

    state = torch.manual_seed(7).get_state()
    with pytest.raises(sf.Failure) as caught:
        sf.check(short, "x: f32[L]", isolate=False)
    assert 9 in lengths
    assert caught.traceback[-1].locals["x"].shape == (9,)
    assert torch.equal(torch.get_rng_state(), state)


def test_in_process_lets_the_user_leave():
    def leaves(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sf.find(leaves, "x: f32[L]", isolate=False)


def test_functions_without_a_file_work_and_ctrl_c_ends_a_search():
    notebook = """if True:
        import signal
        import shapefuzz as sf
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def short(x): assert len(x) < 4
        print(sf.find(short, "x: f32[L]").findings[0].dims["L"], flush=True)
        sf.find(len, "x: f32[L]", time="2m")
    """
    with subprocess.Popen(
        [sys.executable, "-c", notebook], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline() == "4\n"
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]


def test_no_grad_around_a_search_holds_unless_the_signature_asks_for_gradients():
    def step(x):
        (x * torch.ones(1, requires_grad=True)).sum().backward()

    with torch.no_grad():
        assert sf.find(step, "x: f32[B]", cases=5, explain_time=0).status == "fail"
        assert sf.find(step, "x: f32[B] grad", cases=5).status == "pass"
    assert sf.find(step, "x: f32[B]", cases=5).status == "pass"
