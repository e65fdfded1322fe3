"""torch's faults, shown with torch alone."""

import pytest
import torch
from torch import nn, optim
from torch.nn import functional as F
from torch.optim import lr_scheduler as lr


def compiled(function):
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True)


def stepped(make, values, gradients):
    for value, gradient in zip(values, gradients, strict=True):
        value.grad = gradient
    make(values).step()
    return values


def test_max_pool_index_outside_input():
    x = torch.zeros(1, 1, 4)
    _, indices = F.max_pool2d(x, 2, 1, padding=1, dilation=2, return_indices=True)
    # The backward pass adds to these places of a gradient that has 4.
    assert indices.flatten().tolist() == [5, 4, 5, 6]


def test_bicubic_gradient_at_same_size():
    x = torch.tensor([[[[0.0], [1.0]]]], dtype=torch.float64, requires_grad=True)
    first = F.interpolate(x, scale_factor=1.1, mode="bicubic")[0, 0, 1, 0]
    first.backward()
    # It is linear, so its value at [0, 1] is its slope in the second element.
    assert x.grad[0, 0, 1, 0] == 1
    assert first.item() == pytest.approx(0.885, abs=1e-4)


def test_batch_norm_gradient_with_strided_variance():
    def gradient(variance):
        x = torch.zeros(1, 2, 1, requires_grad=True)
        F.batch_norm(x, torch.zeros(2), variance, eps=1e-30).backward(torch.ones(1, 2, 1))
        return x.grad.flatten().tolist()

    variance = torch.tensor([1.0, 16.0, 4.0])[::2]
    assert gradient(variance.contiguous()) == [1, 0.5]
    # The wrong values vary from run to run.
    assert any(gradient(variance) != [1, 0.5] for _ in range(20))


def test_addmv_does_not_broadcast_without_columns():
    c, matrix, vector = torch.ones(1), torch.ones(2, 0), torch.ones(0)
    assert torch.addmv(c, matrix, vector).tolist() == [1]
    assert (c + matrix @ vector).tolist() == [1, 1]


def test_compiled_amax_of_bools_does_not_reduce():
    def function(x):
        return torch.ones_like(x.amax(keepdim=True))

    x = torch.tensor([False, True])
    assert compiled(function)(x).tolist() == [True, True]
    assert function(x).tolist() == [True]


def test_compiled_nearest_at_same_size():
    def function(x):
        return F.interpolate(x, scale_factor=1.1)

    x = torch.tensor([[[[1.0, 2.0]]]])
    assert compiled(function)(x).flatten().tolist() == [1, 1]
    assert function(x).flatten().tolist() == [1, 2]


def test_compiled_integer_linspace():
    def function():
        return torch.linspace(0, 1.5, 4, dtype=torch.int64)

    assert compiled(function)().tolist() == [0, 0, 1, 1]
    assert function().tolist() == [0, 0, 0, 1]


def test_compiled_mean_loss_of_empty_batch():
    x = torch.zeros(0, 1, requires_grad=True)
    F.smooth_l1_loss(x, torch.zeros(0, 1)).backward()
    assert x.grad.shape == (0, 1)
    with pytest.raises(Exception, match="division by zero"):
        compiled(lambda x: F.smooth_l1_loss(x, torch.zeros(0, 1)))(x)


def test_margin_loss_of_empty_batch():
    x, y = torch.zeros(0, 1), torch.zeros(0, dtype=torch.int64)
    # This fills new memory with NaN. A sum of no losses is 0.
    torch.use_deterministic_algorithms(True)
    try:
        assert F.multi_margin_loss(x, y, reduction="sum").isnan()
    finally:
        torch.use_deterministic_algorithms(False)


def test_compiled_norm_of_empty_batch():
    def largest(x):
        return torch.linalg.vector_norm(x, torch.inf, dim=-1)

    assert largest(torch.zeros(0, 1)).shape == (0,)
    with pytest.raises(Exception, match="this dimension is empty"):
        compiled(largest)(torch.zeros(0, 1))


def test_compiled_gradient_without_weight():
    def loss(x):
        return F.nll_loss(x, torch.zeros(1, 1, 2, dtype=torch.int64), torch.zeros(2))

    x = torch.zeros(1, 2, 1, 2, requires_grad=True)
    assert torch.autograd.grad(loss(x), x)[0].isnan().sum() == 2
    assert torch.autograd.grad(compiled(loss)(x), x)[0].isnan().all()


def test_gelu_of_infinity():
    x = torch.tensor([0, torch.inf])
    assert F.gelu(x)[1].isnan()
    assert F.gelu(x[1:]).isinf()


def test_soft_margin_overflow():
    x = torch.tensor([89.0], requires_grad=True)
    loss = F.soft_margin_loss(x, -torch.ones(1))
    loss.backward()
    assert loss.isinf()
    assert x.grad.isnan()
    assert F.softplus(x) == 89


def test_compiled_sum_of_empty_complex():
    x, y = torch.zeros(1, 0, dtype=torch.complex64), torch.zeros(0, dtype=torch.complex64)
    assert (x + y).shape == (1, 0)
    with pytest.raises(Exception, match="must be divisible by 2"):
        compiled(lambda x, y: x + y)(x, y)


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(()))
        self.register_buffer("steps", torch.zeros(()))

    def forward(self, x):
        self.steps += 1
        return self.weight * x * self.steps


def test_compiled_gradient_after_buffer_update():
    plain, other = Counting(), Counting()
    plain(torch.ones(1)).backward()
    torch.compile(other, backend="aot_eager")(torch.ones(1)).backward()
    assert (other.weight.grad, plain.weight.grad) == (2, 1)


def test_adafactor_takes_epsilon_of_another_dtype():
    def step_of_last(dtypes):
        values = [torch.zeros(1, dtype=dtype) for dtype in dtypes]
        return stepped(optim.Adafactor, values, [one + 1e-4 for one in values])[-1].item()

    assert step_of_last([torch.float32]) == pytest.approx(-1e-5)
    assert step_of_last([torch.bfloat16, torch.float32]) == pytest.approx(-1.28e-7)


def test_adafactor_empty_parameter():
    stepped(optim.Adam, [torch.zeros(0)], [torch.zeros(0)])
    with pytest.raises(ZeroDivisionError):
        stepped(optim.Adafactor, [torch.zeros(0)], [torch.zeros(0)])


def test_muon_empty_parameter():
    stepped(optim.Muon, [torch.zeros(0, 1)], [torch.zeros(0, 1)])
    with pytest.raises(ZeroDivisionError):
        stepped(optim.Muon, [torch.zeros(1, 0)], [torch.zeros(1, 0)])


def test_foreach_sgd_changes_gradient():
    def gradient(foreach):
        def make(values):
            return optim.SGD(values, momentum=0.5, nesterov=True, foreach=foreach)

        return stepped(make, [torch.zeros(1)], [torch.ones(1)])[0].grad

    assert (gradient(True), gradient(False)) == (1.5, 1)


def test_fused_sgd_late_gradient():
    def run(fused):
        early, late = torch.zeros(1), torch.zeros(1)
        optimizer = optim.SGD([early, late], momentum=0.5, fused=fused)
        for value in (early, late):
            value.grad = torch.ones(1)
            optimizer.step()

    run(False)
    with pytest.raises(TypeError, match="expected Tensor"):
        run(True)


def test_fused_step_ignores_strides():
    def base_after(fused):
        base = torch.zeros(3)
        stepped(lambda values: optim.Adam(values, 1, fused=fused), [base[::2]], [torch.ones(2)])
        return base.round().tolist()

    assert (base_after(True), base_after(False)) == ([-1, -1, 0], [-1, 0, -1])


def test_one_cycle_with_one_step_up():
    optimizer = optim.SGD([torch.zeros(1)])
    lr.OneCycleLR(optimizer, 1, total_steps=11, pct_start=0.1)
    with pytest.raises(ZeroDivisionError):
        lr.OneCycleLR(optimizer, 1, total_steps=10, pct_start=0.1)


def test_sequence_inside_sequence():
    optimizer = optim.SGD([torch.zeros(1)])
    first, second, third = (lr.ConstantLR(optimizer) for _ in range(3))
    inner = lr.SequentialLR(optimizer, [second, third], [1])
    outer = lr.SequentialLR(optimizer, [first, inner], [1])
    optimizer.step()
    with pytest.raises(NotImplementedError):
        outer.step()
