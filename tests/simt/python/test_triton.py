"""Triton kernels, as their authors wrote them."""

import json
import re
from pathlib import Path

START = """\
import torch, triton, triton.language as tl
import shapefuzz as sf

QUICK = {"device": "simt", "cases": 30, "explain_time": 0, "fail_fast": True}
"""
TUNED = """
@triton.autotune([triton.Config({"BLOCK": size}) for size in (32, 64, 128)], key=["n"])
@triton.jit(do_not_specialize=["n"])
def double(x, y, n, STEP: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * min(BLOCK, STEP) + tl.arange(0, BLOCK)
    tl.store(y + at, 2 * tl.load(x + at, mask=at < n), mask=at < n)

def doubled(x, step=64):
    y = torch.empty_like(x)
    double[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, y, len(x), step)
    return y
"""


def test_the_manual_finds_a_missing_mask(python):
    page = (Path(__file__).parents[3] / "docs/simt.md").read_text()
    code, shown = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", page, re.DOTALL).groups()
    output = python([code], under_simt=False, status=1)
    for line in shown.replace("softmax.py", "script.py").splitlines():
        assert line in output


def test_the_readme_checks_a_kernel_of_another_module(python, tmp_path):
    root = Path(__file__).parents[3]
    blocks = [
        re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
        for page in ("docs/simt.md", "README.md")
    ]
    (tmp_path / "my_kernels.py").write_text(blocks[0][0].partition("sf.check")[0])
    (code,) = [one for one in blocks[1] if "simt" in one]
    assert "thread (3,0,0) at my_kernels.py:7" in python([code], under_simt=False, status=1)


def test_each_configuration_is_tried_and_the_failing_one_named(python):
    code = """
        def find(function):
            signature = "x: f32[L] contiguous; L in 1..600"
            return sf.find(function, signature, ref=lambda x: 2 * x, **QUICK).findings

        assert find(lambda x: doubled(x, 128)) == []
        (finding,) = find(doubled)
        print(finding.dims, finding.message)

        @triton.jit
        def add_one(y, BLOCK: tl.constexpr):
            tl.atomic_add(y, 1.0)

        def counted(**options):
            tuned = triton.autotune(double.configs[:2], key=[], **options)(add_one)

            def count(x):
                y = torch.zeros_like(x)
                tuned[1,](y)
                return y

            return sf.find(count, "x: f32[1]", ref=torch.ones_like, **QUICK).findings

        assert counted() and not counted(reset_to_zero=["y"])
    """
    output = python([START, TUNED, code], under_simt=False)
    assert "{'L': 193}" in output
    assert "with double tuned to BLOCK=128, num_warps=4" in output


def test_a_case_that_picks_its_configuration_runs_no_other(python):
    code = """
        def run(x, config):
            sf.use_config(config)
            return doubled(x)

        def find(configs):
            signature = f"x: f32[200] contiguous; config: {configs}"
            return sf.find(run, signature, ref=lambda x, config: 2 * x, **QUICK).findings

        assert find("0|1|3|4") == []
        (finding,) = find("int in 0..5")
        assert finding.dims["config"] == 2 and "tuned to BLOCK=128" in finding.message
    """
    python([START, TUNED, code], under_simt=False)


def test_copies_of_a_sum_that_round_differently_do_not_race(python):
    code = """
        @triton.jit
        def row_dots(x, w, y):
            at = tl.arange(0, 16)[:, None] * 4 + tl.arange(0, 4)
            tl.store(y + tl.arange(0, 16), tl.sum(tl.load(x + at) * tl.load(w + at), 1))

        x, w = torch.randn(2, 16, 4, generator=torch.Generator().manual_seed(0)).cuda()
        y = x.new_empty(16)
        assert "st.shared" in row_dots[1,](x, w, y, enable_fp_fusion=True).asm["ptx"]
        torch.testing.assert_close(y, (x * w).sum(1))
    """
    python([START, code])


def test_the_command_line_searches_and_replays_a_test_that_asks_for_simt(python):
    code = """
        @sf.given("x: f32[L] contiguous; L in 1..600", ref=lambda x: 2 * x, **QUICK)
        def test_doubles(x):
            return doubled(x)
    """
    for words in (["fuzz", "--cases=200"], ["replay", "out/findings", "--device=simt"]):
        arguments = ["-m", "shapefuzz", "script.py", *words, *["--out=out"] * (words[0] == "fuzz")]
        assert "L=193" in python(
            [START, TUNED, code], under_simt=False, arguments=arguments, status=1
        )


def test_a_saved_fault_of_the_device_fails_again(python):
    code = """
        @sf.given("x: f32[L] contiguous; L in 1..600", **QUICK)
        def test_reads(x):
            double.fn[1,](x, torch.empty_like(x), len(x) + (len(x) > 4), 64, 64)
    """
    for words in (["check", "--out=out"], ["replay", "out/findings", "--device=simt"]):
        arguments = ["-m", "shapefuzz", "script.py", *words]
        output = python([START, TUNED, code], under_simt=False, arguments=arguments, status=1)
        assert "x[5], one past the end" in output


def test_a_night_runs_each_suite_on_its_own_device_and_groups_by_kernel_line(python, tmp_path):
    (tmp_path / "test_plain.py").write_text(
        "import shapefuzz as sf, torch\n"
        "@sf.given('x: f32[L]')\ndef test_it(x):\n    assert x.is_cpu\n"
        "pad = lambda rows: torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)\n"
        "contract = sf.collate(pad, mixed_dtypes=False).only('round_trip', 'matches_cpu')\n"
        "def test_pad():\n    sf.check(contract, cases=20)\n"
    )
    code = """
        ONE = torch.ones(1, device="cuda")

        def test_reads():
            def reads(x):
                double.fn[1,](x * ONE, torch.empty_like(x), len(x) + 1, 64, 64)

            for signature in ("x: f32[3] contiguous", "x: f32[5] contiguous"):
                sf.check(reads, signature, **QUICK)
    """

    def shapefuzz(*words, status):
        arguments = ["-m", "shapefuzz", "script.py", "test_plain.py", *words]
        return python([START, TUNED, code], under_simt=False, arguments=arguments, status=status)

    said = shapefuzz("check", "--out=out/nightly", status=1)
    assert re.search(r"2 properties share one cause: out-of-bounds at script.py:\d+ in dou", said)
    assert "2 pass" in said
    # The saved findings fail it, however little time there is.
    shapefuzz("nightly", "--time=0.1s", status=1)
    results = json.loads((tmp_path / "out/nightly/results.json").read_text())["results"]
    assert sorted((one["id"], one["device"]) for one in results) == [
        ("script/test_reads-2/holds", "simt"),
        ("script/test_reads/holds", "simt"),
        ("test_plain/test_it/holds", "cpu"),
        ("test_plain/test_pad/round_trip", "cpu"),
    ]
    file = next((tmp_path / "out/nightly/findings").iterdir())
    issue = shapefuzz("repro", "--issue", "--no-explain", str(file), status=0)
    assert "seen under simt, not on a GPU" in issue
    assert "under simt, this program fails in the same way" in issue, issue


def test_a_suite_blames_the_test_that_launched_and_sees_a_fork(python):
    code = """
        import multiprocessing

        def overrun():
            x = torch.ones(2, device="cuda")
            double.fn[1,](x, x, 3, 64, 64)

        def test_guilty():
            overrun()

        def test_innocent():
            assert torch.ones(1, device="cuda").item() == 1

        if __name__ == "__main__":
            multiprocessing.get_context("fork").Process(target=overrun).start()
    """
    output = python([START, TUNED, code], arguments=["-m", "pytest", "script.py"], status=1)
    assert "2 passed" in output
    assert "in script.py::test_guilty\n" in output
    assert "out-of-bounds" in python([START, TUNED, code], status=1)


def test_each_missing_wait_is_found_and_an_endless_loop_hangs(python):
    code = """
        main = torch.cuda.current_stream()

        def twice(x):
            y = torch.empty_like(x)
            double.fn[1,](x, y, len(x), 64, 64)
            return y

        def causes(function):
            result = sf.find(function, "x: f32[4] contiguous", **{**QUICK, "cases": 3})
            return [one.cause for one in result.findings]

        def on_the_side(produce, consume, wait):
            def run(x):
                side, between = torch.cuda.Stream(), produce(x * 0 + 1)
                wait(side, between)
                with torch.cuda.stream(side):
                    result = consume(between)
                main.wait_stream(side)
                twice(result)

            return causes(run)

        for pair in [(twice, twice), (torch.neg, twice), (torch.neg_, twice), (twice, torch.neg)]:
            assert on_the_side(*pair, lambda *_: None) == ["stream-race"]
            assert on_the_side(*pair, lambda side, _: side.wait_stream(main)) == []
            assert on_the_side(*pair, lambda _, between: between.cpu()) == []
            assert on_the_side(*pair, lambda _, between: between[0].item()) == []

        def endless(x):
            while True:
                twice(x).cpu()

        print(sf.find(endless, "x: f32[1]", timeout=1, **QUICK).findings[0])
    """
    assert "hangs" in python([START, TUNED, code])


def test_tf32_is_rounding_and_a_dropped_term_is_not(python):
    code = """
        @triton.jit
        def product(a, b, c, TERMS: tl.constexpr):
            rows, columns = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
            at = rows * 16 + columns
            left = tl.load(a + at, mask=columns < TERMS, other=0)
            tl.store(c + at, tl.dot(left, tl.load(b + at)))

        def findings(terms):
            def multiply(a, b):
                c = torch.empty_like(a)
                product[1,](a, b, c, terms)
                return c

            signature = "a: f32[16,16] contiguous; b: f32[16,16] contiguous"
            return sf.find(multiply, signature, ref=torch.mm, **QUICK).findings

        assert findings(16) == []
        assert len(findings(15)) == 1
    """
    python([START, code])


def test_what_simt_lacks_is_no_pass_even_if_the_error_is_caught(python):
    code = """
        import contextlib, pytest

        @triton.jit
        def newer(x):
            text: tl.constexpr = "vabsdiff.u32.u32.u32 $0, $1, 1;"
            tl.store(x, tl.inline_asm_elementwise(text, "=r,r", [tl.load(x)], tl.int32, True, 1))

        def tries(x):
            with contextlib.suppress(RuntimeError):
                newer[1,](x)
                torch.cuda.synchronize()

        with pytest.raises(RuntimeError, match=r"simt lacks the instruction vabsdiff.*script.py:"):
            sf.find(tries, "x: i32[1] contiguous", **QUICK)
        tries(torch.ones(1, dtype=torch.int32).cuda())
    """
    assert "the rest could not run" in python([START, code], status=3)


def test_no_index_overflow_says_what_it_could_not_check(python):
    code = """
        import pytest

        @triton.jit(do_not_specialize=["n"])
        def clear(x, n: tl.int64):
            for at in range(0, n, 32):
                tl.store(x + at, 0)

        def find(function, signature="x: f32[L]; L in 1..8589934592"):
            checks = [sf.no_index_overflow()]
            return sf.find(function, signature, props=checks, device="simt", cases=5)

        with pytest.raises(ValueError, match="allows no tensor of over 2.28"):
            find(torch.relu, "x: f32[L]")
        with pytest.raises(RuntimeError, match="no kernel of yours was launched"):
            find(torch.relu)
        with pytest.raises(RuntimeError, match="a block of clear was too long"):
            find(lambda x: clear[1,](x, len(x), num_warps=1) and None)

        @triton.jit
        def pick(x, where):
            tl.store(x + tl.load(where), 0)

        assert find(lambda x: pick[1,](x, x.argmax()) and None).findings == []

        def pick_after_junk(x, places):
            # Enough small buffers that the large ones of the next case reuse their memory.
            [torch.full((8,), 2**40, device="cuda") for _ in range(200)]
            pick[1,](x, places)

        unfilled = "x: f32[L]; places: i64[N] in 0..<L; L in 1..8589934592; N in 200000..200000"
        assert find(pick_after_junk, unfilled).findings == []
    """
    python([START, code])


def test_inductor_and_a_backward_kernel_run(python):
    code = """
        def gated(x):
            return (x * x.sigmoid()).sum(-1) % 3

        signature = "x: f32[4,33] contiguous grad"
        assert sf.find(torch.compile(gated), signature, ref=gated, **QUICK).findings == []
    """
    assert "simt: 2 kernels ran, with no fault outside the searches" in python([START, code])


def test_matches_compiled_runs_the_kernels_of_inductor(python):
    code = """
        def scaled(x):
            return (2 * x).sum(-1)

        def miscompile(graph):
            for node in graph.find_nodes(op="call_function", target=torch.ops.aten.mul.Tensor):
                node.args = (node.args[0], 3)

        options = {"post_grad_custom_post_pass": miscompile}
        signature, few = "x: f32[2,3] in 1..1 contiguous", {"device": "simt", "cases": 1}
        assert not sf.find(scaled, signature, props=[sf.matches_compiled()], **few).findings
        wrong = sf.matches_compiled(options=options)
        print(*sf.find(scaled, signature, props=[wrong], **few).findings)
    """
    assert "matches_compiled: Inductor  got 9, want 6" in python([START, code], under_simt=False)
