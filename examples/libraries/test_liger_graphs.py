"""Liger-Kernel's operators as parts of a larger graph.

Its kernels reuse memory. Triton's stores do not move a tensor's version counter, so autograd cannot
refuse a graph that needs what they overwrote, as it does after torch's own in-place operators.
The norms are left out: their docs say when `in_place` must be off.
"""

import pytest
import torch
import torch.nn.functional as F
from liger_search import check, functional, module

SIGNATURE = "x: f32[B,D] in -2..2 contiguous; B in 2..5; D in 4|32"


def labels(x):
    return torch.arange(len(x), device=x.device) % x.shape[1]


def head(x):
    return torch.eye(x.shape[1]).to(x)


def liger_operators():
    liger = functional()
    parallel = module("transformers.vocab_parallel_cross_entropy").LigerVocabParallelCrossEntropy()

    def rope(x):
        q, half = x[None, None], torch.full_like(x, 0.5)[None]
        return liger.liger_rope(q, torch.zeros_like(q), half, half)[0][0, 0]

    return {
        "cross_entropy": lambda x: liger.liger_cross_entropy(x, labels(x)),
        "fused_linear": lambda x: liger.liger_fused_linear_cross_entropy(x, head(x), labels(x)),
        "vocab_parallel": lambda x: parallel(x[None], labels(x)[None]).mean(),
        "swiglu": lambda x: liger.liger_swiglu(x, torch.ones_like(x)),
        "rope": rope,
        "softmax": liger.liger_softmax,
    }


PLAIN = {
    "cross_entropy": lambda x: F.cross_entropy(x, labels(x)),
    "fused_linear": lambda x: F.cross_entropy(x, labels(x)),
    "vocab_parallel": lambda x: F.cross_entropy(x, labels(x)),
    "swiglu": F.silu,
    "rope": lambda x: (x + torch.cat([-x.chunk(2, 1)[1], x.chunk(2, 1)[0]], 1)) / 2,
    "softmax": lambda x: x.softmax(1),
}


def after_tanh(operator, x):
    """The backward pass of tanh reads its output, which is the operator's input."""
    x = x.detach().requires_grad_()
    return torch.autograd.grad(operator(x.tanh()).square().sum(), x)


def backward_twice(operator, x):
    """As for two losses that share a graph. A refusal of the second pass is fine."""
    x = x.detach().requires_grad_()
    loss = operator(x.clone()).square().sum()
    first = torch.autograd.grad(loss, x, retain_graph=True)[0].clone()
    try:
        return torch.autograd.grad(loss, x)[0]
    except RuntimeError as error:
        if "second backward" not in str(error):
            raise
        return first


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("graph", [after_tanh, backward_twice])
def test_gradient(graph, name):
    operator = liger_operators()[name]
    check(lambda x: graph(operator, x), SIGNATURE, lambda x: graph(PLAIN[name], x))
