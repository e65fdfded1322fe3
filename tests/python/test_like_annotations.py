"""Searches from jaxtyping's annotations."""

# ruff: noqa: F722, F821
import re
from typing import Literal

import pytest
import torch
from torch import Tensor, nn

import shapefuzz as sf


class _Dtype:
    """Makes what jaxtyping makes: a class with these three attributes."""

    def __init__(self, *dtypes):
        self._dtypes = dtypes

    def __getitem__(self, item):
        fields = {"array_type": item[0], "dim_str": item[1], "dtypes": self._dtypes}
        return type("Array", (), fields)


Float, Int, Bool = _Dtype("float16", "float32", "float64"), _Dtype("int32", "int64"), _Dtype("bool")


def searched(function, capsys):
    result = sf.find(function, cases=60, explain_time=0, fail_fast=True)
    rows = dict(re.findall(r"^  (signature|props) +(.*)", capsys.readouterr().out, re.MULTILINE))
    return result, rows["signature"][1:-1], rows.get("props", "")


def test_each_kind_of_axis_and_argument(capsys):
    def scaled(
        x: Float[Tensor, "*batch rows cols"],
        bias: Float[Tensor, "#rows cols+1"],
        pair: tuple[Int[Tensor, "_ 3"], Bool[Tensor, ""]],
        mode: Literal["a", "b"],
        eps: float = 1e-3,
        mask: Bool[Tensor, "rows"] | None = None,
    ) -> Float[Tensor, "*batch rows cols"]:
        return x + bias[:, 1:]

    result, signature, props = searched(scaled, capsys)
    assert signature.startswith(
        "x: f32[...,rows,cols]; bias: f32[rows|1,cols+1]; pair: (i64[any3,3] in 0..7, bool[]); "
        'mode: "a"|"b"; *; mask: optional[bool[rows]]; rows in 1..'
    )
    assert 'sf.returns("f32|f64|f16[...,rows,cols]")' in props
    assert (result.status, result.cases) == ("pass", 60)


def test_the_sizes_of_weights_and_tables_are_learnt(capsys):
    class Mixer(nn.Module):
        def __init__(self):
            super().__init__()
            self.words, self.mix = nn.Embedding(5, 24), nn.Linear(24 + 37, 24)

        def forward(
            self, ids: Int[Tensor, "batch seq"], x: "Float[Tensor, 'batch seq width']"
        ) -> Float[Tensor, "batch seq out"]:
            return self.mix(torch.cat([self.words(ids), x], -1))

    result, signature, props = searched(Mixer(), capsys)
    assert "ids: i64[batch,seq] in 0..4" in signature
    assert "width in 37..37" in signature
    assert 'sf.batch_independent("batch")' in props
    assert result.status == "pass"


def test_a_result_of_another_shape_is_a_finding(capsys):
    def scores(q: Float[Tensor, "n d"], k: Float[Tensor, "m d"]) -> Float[Tensor, "n m"]:
        return k @ q.T

    assert searched(scores, capsys)[0].findings[0].cause == "returns"


def test_two_names_that_must_be_equal_are_a_finding(capsys):
    def added(a: Float[Tensor, "n"], b: Float[Tensor, "m"]):
        return torch.stack([a, b])

    (found,) = searched(added, capsys)[0].findings
    assert found.dims["n"] != found.dims["m"]


def test_an_argument_that_cannot_be_made_is_named():
    def needs_more(x: Float[Tensor, "n"], config):
        return x

    with pytest.raises(TypeError, match="cannot be given its argument config"):
        sf.check(needs_more)
    with pytest.raises(TypeError, match=r"sf\.like.*annotations"):
        sf.check(lambda x: x)


def test_a_function_that_refuses_everything_is_an_error():
    def never(x: Float[Tensor, "n"]):
        raise ValueError("only on Sundays")

    with pytest.raises(ValueError, match=r"takes none of the arguments.*only on Sundays"):
        sf.check(never)


def test_a_predicate_fails_by_returning_false(capsys):
    def is_short(x: Float[Tensor, "n"]) -> bool:
        return len(x) < 20

    assert searched(is_short, capsys)[0].findings[0].dims["n"] == 20


@pytest.mark.parametrize(
    ("hint", "body"),
    [
        (Float[Tensor, "b d"], lambda x: None),
        (Int[Tensor, "b"], lambda x: x.amax(1)),
        (Float[Tensor, "b"] | None, lambda x: x.sum(0)),
        (Float[Tensor, "b k"], lambda x: x.T),
    ],
)
def test_a_result_is_held_to_its_annotation_beside_other_checks(hint, body):
    def function(x: Float[Tensor, "b d"]) -> hint:
        return body(x)

    for props in ([], [sf.inputs_unchanged()]):
        assert sf.find(function, props=props, fail_fast=True, explain_time=0).findings
