"""Cross entropy of each row. A running maximum lets one pass compute the log-sum-exp."""

import torch
import triton
import triton.language as tl

BLOCK = 128


@triton.jit
def cross_entropy(
    logits_ptr: tl.tensor,
    target_ptr: tl.tensor,
    loss_ptr: tl.tensor,
    vocab: tl.tensor,
    block: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    logits_ptr += row * vocab

    top = float("-inf")
    total = 0.0
    for start in range(0, vocab, block):
        cols = start + tl.arange(0, block)
        logits = tl.load(logits_ptr + cols, mask=cols < vocab, other=float("-inf"))
        new_top = tl.maximum(top, tl.max(logits, 0))
        total = total * tl.exp(top - new_top) + tl.sum(tl.exp(logits - new_top), 0)
        top = new_top

    chosen = tl.load(logits_ptr + tl.load(target_ptr + row))
    tl.store(loss_ptr + row, top - chosen + tl.log(total))


def run(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    rows, vocab = logits.shape
    loss = torch.empty(rows, dtype=logits.dtype, device=logits.device)
    cross_entropy[(rows,)](logits, target, loss, vocab, block=BLOCK)
    return loss
