"""Findings in torchao that need no kernel, without shapefuzz."""

import torch


def test_scaled_matmul_half_overflow():
    from torchao.kernel import int_scaled_matmul

    a = torch.full((1, 7), 100, dtype=torch.int8)
    scales = torch.tensor([[2.0**-10]], dtype=torch.float16)
    assert int_scaled_matmul(a, a.T.contiguous(), scales).item() == float("inf")
    assert (a.double() @ a.double().T * scales).half().item() == 68.375
