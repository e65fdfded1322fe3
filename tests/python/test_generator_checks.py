"""Checks on the value of a user's generator."""

import pytest
import torch

import shapefuzz as sf

QUICK = {"cases": 100, "explain_time": 0}


class Graphs:
    def __init__(self, parts):
        self.x = torch.cat(parts).T.contiguous().T.requires_grad_()
        self.batch = torch.cat([torch.full((len(part),), n) for n, part in enumerate(parts)])
        self.count = len(parts)

    def __call__(self):
        pass


def graphs(source):
    def graph(one):
        return one.tensor("x", torch.float32, (one.dim("nodes", 1, 5), 2))

    return Graphs(source.list("graphs", 1, 6, graph))


def pooled(graphs):
    return graphs.x.new_zeros(graphs.count, 2).index_add(0, graphs.batch, graphs.x)


def doubled_in_place(graphs):
    return graphs.x.detach().mul_(2)


@pytest.mark.parametrize(
    ("check", "faulty"),
    [
        (sf.batch_independent("graphs"), lambda g: pooled(g) / len(g.x)),
        (sf.equivariant("graphs"), lambda g: pooled(g).cumsum(0)),
        (sf.layout_independent(), lambda g: g.x.as_strided((g.x.numel(),), (1,))),
        (sf.gradients_match(), lambda g: pooled(g) * pooled(g).detach()),
        (sf.close_to_float64(), lambda g: pooled(g) + 1e6 - 1e6),
        (sf.inputs_unchanged(), doubled_in_place),
        (sf.finite(), lambda g: pooled(g).log()),
        (sf.repeatable(), lambda g: pooled(g) + torch.rand(())),
        (sf.returns("f32[graphs, 2]"), lambda g: pooled(g).squeeze(0)),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_each_check_works_on_an_object_of_computed_tensors(check, faulty):
    sf.check(pooled, graphs, props=[check], **QUICK)
    finding = sf.find(faulty, graphs, props=[check], fail_fast=True, explain_time=0).findings[0]
    assert check.name in finding.report


def graph_with_edges(source):
    N, E = source.dim("N", 1, 6), source.dim("E", 1, 6)
    return source.tensor("x", "f32", (N, 3)), source.tensor("edges", "i64", (2, E), 0, N - 1)


def test_a_dim_is_followed_into_shapes_and_indices():
    def messages(x, edges):
        return torch.zeros_like(x).index_add(0, edges[1], x[edges[0]])

    sf.check(messages, graph_with_edges, props=[sf.equivariant("N"), sf.equivariant("E")], **QUICK)
    result = sf.find(
        lambda x, edges: messages(x, edges.sort(0).values),
        graph_with_edges,
        props=[sf.equivariant("N")],
        **QUICK,
    )
    assert result.findings[0].dims["N"] == 2


def test_a_check_that_cannot_work_is_no_pass():
    with pytest.raises(RuntimeError, match='no dim or list "B"'):
        sf.find(pooled, graphs, props=[sf.batch_independent("B")], **QUICK)
    with pytest.raises(RuntimeError, match="marked `grad`"):
        sf.find(lambda x, edges: x, graph_with_edges, props=[sf.gradients_match()], **QUICK)


@pytest.mark.parametrize(
    "generate",
    [
        lambda s: [s.tensor(f"x{n}", "f32", (2,)) for n in range(s.dim("N", 1, 4))],
        lambda s: torch.ones(s.dim("N", 1, 4), 2),
    ],
)
@pytest.mark.parametrize("check", [sf.equivariant("N"), sf.batch_independent("N")])
def test_samples_that_cannot_be_picked_are_neither_a_pass_nor_a_finding(generate, check):
    with pytest.raises(RuntimeError, match="compared nothing"):
        sf.find(lambda xs: xs[0] * 2, generate, props=[check], **QUICK)


def test_numpy_arrays_and_modules_in_a_value_take_part():
    def generate(source):
        x = source.tensor("x", "f32", (2,))
        return torch.nn.Linear(2, 2), x, x.numpy().copy()

    sf.check(lambda layer, x, _: layer(x), generate, props=[sf.close_to_float64()], **QUICK)
    assert sf.find(
        lambda *given: given[2].fill(7), generate, props=[sf.inputs_unchanged()], **QUICK
    ).findings
