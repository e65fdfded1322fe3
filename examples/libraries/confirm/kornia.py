"""Each known case of kornia, without shapefuzz."""

import pytest
import torch
from kornia.geometry.liegroup import So2


def test_so2_refuses_rounded_matrix():
    turn = torch.tensor([[1.0, 1], [-1, 1]]) * 0.5**0.5
    matrix = torch.linalg.inv(turn) @ turn
    assert (matrix - torch.eye(2)).abs().max() <= torch.finfo().eps
    with pytest.raises(ValueError, match="Invalid SO2 rotation matrix"):
        So2.from_matrix(matrix)
