"""Each finding in PyTorch Geometric, without shapefuzz."""

from unittest import mock

import pytest
import torch
from torch import tensor

# PyG calls this as it is imported, and torch 2.16 no longer has it.
with mock.patch.object(torch.jit, "script", lambda kind: kind, create=True):
    from torch_geometric import nn, utils
    from torch_geometric.data import Batch, Data


def test_negative_index():
    batch = Batch.from_data_list([Data(x=tensor([[value]])) for value in (0.0, 1.0, 2.0)])
    assert batch[-2].x == 2
    assert batch.to_data_list()[-2].x == 1
    with pytest.raises(RuntimeError):
        batch[-1]


def test_sparse_round_trip():
    batch = Batch.from_data_list([Data(adj=torch.eye(1).to_sparse(), num_nodes=1)])
    with pytest.raises((RuntimeError, ValueError)):
        batch.to_data_list()


def test_unbatch_edgeless():
    assert len(utils.unbatch_edge_index(tensor([[0], [0]]), tensor([0, 1]))) == 1
    assert len(utils.unbatch(torch.zeros(2), tensor([0, 1]))) == 2


def test_dense_to_sparse_mask():
    adj = tensor([[[0, 0], [0, 1]]])
    assert utils.dense_to_sparse(adj, tensor([[False, True]]))[0].tolist() == [[0], [1]]
    assert adj[0, 1:, 1:].nonzero().T.tolist() == [[0], [0]]


def test_dense_to_sparse_of_a_view():
    with pytest.raises(RuntimeError, match="view size"):
        utils.dense_to_sparse(torch.zeros(2, 2, 2).mT)


def test_to_edge_index_marks_coalesced():
    adj = torch.sparse_coo_tensor([[0, 0], [0, 0]], [1.0, 1.0])
    assert adj.coalesce().square().to_dense() == 4
    utils.to_edge_index(adj)
    assert adj.coalesce().square().to_dense() == 2


def test_negative_sampling_undirected():
    found = utils.negative_sampling(tensor([[1], [0]]), 2, 2, force_undirected=True)
    assert [1, 0] in found.T.tolist()


def test_homophily_last_graph():
    edges, labels, batch = tensor([[0], [0]]), tensor([1, 0]), tensor([0, 1])
    with pytest.raises(RuntimeError, match="invalid for input"):
        utils.homophily(edges, labels, batch, "edge_insensitive")


def test_group_argsort_equal_values():
    assert utils.group_argsort(torch.zeros(2), tensor([1, 0])).tolist() == [-1, 1]
    assert utils.group_argsort(tensor([0.0, 1]), tensor([1, 0])).tolist() == [0, 0]


def test_segment_infinity():
    x = tensor([1, torch.inf])
    assert utils.segment(x, tensor([0, 2]), "max") == 0
    assert utils.scatter(x, tensor([0, 0]), reduce="max") == torch.inf


def test_recurrent_padding():
    torch.manual_seed(0)
    layer, x = nn.aggr.LSTMAggregation(1, 1), torch.ones(3, 1)
    alone = layer.lstm(x[:1])[0][-1]
    assert layer(x[:1]).item() == pytest.approx(alone.item())
    assert layer(x, tensor([0, 1, 1]))[0].item() != pytest.approx(alone.item(), 0.01)


def test_layer_norm_epsilon():
    x, norm = tensor([[0, 0.001]]), nn.LayerNorm(2, affine=False)
    assert norm(x)[0, 1] == pytest.approx(0.980, 1e-2)
    assert torch.nn.functional.layer_norm(x, [2])[0, 1] == pytest.approx(0.156, 1e-2)


def test_quantile_empty_first_group():
    with pytest.raises((IndexError, RuntimeError)):
        nn.aggr.MedianAggregation()(torch.ones(1, 1), tensor([1]))


def test_quantile_nearest():
    x, layer = tensor([[0.0], [0], [1]]), nn.aggr.QuantileAggregation(0.5, "nearest")
    assert layer(x, tensor([0, 1, 1]))[1] == 1
    assert layer(x[1:]) == x[1:].quantile(0.5, interpolation="nearest") == 0


def test_power_mean_clamp():
    assert nn.aggr.PowerMeanAggregation(2)(tensor([[20.0]])) == 10  # The mean of 20 is 20.


def test_degree_scaler_list():
    with pytest.raises(ValueError, match="Unknown scaler"):
        nn.aggr.DegreeScalerAggregation("sum", ["linear"], tensor([0, 1]))(torch.ones(1, 1))


def test_missing_field():
    x = torch.zeros(1, 1)
    assert Batch.from_data_list([Data(x=x), Data(x=x, y=x)]).y is None
