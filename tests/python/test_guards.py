"""Searches solve the conditions that a function puts on sizes."""

import functools
import math
import os
from pathlib import Path

import pytest
import torch

import shapefuzz as sf
from shapefuzz._guards import Tracer
from shapefuzz._watched_sizes import watched


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def find(function, signature, **options):
    return sf.find(function, signature, explain_time=0, fail_fast=True, **options)


def unless(condition):
    def function(*arguments):
        if condition(*arguments):
            raise ValueError("met")

    return function


@pytest.mark.parametrize(
    ("signature", "condition", "dims"),
    [
        ("x: f32[B,L]", lambda x: x.shape[1] % 96 == 37 and len(x) == 25, {"B": 25, "L": 37}),
        (
            "x: f32[B,H,W]; H in 1..20; W in 1..60",
            lambda x: x.flatten(1).size(1) == 391 and x.size(0) == 7,
            {"B": 7, "H": 17, "W": 23},
        ),
        (
            "x: f32[L]; k: int in 0..1000000",
            lambda x, k: 2 * k + 1 == 123457 and x.numel() >> 3 == 11 and x.numel() & 7 == 5,
            {"L": 93, "k": 61728},
        ),
        (
            "xs: list[f32[~L,D]]",
            lambda xs: len(xs) == 13 and xs[0].shape[1] == 29,
            {"xs": 13, "D": 29},
        ),
        (
            "x: f32[..., 2*L]; where L % 7 == 3",
            lambda x: x.shape[-1] % 100 == 46 and x.sum() > 0,
            {"L": 73},
        ),
        ("x: f32[H,W]", lambda x: math.prod(x.shape) == 101 * 103, {"H": 101, "W": 103}),
        (
            "x: f32[B,L]",
            lambda x: math.ceil(x.shape[1] / 64) == 11 and round(len(x) * 0.3) == 7,
            {"B": 22, "L": 641},
        ),
        (
            "x: f32[H,W]",
            lambda x: x.shape[1] / len(x) == 16 / 9 and abs(len(x) - x.shape[1]) & ~7 == 56,
            {"H": 72, "W": 128},
        ),
    ],
)
def test_check_solves_conditions_on_sizes(signature, condition, dims):
    [finding] = find(unless(condition), signature, cases=200).findings
    assert finding.dims.items() >= dims.items()


@pytest.mark.parametrize(
    "formula",
    [
        "math.ceil(1 / (1 / L))",
        "math.floor(L * 0.1 - 2)",
        "round(L / 2) + round(L / 7, 2)",
        "(L - 60) / (3 - L) < 0.25",
        "1 - 5 / L + L // 2.0 + L / 3 % 2",
        "abs(20 - L) & ~7",
        "L * math.inf > L * math.pi",
    ],
)
def test_a_watched_size_computes_what_an_int_does(formula):
    for size in range(4, 99):
        got = eval(formula, {"math": math, "L": watched(size, "L", [])})
        assert got == eval(formula, {"math": math, "L": size})


def test_a_seed_gives_one_result_and_solved_cases_are_among_those_asked_for():
    def cases(jobs):
        log = Path(f"{jobs}.log")

        def function(x):
            is_special = x.shape[1] % 96 == 37 and x.shape[0] == 25
            if type(x.shape[0]) is int:
                with log.open("a") as file:
                    print(*x.shape, is_special, file=file)

        assert find(function, "x: f32[B,L]", cases=150, jobs=jobs).cases == 150
        return sorted(log.read_text().splitlines())

    alone = cases(1)
    assert len(alone) == 150
    assert any(line.endswith("True") for line in alone)
    assert cases(2) == alone


@pytest.mark.parametrize("reaction", [lambda: 1 / 0, os.abort, lambda: sf.fail("traced", "it is")])
def test_tracing_causes_no_finding(reaction):
    def function(x):
        if type(x.shape[0]) is not int:
            Path("traced").touch()
            reaction()

    result = find(function, "x: f32[B]", cases=100)
    assert (result.cases, result.findings) == (100, [])
    assert Path("traced").exists()


def test_no_stand_in_stays_in_a_cache():
    @functools.cache
    def remembered(size):
        return size

    def function(x):
        return x.shape[0] == 1234 or type(remembered(x.shape[0])) is int

    assert not find(function, "x: f32[B]", cases=300).findings


def test_a_search_in_this_process_traces_nothing():
    kinds = set()
    find(lambda x: kinds.add(type(x.shape[0])), "x: f32[B]", cases=100, isolate=False)
    assert kinds == {int}


def test_fake_tensors_give_the_conditions_on_an_operators_result():
    def function(x, k):
        pooled = torch.nn.functional.avg_pool1d(x, 3, 2)
        return pooled.shape[-1] != 333 and max(k, 3) < 50

    tracer = Tracer("x: f32[B,L]; k: int")
    guards = tracer._on_fake_tensors(lambda values: function(*values), [torch.zeros(2, 9), 4])

    def holds(**dims):
        return all(eval(guard, dims) for guard in guards)

    assert holds(B=2, L=9, k=4)
    assert [size for size in range(3, 1000) if not holds(B=2, L=size, k=4)] == [667, 668]
    assert not holds(B=2, L=9, k=50)


def test_a_long_search_solves_those_too():
    pooled = functools.partial(torch.nn.functional.avg_pool1d, kernel_size=3, stride=2)
    function = unless(lambda x, k: k == 77777 and pooled(x).shape[-1] == 23)
    signature = "x: f32[1,L]; k: int in 0..100000; L in 3..99"
    [finding] = find(function, signature, cases=20200).findings
    assert finding.dims.items() >= {"L": 47, "k": 77777}.items()
