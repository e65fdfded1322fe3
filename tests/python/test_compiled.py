"""matches_compiled, matches_exported and opcheck."""

import itertools
import json
import pathlib
import random

import pytest
import torch
import torch._inductor.compile_fx  # Each worker would import it anew.
from torch import Tensor, nn

import shapefuzz as sf

ROWS = "x: f32[B,L] contiguous; B in 1..8; L in 1..40"
DYNAMO = sf.matches_compiled(backend="eager")
AOT = sf.matches_compiled(backend="aot_eager")


def find(function, signature, check, **options):
    return sf.find(function, signature, props=[check], **{"cases": 4} | options)


def finding(function, signature, check, **options):
    (found,) = find(function, signature, check, **{"cases": 20} | options).findings
    return found


def lengths(found):
    return [call.get("L", 1) for call in found.case.get("calls", [{}])]


@torch.library.custom_op("test_compiled::halved", mutates_args=())
def halved(x: Tensor) -> Tensor:
    return x[:, ::2].clone()


@halved.register_fake
def _(x):
    return x.new_empty(x.shape[0], x.shape[1] // 2)


@torch.library.custom_op("test_compiled::cleared", mutates_args=())
def cleared(x: Tensor) -> None:
    x.zero_()


cleared.register_fake(lambda x: None)


@torch.library.custom_op("test_compiled::flipped", mutates_args=())
def flipped(x: Tensor) -> Tensor:
    return x.t().clone(memory_format=torch.contiguous_format).t()


@flipped.register_fake
def _(x):
    return x.new_empty(x.shape)


@torch.library.custom_op("test_compiled::root", mutates_args=())
def root(x: Tensor) -> Tensor:
    return x.sqrt()


root.register_fake(torch.empty_like)


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.head, self.drop = nn.BatchNorm1d(3), nn.Linear(3, 2), nn.Dropout()
        self.register_buffer("steps", torch.zeros(()))

    def forward(self, x):
        self.steps += 1
        return self.drop(self.head(self.norm(x))) + self.steps


def test_a_graph_that_is_reused_for_another_shape_needs_two_calls():
    width = [1]
    width_now = torch.compiler.assume_constant_result(lambda: width[0])

    @torch.compiler.disable
    def note(x):
        width[0] = x.shape[1]

    def mean(x):
        note(x)
        return x.sum(1) / width_now()

    signature = "x: f32[1,L] in 1..1 contiguous; L in 2..9"
    found = finding(mean, signature, sf.matches_compiled(backend="eager", dynamic=True))
    assert found.cause == "matches_compiled: Dynamo"
    assert [max(2, one) for one in lengths(found)] == [2, 3]
    assert found.dims["calls"] == 2
    made = {}
    exec(found.repro, made)
    assert [made["before"][0]["x"].shape[1], made["x"].shape[1]] == [2, 3]


def test_a_history_is_cut_where_a_fresh_worker_fails(tmp_path):
    # It stands for what earlier cases have left in a worker, which spoils even a first call.
    left_behind = tmp_path / "state"
    left_behind.touch()

    def right_once(graph, _):
        calls = itertools.count()

        def run(*inputs):
            is_wrong = next(calls) > 0 or left_behind.exists()
            left_behind.unlink(missing_ok=True)
            return [one + is_wrong for one in graph(*inputs)]

        return run

    check = sf.matches_compiled(backend=right_once, dynamic=True)
    found = finding(lambda x: 2 * x, "x: f32[L] in 1..1 contiguous; L in 2..9", check, cases=2)
    assert (found.dims["calls"], found.rate) == (2, 1)


def test_a_wrong_fake_kernel_first_shows_in_dynamo():
    def mean(x):
        half = halved(x)
        return half.sum(1) / half.shape[1]

    found = finding(mean, ROWS, AOT)
    assert (found.cause, lengths(found)) == ("matches_compiled: Dynamo", [1])


def test_an_undeclared_mutation_first_shows_in_aot_autograd():
    def reset(x):
        cleared(x)
        return x.shape[0]

    found = finding(reset, "x: f32[1] contiguous", AOT, cases=3)
    assert found.cause == "matches_compiled: AOTAutograd"
    assert found.message == "x after the call: got 1, want 0, as in eager mode"


def test_wrong_strides_first_show_in_inductor():
    signature = "x: f32[2,2] contiguous"
    found = finding(lambda x: flipped(x), signature, sf.matches_compiled(), cases=1)
    assert found.cause == "matches_compiled: Inductor: raised"
    assert "stride" in found.message


def wrong_if_compiled(is_wrong):
    def function(x):
        return 2 * x if torch.compiler.is_compiling() and is_wrong(*x.shape) else x + 0

    return function


def test_guards_lead_to_a_rare_size_that_an_exported_program_refuses():
    def branching(x):
        return 2 * x if x.shape[0] % 997 == 11 else x

    signature = "x: f32[L] in 1..1 contiguous; L in 10..900"
    found = finding(branching, signature, sf.matches_exported(), cases=3, explain_time=0)
    assert sorted(call.get("L", 10) for call in found.case["calls"]) == [10, 11]


def test_guards_lead_through_a_graph_break_and_another_guard():
    inner = wrong_if_compiled(lambda rows, columns: rows == 11 and columns == 2 * 13)

    def function(x):
        torch._dynamo.graph_break()
        return inner(x)

    signature = "x: f32[B,2*L] in 1..1 contiguous; B in 10..200; L in 12..200"
    found = finding(function, signature, DYNAMO, cases=3, explain_time=0)
    assert (found.dims["B"], found.dims["L"], found.dims["calls"]) == (11, 13, 1)


@pytest.mark.parametrize(("other", "status"), [(5, "fail"), (-1, "known")])
def test_a_known_faults_when_sees_the_call_that_fails(other, status, tmp_path):
    function = wrong_if_compiled(lambda length: length == other or length > 6)
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    signature = "x: f32[L] in 1..1 contiguous; L in 2..40"
    options = {"explain_time": 0, "cases": 3}
    found = finding(
        wrong_if_compiled(lambda length: length > 6),
        signature,
        DYNAMO,
        out=tmp_path / "out",
        **options,
    )
    kept = json.loads(pathlib.Path(found.file).read_text()) | {"expect": "fail", "when": "L > 6"}
    (corpus / "long.json").write_text(json.dumps(kept))
    result = find(function, signature, DYNAMO, corpus=corpus, **options | {"cases": 5})
    assert result.status == status
    assert [lengths(one) for one in result.findings] == [[other]] * (status == "fail")


def test_a_later_stage_names_the_first_that_goes_wrong():
    found = find(lambda x: halved(x).shape[1], ROWS, AOT, fail_fast=False).findings
    assert {one.cause for one in found} == {"matches_compiled: Dynamo"}


class Doubled(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.factor = 3 if torch.compiler.is_compiling() else 2
        return 2 * x

    @staticmethod
    def backward(ctx, gradient):
        return ctx.factor * gradient


def test_the_gradient_of_an_argument_is_compared():
    found = finding(lambda x: Doubled.apply(x), "x: f32[L] grad", DYNAMO)
    assert found.message.startswith("gradient of x: got 3, want 2")


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: m.forward, lambda m: lambda ids: m(ids)])
def test_the_gradient_of_the_weights_is_compared(wrap):
    class Lookup(nn.Embedding):
        def forward(self, ids):
            return Doubled.apply(super().forward(ids))

    found = finding(wrap(Lookup(4, 2)), "ids: i64[1] in 0..0 contiguous", DYNAMO)
    assert found.message.startswith("gradient of the weights: got 3, want 2")


def test_each_side_has_its_own_state_and_the_same_random_numbers():
    module = Counting()
    result = find(module, "x: f32[B,3] contiguous; B in 2..9", AOT, cases=3, isolate=False)
    assert result.status == "pass"
    assert module.head.weight.grad is None


def test_a_cache_object_and_a_growing_buffer_are_put_back():
    class Cache:
        total = 0

    class Remembering(nn.Module):
        def __init__(self):
            super().__init__()
            self.cache = Cache()
            self.register_buffer("last", torch.zeros(0))

        @torch.compiler.disable
        def remember(self, x):
            seen = len(self.last)
            self.last.resize_(len(x)).copy_(x)
            return seen

        def forward(self, x):
            self.cache.total = self.cache.total + x.sum()
            return self.cache.total + self.remember(x)

    assert find(Remembering(), "x: f32[L]; L in 1..5", DYNAMO, cases=2).status == "pass"


def test_a_function_that_recompiles_for_every_size_is_reported():
    def unrolled(x, mode):
        return sum(x[step] for step in range(len(x))) if mode == "loop" else x.sum()

    signature = 'x: f32[L] contiguous; mode: "fast"|"loop"'
    found = finding(unrolled, signature, DYNAMO)
    assert found.cause == "recompiles"
    assert "each of L = 2, 5, 8" in found.message
    static = sf.matches_compiled(backend="eager", dynamic=False)
    assert find(unrolled, signature, static, cases=2).status == "pass"


def test_code_that_never_runs_compiled_is_no_pass():
    hidden = torch.compiler.disable(lambda x: x + 1)
    with pytest.raises(RuntimeError, match="made no graph"):
        find(lambda x: hidden(x), ROWS, DYNAMO)


@pytest.mark.parametrize(
    ("function", "words"),
    [(lambda x: x * torch.nan, "only NaN"), (lambda x: x.sin() is None or None, "no tensor")],
)
def test_untouched_arguments_are_no_result(function, words):
    with pytest.raises(RuntimeError, match=words):
        find(function, ROWS, DYNAMO, cases=2)


def test_a_backward_pass_that_raises_in_eager_mode_is_found():
    class InPairs(Doubled):
        @staticmethod
        def backward(ctx, gradient):
            return 2 * gradient.reshape(-1, 2).flatten()

    found = finding(lambda x: InPairs.apply(x), "x: f32[L] grad", sf.matches_exported())
    assert (found.cause, found.dims["L"]) == ("backward: raised", 1)


def test_a_function_with_no_one_result_is_no_finding():
    chance = random.Random(0)
    with pytest.raises(RuntimeError, match="two eager calls"):
        find(lambda x: x + torch.compiler.disable(chance.random)(), ROWS, DYNAMO)


def test_compiling_is_outside_the_timeout():
    def slow_backend(graph, _):
        import time

        time.sleep(1)
        return graph

    check = sf.matches_compiled(backend=slow_backend)
    assert find(torch.sin, "x: f32[2] contiguous", check, cases=1, timeout=0.5).status == "pass"


def test_like_compiles_the_function_itself():
    def scaled(x, how):
        half = halved(x)
        return how(half) / half.shape[1]

    found = finding(scaled, sf.like(torch.randn(2, 6), torch.abs), DYNAMO)
    assert found.cause == "matches_compiled: Dynamo"


def test_an_exported_program_meets_a_batch_of_one():
    def centred(x):
        return x if x.shape[0] == 1 else x - x.mean(0)

    found = finding(centred, "x: f32[L]; L in 1..9", sf.matches_exported())
    assert (found.cause, lengths(found)) == ("matches_exported", [2, 1])


def test_an_exported_program_that_fixes_a_size_is_found():
    found = finding(lambda x: x / len(x), "x: f32[L]; L in 2..9", sf.matches_exported())
    assert (found.dims["calls"], found.dims["L"]) == (2, 3)


def test_an_exported_branch_on_a_remainder_is_found():
    def branching(x):
        return 2 * x if x.shape[0] % 8 == 0 else x

    found = finding(branching, "x: f32[L]; L in 2..9", sf.matches_exported())
    assert "% 8" in found.message


def test_a_program_that_meets_only_its_example_is_no_pass():
    with pytest.raises(RuntimeError, match="no program met other sizes"):
        find(lambda x, n: x / len(x), "x: f32[n]; n: int in 2..99", sf.matches_exported(), cases=2)


def test_a_module_with_options_and_related_sizes_exports():
    def gated(x, w, *, bias, mode):
        y = x[:, : w.shape[0]] * w
        return {"y": y.relu() if mode == "relu" else y, "bias": bias}

    signature = 'x: f32[B,2*D] grad; w: f32[D]; *; bias: optional[f32[B|1]]; mode: "relu"|"none"'
    assert find(gated, signature, sf.matches_exported()).status == "pass"


def test_a_size_of_one_that_export_refuses_inside_a_program_is_no_finding():
    strided = nn.Sequential(nn.Conv1d(1, 1, 3, stride=2, padding=1), nn.BatchNorm1d(1)).eval()
    assert find(strided, "x: f32[B,1,L]; L in 1..5", sf.matches_exported()).status == "pass"


def test_an_export_with_no_example_is_no_pass():
    with pytest.raises(RuntimeError, match="no call had sizes of 2 or more"):
        find(torch.sin, "x: f32[L]; L in 0..1", sf.matches_exported())


def test_opcheck_gets_the_odd_size():
    found = finding(torch.ops.test_compiled.halved, "x: f32[2,L]; L in 2..9", sf.opcheck())
    assert (found.cause, found.dims["L"]) == ("opcheck: test_faketensor", 3)


@torch.library.custom_op("test_compiled::in_pairs", mutates_args=())
def in_pairs(x: Tensor) -> Tensor:
    result = torch.empty(x.shape, dtype=x.dtype)
    result[: len(x) // 2 * 2] = x[: len(x) // 2 * 2]
    return result


in_pairs.register_fake(lambda x: x.new_empty(x.shape))


@pytest.mark.parametrize("dtype", ["f32", "i64"])
def test_opcheck_names_uninitialised_memory(dtype):
    found = finding(in_pairs, f"x: {dtype}[L]; L in 2..9", sf.opcheck(), explain_time=0)
    assert (found.cause, found.dims["L"], found.rate) == ("opcheck: uninitialised memory", 3, 1)
    assert found.message.startswith("output 0, at [2], comes from memory that nothing wrote")


def test_opcheck_breaks_the_guards_of_a_fake_kernel():
    @torch.library.custom_op("test_compiled::copied", mutates_args=())
    def copied(x: Tensor) -> Tensor:
        return x.clone()

    copied.register_fake(lambda x: x.new_empty(1 if x.shape[0] == 101 else x.shape[0]))
    check = sf.opcheck(test_utils="test_faketensor")
    found = finding(copied, "x: f32[L] in 1..1 contiguous; L in 100..9000", check, explain_time=0)
    assert found.dims["L"] == 101


def test_opcheck_takes_nan_for_a_result():
    assert find(root, "x: f32[L] contiguous", sf.opcheck(), cases=8).status == "pass"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: sf.matches_compiled(dynamc=True), "no keyword dynamc"),
        (lambda: sf.matches_compiled(recompile_limit=2), "no keyword recompile_limit"),
        (lambda: sf.matches_exported(dynamic_shapes={}), "no keyword dynamic_shapes"),
        (lambda: find(lambda x: x, ROWS, sf.opcheck()), "needs an operator"),
        (lambda: find(torch.ops.aten.add, ROWS, sf.opcheck()), "one overload"),
        (lambda: find(torch.sin, lambda _: torch.ones(1), DYNAMO), "needs a signature"),
    ],
)
def test_a_mistake_in_the_call_is_named(make, words):
    with pytest.raises(TypeError, match=words):
        make()


def test_an_unknown_backend_is_refused_at_once():
    with pytest.raises(torch._dynamo.exc.InvalidBackend):
        sf.matches_compiled(backend="inductr")
