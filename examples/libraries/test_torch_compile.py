"""torch.compile and torch.export beside eager mode.

A compilation costs seconds, so operators are tested without one: each runs as the decomposition
that Inductor would compile, and its fake kernel must describe what the real one gives.
"""

import functools

import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only
from torch_operators import OPERATORS, SIZES, TOLERANCES, WINDOW

import shapefuzz as sf


def tensors_in(value):
    return [one for one in tree_leaves(value) if isinstance(one, torch.Tensor)]


@functools.cache
def decompositions():
    import torch._inductor.lowering  # noqa: F401  Some decompositions take it for granted.
    from torch._inductor.decomposition import select_decomp_table

    return select_decomp_table()


def expect_alike(label, got, want):
    for mine, real in zip(tensors_in(got), tensors_in(want), strict=False):
        if (mine.shape, mine.dtype) != (real.shape, real.dtype):
            sf.fail(label, f"got {mine.dtype}{[*mine.shape]}, want {real.dtype}{[*real.shape]}")


def faked(operator, args, kwargs):
    from torch._subclasses import fake_tensor

    mode = fake_tensor.FakeTensorMode()
    args, kwargs = tree_map_only(torch.Tensor, mode.from_tensor, (args, kwargs))
    try:
        with mode:
            return operator(*args, **kwargs)
    except (fake_tensor.DynamicOutputShapeException, fake_tensor.DataDependentOutputException):
        return None


class Decomposing(TorchDispatchMode):
    def __init__(self, is_outermost=True):
        super().__init__()
        self.is_outermost = is_outermost

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if operator.is_view or operator._schema.is_mutable:
            return operator(*args, **kwargs)
        result = NotImplemented
        if decomposition := decompositions().get(operator):
            with Decomposing(is_outermost=False):
                result = decomposition(*args, **kwargs)
        if result is NotImplemented:
            result = operator(*args, **kwargs)
            if self.is_outermost and torch.Tag.pointwise not in operator.tags:
                # The other results are saved for the backward pass, and may be placeholders.
                fake = tensors_in(faked(operator, args, kwargs))[:1]
                expect_alike(f"fake kernel of {operator}", fake, result)
        return result


def with_gradients(operator, *args, incoming=0, **kwargs):
    """`incoming` moves the incoming gradient, so that the tolerance sees the size of its sums."""
    outputs = tensors_in(operator(*args, **kwargs))
    leaves = [one for one in tensors_in((args, kwargs)) if one.requires_grad]
    roots = [one for one in outputs if one.requires_grad]
    if not roots:
        return outputs
    weights = [torch.arange(one.numel()).cos().to(one).view(one.shape) + incoming for one in roots]
    gradients = torch.autograd.grad(roots, leaves, weights, allow_unused=True)
    return [one.detach() for one in tensors_in((outputs, gradients))]


def as_compiled(operator, *args, **kwargs):
    from torch._dispatch.python import enable_python_dispatcher

    try:
        want = with_gradients(operator, *args, **kwargs)
    except (RuntimeError, ValueError, IndexError, TypeError):
        sf.assume(False)
    with enable_python_dispatcher(), Decomposing():
        got = with_gradients(operator, *args, **kwargs)
    expect_alike("type", got, want)
    return got


@pytest.mark.parametrize("name", OPERATORS)
def test_operator(name):
    operator, signature = OPERATORS[name]
    decompositions()
    used = [one for one in SIZES.split("; ") if one[0] in signature]
    if " grad" in signature:
        signature += "; incoming: float" if "; *" in signature else "; *; incoming: float"
    sf.check(
        lambda *args, **kwargs: as_compiled(operator, *args, **kwargs),
        "; ".join([signature, *used]),
        ref=lambda *args, **kwargs: with_gradients(operator, *args, **kwargs),
        **TOLERANCES.get(name, {}),
    )


@sf.given(
    f"x: f32[1,H,W]; {WINDOW}; dilation: 1|2|3; H in 1..9; W in 1..9; "
    "where 2 * padding <= kernel_size"
)
def test_max_pool_indices(x, kernel_size, stride, padding, ceil_mode, dilation):
    """The backward pass writes wherever they point."""
    sf.assume(min(x.shape[1:]) + 2 * padding > dilation * (kernel_size - 1))
    _, indices = F.max_pool2d(x, kernel_size, stride, padding, dilation, ceil_mode, True)
    assert indices.max() < x.numel()


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(()))
        self.register_buffer("steps", torch.zeros(()))

    def forward(self, x):
        self.steps += 1
        return self.weight * x * self.steps


def test_module_with_a_counter():
    check = sf.matches_compiled(backend="aot_eager")
    sf.check(Counting(), "x: f32[L] contiguous; L in 1..8", props=[check], cases=2)
