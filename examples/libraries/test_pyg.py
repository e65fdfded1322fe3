"""The batching of PyTorch Geometric, and its functions of batched graphs."""

from importlib import import_module

import pytest
import torch

import shapefuzz as sf

pytestmark = pytest.mark.usefixtures("torchscript")


@pytest.fixture
def data():
    return import_module("torch_geometric.data")


@pytest.fixture
def utils():
    return import_module("torch_geometric.utils")


def graph(source):
    nodes, edges = source.dim("N", 1, 6), source.dim("E", 0, 8)
    return {
        "x": source.tensor("x", torch.float32, (nodes, 2)),
        "edge_index": source.tensor("edges", torch.int64, (2, edges), 0, nodes - 1),
        "y": source.tensor("y", torch.int64, (nodes,), 0, 2),
    }


def graphs(source):
    drawn = source.list("graphs", 1, 5, graph)
    source.note("last_has_edges", drawn[-1]["edge_index"].numel() > 0)
    top = max(int(one["y"].max()) for one in drawn)
    source.note("last_has_top_class", int(drawn[-1]["y"].max()) == top)
    return drawn


def batch_of(data, graphs):
    return data.Batch.from_data_list([data.Data(**one) for one in graphs])


def adjacency(edge_index, nodes):
    ones = torch.ones(edge_index.shape[1])
    return torch.zeros(nodes, nodes).index_put(tuple(edge_index), ones, accumulate=True)


def test_from_data_list(data):
    contract = sf.collate(
        data.Batch.from_data_list,
        fields="x: f32[N,D]; edge_index: i64[2,E] in 0..<N; edge_attr: f32[E,2]; y: i64[1]",
        sample=data.Data,
        concatenates=True,
        offsets="ptr",
        sample_index="batch",
    )
    sf.check(contract)


def test_indexing(data):
    def with_index(source):
        drawn = graphs(source)
        index = source.integer("index", -len(drawn), len(drawn) - 1)
        source.note("index", index)
        return drawn, index

    def example(graphs, index):
        return batch_of(data, graphs)[index].to_dict()

    sf.check(example, with_index, ref=lambda graphs, index: graphs[index])


def test_sparse_round_trip(data):
    def round_trip(matrices):
        samples = [data.Data(adj=one.to_sparse(), num_nodes=len(one)) for one in matrices]
        return [one.adj.to_dense() for one in data.Batch.from_data_list(samples).to_data_list()]

    sf.check(round_trip, "matrices: list[f32[~N,~N], G]; N in 1..5; G in 1..4", ref=list)


def test_unbatch(data, utils):
    def parts(graphs):
        batch = batch_of(data, graphs)
        edges = utils.unbatch_edge_index(batch.edge_index, batch.batch)
        return list(utils.unbatch(batch.x, batch.batch)), list(edges)

    def reference(graphs):
        return [one["x"] for one in graphs], [one["edge_index"] for one in graphs]

    sf.check(parts, graphs, ref=reference)


def test_to_dense(data, utils):
    def dense(graphs):
        batch = batch_of(data, graphs)
        x, mask = utils.to_dense_batch(batch.x, batch.batch)
        return x, mask.sum(1), utils.to_dense_adj(batch.edge_index, batch.batch)

    def reference(graphs):
        x = torch.nn.utils.rnn.pad_sequence([one["x"] for one in graphs], batch_first=True)
        matrices = [adjacency(one["edge_index"], x.shape[1]) for one in graphs]
        return x, torch.tensor([len(one["x"]) for one in graphs]), torch.stack(matrices)

    sf.check(dense, graphs, ref=reference)


def test_dense_to_sparse(utils):
    """The mask says "which nodes in each example are valid"."""

    def edges(adj, mask):
        return utils.dense_to_sparse(adj * mask[:, None] * mask[..., None], mask)[0]

    def reference(adj, mask):
        blocks = [one[valid][:, valid] for one, valid in zip(adj, mask, strict=True)]
        return torch.block_diag(*blocks).nonzero().T

    signature = "adj: i64[B,N,N] in 0..1; mask: bool[B,N]; B in 1..3; N in 1..5"
    sf.check(edges, signature, ref=reference)


def test_to_edge_index_leaves_its_input(utils):
    def after_it(edges, N):
        adj = torch.sparse_coo_tensor(edges, torch.ones(edges.shape[1]), (N, N))
        utils.to_edge_index(adj)
        return adj.coalesce().square().to_dense()

    signature = "edges: i64[2,E] in 0..<N; N: int in 1..5; E in 0..8"
    sf.check(after_it, signature, ref=lambda edges, N: adjacency(edges, N).square())


def test_negative_sampling(utils):
    def finds_no_edge(adj, undirected, method):
        edges = adj.nonzero().T
        found = utils.negative_sampling(edges, len(adj), 4, method, undirected)
        assert not adj[tuple(found)].any()

    signature = 'adj: bool[N,N]; undirected: bool; method: "sparse"|"dense"; N in 2..8'
    sf.check(finds_no_edge, signature)


@pytest.mark.parametrize("method", ["edge", "node", "edge_insensitive"])
def test_homophily(data, utils, method):
    def has_each_graph(graphs):
        batch = batch_of(data, graphs)
        sf.assume(batch.y.max() > 0)
        ratios = torch.as_tensor(utils.homophily(batch.edge_index, batch.y, batch.batch, method))
        assert ratios.numel() == len(graphs)
        assert ((ratios >= 0) & (ratios <= 1)).all()

    sf.check(has_each_graph, graphs)


def test_group_argsort(utils):
    def ranks(values, groups):
        return utils.group_argsort(values.float(), groups, stable=True)

    def reference(values, groups):
        earlier = torch.ones(len(values), len(values), dtype=torch.bool).tril(-1)
        before = (values < values[:, None]) | (values == values[:, None]) & earlier
        return (before & (groups == groups[:, None])).sum(1)

    signature = "values: i64[N] in 0..9; groups: i64[N] in 0..3; N in 1..12"
    sf.check(ranks, signature, ref=reference)


@pytest.mark.parametrize("reduce", ["sum", "mean", "max"])
def test_scatter_in_half_precision(utils, reduce):
    def of_one_group(x):
        return utils.scatter(x, torch.zeros(len(x), dtype=torch.long), reduce=reduce)[0]

    def reference(x):
        return getattr(x.double(), "amax" if reduce == "max" else reduce)(0)

    sf.check(of_one_group, "x: bf16[N,D] in 0..1; N in 1..2000; D in 1..16", ref=reference)


@pytest.mark.parametrize("reduce", ["min", "max"])
def test_segment(utils, reduce):
    def by_offsets(x, n, ptr):
        return utils.segment(x, ptr, reduce)

    def by_index(x, n, ptr):
        sf.assume(not x.isnan().any())
        return utils.scatter(x, torch.repeat_interleave(n), dim_size=len(n), reduce=reduce)

    signature = "x: f32[sum(n)] in any; n: lengths[G] in 0..4; ptr: offsets(n) as i64; G in 1..4"
    sf.check(by_offsets, signature, ref=by_index)
