"""The RNN-Transducer loss: warp shuffles, and blocks that spin until earlier blocks are done."""

from collections.abc import Callable

import torch
import warp_rnnt
from subject import Subject
from torch import Tensor

from extensions.wrappers import on_cpu, with_gradients


def plain(log_probs: Tensor, labels: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
    return warp_rnnt.rnnt_loss(log_probs, labels, frames, lengths)


def gathered(log_probs: Tensor, labels: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
    return warp_rnnt.rnnt_loss(log_probs, labels, frames, lengths, gather=True)


def compact(log_probs: Tensor, labels: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
    sizes = list(enumerate(zip(frames.tolist(), lengths.tolist(), strict=True)))
    log_probs = torch.cat([log_probs[n, :t, : u + 1].flatten(0, 1) for n, (t, u) in sizes])
    labels = torch.cat([labels[n, :u] for n, (_, u) in sizes])
    return warp_rnnt.rnnt_loss(log_probs, labels, frames, lengths, compact=True)


def sample_loss(log_probs: Tensor, labels: list[int]) -> Tensor:
    """`alpha[t]` is the log probability of the labels so far, at frame t. The blank is 0."""
    blanks = log_probs[:, :, 0]
    waits = blanks.cumsum(0) - blanks
    alpha = waits[:, 0]
    for u, label in enumerate(labels):
        arrivals = alpha + log_probs[:, u, label]
        alpha = (arrivals - waits[:, u + 1]).logcumsumexp(0) + waits[:, u + 1]
    return -(alpha[-1] + blanks[-1, len(labels)])


def reference(log_probs: Tensor, labels: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
    samples = zip(log_probs.double(), labels, frames, lengths, strict=True)
    losses = [sample_loss(one[:t], text[:u].tolist()) for one, text, t, u in samples]
    return torch.stack(losses).to(log_probs.dtype)


def from_logits(loss: Callable[..., Tensor]) -> Callable[..., object]:
    def wrapper(logits: Tensor, labels: Tensor, frames: Tensor, lengths: Tensor) -> object:
        return with_gradients(loss)(logits.log_softmax(3), labels, frames, lengths)

    wrapper.__name__ = wrapper.__qualname__ = loss.__name__
    return wrapper


BATCH = """
    logits: f32[N,T,U+1,V] in -2..2 contiguous; labels: i32[N,U] in 1..<V contiguous;
    frames: i32[N] in 1..T contiguous; lengths: i32[N] in 0..U contiguous;
    N in 1..3; T in 1..70; U in 1..4; V in 2..5"""

SUBJECTS = [
    Subject("warp-rnnt", file, from_logits(loss), BATCH, on_cpu(from_logits(reference)))
    for file, loss in [
        ("core.cu", plain),
        ("core_gather.cu", gathered),
        ("core_compact.cu", compact),
    ]
]
