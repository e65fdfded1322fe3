"""The search that the suites of fla and torchao share: a kernel on simt, against plain torch."""

import contextlib

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

import shapefuzz as sf

#: "twice" is a second backward pass through a retained graph; "offloaded" is under `save_on_cpu`.
BACKWARD = 'backward: "once"|"twice"|"offloaded"'
#: Sequences packed into one row. FlashAttention's `cu_seqlens` may have empty ones.
PACKED = "let n: lengths[N] in 0..70; N in 1..3; where sum(n) > 0; cu: offsets(n) as i64"


def spans(cu):
    return [slice(*ends) for ends in zip(cu[:-1].tolist(), cu[1:].tolist(), strict=True)]


def differentiable(values):
    return [one for one in tree_leaves(values) if torch.is_tensor(one) and one.requires_grad]


def widened(x):
    return x.cpu().double() if x.is_floating_point() else x.cpu()


def search(kernel, signature, reference, *, overwrites=False, cases=16, config=None, **options):
    """The reference gets float64 on the CPU.

    These libraries make constants of most sizes, so nearly every case compiles. Hence few cases,
    each with one of the autotuner's configurations: any, unless `config` gives its number.
    """

    def run(*args, config, backward="once"):
        sf.use_config(config)
        offloaded = backward == "offloaded"
        with torch.autograd.graph.save_on_cpu() if offloaded else contextlib.nullcontext():
            result = kernel(*args)
        if backward == "twice" and differentiable(result):
            total = sum(3 * one.sum() for one in differentiable(result))
            torch.autograd.grad(total, differentiable(args), retain_graph=True, allow_unused=True)
        return result

    def expected(*args, **_):
        result = reference(*tree_map_only(torch.Tensor, widened, args))
        return tree_map_only(torch.Tensor, lambda one: one.to(sf.device()), result)

    keywords = "config: int in " + ("0..63" if config is None else f"{config}..{config}")
    keywords += f"; {BACKWARD}" if " grad" in signature else ""
    props = [] if overwrites else [sf.inputs_unchanged()]
    signature = f"{signature}; *; {keywords}"
    sf.check(run, signature, ref=expected, props=props, device="simt", cases=cases, **options)
