"""warp-rnnt's RNN-Transducer loss in its three layouts, against the forward recursion."""

import functools

import pytest
import torch
from extension_search import on_a_stream, once, search, twice

import shapefuzz as sf

#: A warp has 32 frames. A label is drawn among the words that are not the blank.
BATCH = """labels: i32[N,U] in 0..<V-1 contiguous; frames: i32[N] in 1..T contiguous;
    lengths: i32[N] in 0..U contiguous; blank: int in 0..<V;
    average_frames: bool; reduction: "none"|"sum"|"mean";
    N in 1..3; T in 1..70; U in 0..4; V in 2..5"""
LOGITS = "logits: f32[N,T,U+1,V] contiguous"

layouts = pytest.mark.parametrize("layout", ["padded", "gather", "compact"])


def loss(layout, logits, labels, frames, lengths, blank, average_frames, reduction):
    from warp_rnnt import rnnt_loss

    log_probs, labels = logits.log_softmax(3), labels + (labels >= blank)
    if layout == "compact":
        sizes = list(enumerate(zip(frames.tolist(), lengths.tolist(), strict=True)))
        log_probs = torch.cat([log_probs[n, :t, : u + 1].flatten(0, 1) for n, (t, u) in sizes])
        labels = torch.cat([labels[n, :u] for n, (_, u) in sizes])
    options = {"gather": layout == "gather", "compact": layout == "compact"}
    return rnnt_loss(
        log_probs, labels, frames, lengths, average_frames, reduction, blank, **options
    )


def sample_loss(log_probs, labels, blank):
    """`alpha[t]` is the log probability of the labels so far, at frame t."""
    blanks = log_probs[:, :, blank]
    waits = blanks.cumsum(0) - blanks
    alpha = waits[:, 0]
    for u, label in enumerate(labels):
        arrivals = alpha + log_probs[:, u, label]
        alpha = (arrivals - waits[:, u + 1]).logcumsumexp(0) + waits[:, u + 1]
    return -(alpha[-1] + blanks[-1, len(labels)])


def reference(logits, labels, frames, lengths, blank, average_frames, reduction):
    samples = zip(logits.log_softmax(3), labels + (labels >= blank), frames, lengths, strict=True)
    losses = torch.stack([sample_loss(x[:t], y[:u].tolist(), blank) for x, y, t, u in samples])
    losses = losses / frames if average_frames else losses
    return losses if reduction == "none" else getattr(losses, reduction)()


@layouts
@pytest.mark.parametrize("call", [once, twice])
def test_loss(layout, call):
    search(functools.partial(loss, layout), f"{LOGITS} grad; {BATCH}", reference, call, cases=40)


@layouts
def test_on_a_stream(layout):
    search(functools.partial(loss, layout), f"{LOGITS}; {BATCH}", reference, on_a_stream, cases=20)


@pytest.mark.parametrize("layout", ["padded", "compact"])
def test_large_vocabulary(layout):
    """`gather=True` hands the kernels two words only.

    This check runs three blocks of a launch, and a block waits for those of earlier frames and
    labels. So a sample gets one block: 32 frames at most, and an empty transcript.
    """
    from warp_rnnt import rnnt_loss

    def run(log_probs):
        n, t, _, _ = log_probs.shape
        frames = torch.full([n], t, dtype=torch.int32, device=log_probs.device)
        labels, lengths = frames.new_zeros(n, 0), frames.new_zeros(n)
        if layout == "compact":
            log_probs, labels = log_probs.flatten(0, 2), labels.flatten()
        return rnnt_loss(log_probs, labels, frames, lengths, compact=layout == "compact")

    signature = """log_probs: f32[N,T,1,V] in -8..0 contiguous grad;
        N in 1..4096; T in 1..32; V in 2..65536"""
    sf.check(run, signature, props=[sf.no_index_overflow()], device="simt", cases=16)
