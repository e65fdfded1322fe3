"""Very large cases. `time` only has to allow them: bounds and `memory` keep these tests small."""

import json
import time
from pathlib import Path

import pytest
import torch
from forked import shapefuzz

import shapefuzz as sf

LONG = {"time": "10m", "cases": 20, "memory": "150M"}
UP_TO_2_16 = "x: f32[N]; N in 1..100000"


def copy_by_i16(x):
    return x[torch.arange(len(x)).short().long()]


def lines_of(result):
    assert result.findings == []
    return next(iter(result.very_large.values()))


def draw(source):
    return source.tensor("x", "f32", [source.dim("N")])


@pytest.mark.parametrize("inputs", ["x: f32[N]", draw, sf.like(torch.randn(5))])
def test_an_offset_that_wraps_is_found_at_its_least_size(inputs):
    [finding] = sf.find(copy_by_i16, inputs, ref=torch.clone, **LONG).findings
    assert next(iter(finding.dims.values())) == 2**15 + 1
    assert finding.calls_to_shrink <= 12


def test_a_short_search_tries_none():
    result = sf.find(copy_by_i16, "x: f32[N]", ref=torch.clone, time=59, cases=20)
    assert (result.findings, result.very_large) == ([], {})


def test_a_stated_bound_holds_even_if_it_is_the_default():
    result = sf.find(copy_by_i16, "x: f32[N]; N in 1..4096", ref=torch.clone, **LONG)
    assert lines_of(result) == ["N: passed 2^11; 2^15 is out of bounds"]


def test_a_fault_of_another_dtype_is_found():
    [finding] = sf.find(
        lambda x: torch.ones_like(x).sum().isfinite(), "x: f32|f16[N]", **LONG
    ).findings
    # The least number that rounds to infinity.
    assert (finding.dims["x_is_f16"], finding.dims["N"]) == (1, 65520)


def test_a_finding_replays_from_a_small_file(tmp_path):
    options = {"ref": torch.clone, "out": tmp_path}
    [finding] = sf.find(copy_by_i16, "x: f32[N]", **options, **LONG).findings
    text = Path(finding.file).read_text()
    assert len(text) < 600
    assert json.loads(text)["case"]["N"] == 2**15 + 1
    # A search of one case finds it only by replaying the file.
    assert sf.find(copy_by_i16, "x: f32[N]", cases=1, **options).findings[0].case == finding.case


def test_a_replay_that_lacks_memory_is_no_finding(tmp_path):
    def hungry(x):
        return (x[:, None] + x[:1500])[:, 0].numel() <= 2**15

    assert sf.find(hungry, "x: f32[N]", out=tmp_path, **{**LONG, "memory": "1G"}).findings
    with pytest.warns(match="this very large case needs more memory"):
        assert not sf.find(hungry, "x: f32[N]", out=tmp_path, cases=1, memory="100M").findings


def test_lack_of_memory_is_no_finding_and_is_said(capsys):
    sf.check(lambda x: x[:, None] + x[:1500], UP_TO_2_16, **LONG)
    assert "N: passed 2^11; memory ruled out 2^15" in capsys.readouterr().out


def test_nor_is_slowness():
    def slow(x):
        # Of a list, or the search would solve the condition and find the hang.
        time.sleep(99 * (len(x.tolist()) > 9999))

    result = sf.find(slow, UP_TO_2_16, timeout=0.5, **LONG)
    assert lines_of(result) == ["N: passed 2^11; time ruled out 2^15"]


def test_a_size_may_be_refused_only_past_a_bound_that_nobody_stated():
    def add_positions(x):
        return x + torch.arange(5000)[: len(x)]

    [line] = lines_of(sf.find(add_positions, "x: f32[N]", **LONG))
    assert line.startswith("N: passed 2^11; past 2^15 it is refused with RuntimeError: The size")
    result = sf.find(add_positions, UP_TO_2_16, explain_time=0, **LONG)
    assert result.findings[0].dims["N"] == 5001


def test_an_assert_is_the_verdict_of_a_test_but_the_precondition_of_a_checked_function():
    def short(x):
        assert len(x) <= 4096
        return x

    assert sf.find(short, "x: f32[N]", **LONG).findings[0].dims["N"] == 4097
    assert "refused" in lines_of(sf.find(short, "x: f32[N]", ref=torch.clone, **LONG))[0]


def test_the_rounding_of_a_long_sum_is_no_finding():
    def in_order(x):
        return torch.zeros(1).index_add_(0, torch.zeros(len(x), dtype=torch.long), x / 10)[0]

    result = sf.find(in_order, UP_TO_2_16, ref=lambda x: (x.double() / 10).sum(), **LONG)
    assert lines_of(result) == ["N: passed 2^16; 2^24 is out of bounds"]


def test_a_contract_goes_past_its_own_default_bound():
    def collate(samples):
        padded = torch.nn.utils.rnn.pad_sequence(samples, batch_first=True)
        return padded[:, : 2**20]

    contract = sf.collate(collate, dtypes="u8", rank=1).only("matches_reference")
    [finding] = sf.find(contract, **{**LONG, "memory": "1G"}).findings
    assert finding.dims["longest"] == 2**20 + 1


def test_a_property_with_nothing_to_grow_has_no_line():
    assert sf.find(torch.clone, "x: f32[3]", **LONG).very_large == {}


def test_compiled_code_gets_none_and_leaves_them_to_the_function():
    compiled = sf.matches_compiled(backend="eager", dynamic=False)
    options = {**LONG, "cases": 1, "memory": "2G", "ref": torch.clone, "props": [compiled]}
    result = sf.find(lambda x: x * 1, "x: f32[N]; N in 1..300", **options)
    assert [*result.very_large.values()] == [["N: passed 2^8; 2^11 is out of bounds"]]


def test_a_search_in_this_process_says_that_it_tried_none():
    result = sf.find(torch.clone, "x: f32[N]", isolate=False, **LONG)
    assert lines_of(result) == ["none ran, since nothing limits this process's memory"]


def test_fuzz_finds_one_that_can_be_kept_as_known(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    Path("test_size.py").write_text(
        "import shapefuzz as sf\n"
        "@sf.given('x: u8[N]')\n"
        "def test_size(x):\n"
        "    assert len(x) <= 2**16\n"
    )
    search = ["fuzz", "test_size.py", "--time=1m", "--cases=20", "--jobs=1", "--json=-"]
    [finding] = json.loads(shapefuzz(*search).stdout)["results"][0]["findings"]
    assert finding["dims"]["N"] == 2**16 + 1
    assert shapefuzz("replay", finding["file"], "test_size.py").returncode == 1
    added = shapefuzz("corpus", "add", finding["file"], "test_size.py", "--when=N > 65536")
    assert added.returncode == 0, added.stderr
    [result] = json.loads(shapefuzz(*search).stdout)["results"]
    assert result["status"] == "known"
    assert result["very_large"] == ["N: passed 2^15; a known fault covers 2^16"]
