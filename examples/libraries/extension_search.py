"""What the suites of CUDA extensions share: the ways in which a training loop may call one."""

import torch
from kernel_search import differentiable, widened
from torch.utils._pytree import tree_map_only

import shapefuzz as sf


def once(function, *args):
    return function(*args)


def twice(function, *args):
    """The search's own backward pass is then the second through the graph."""
    result = function(*args)
    if result.requires_grad:
        torch.autograd.grad(3 * result.sum(), differentiable(args), retain_graph=True)
    return result


def on_a_stream(function, *args):
    """With the waits that torch's notes on CUDA streams ask for."""
    main, side = torch.cuda.current_stream(), torch.cuda.Stream()
    side.wait_stream(main)
    with torch.cuda.stream(side):
        result = function(*args)
    main.wait_stream(side)
    return result


def search(function, signature, reference, call=once, **options):
    """The reference gets float64 on the CPU."""

    def expected(*args):
        return reference(*tree_map_only(torch.Tensor, widened, args)).to(sf.device())

    def run(*args):
        return call(function, *args)

    sf.check(run, signature, ref=expected, props=[sf.inputs_unchanged()], device="simt", **options)
