"""PyTorch's own padding, collating and optimizers, unchanged. docs/findings.md has the details."""

from functools import partial

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.optim import SGD, Adagrad, Adam, AdamW, RMSprop
from torch.utils.data import default_collate

import shapefuzz as sf


def messages(contract):
    return "\n".join(finding.message for finding in sf.find(contract, explain_time=0).findings)


def test_pad_sequence_broadcasts_a_sample():
    contract = sf.collate(partial(pad_sequence, batch_first=True))
    assert "and should refuse" in messages(contract)


def test_pad_sequence_rounds_a_large_pad_value():
    contract = sf.collate(
        lambda samples, value: pad_sequence(samples, True, value),
        pad_values=True,
        dtypes=torch.int64,
    )
    assert "got 9007199254740992, want 9007199254740993" in messages(contract)


def test_default_collate_drops_a_field():
    assert "accepted a sample with 1 of the 2 fields" in messages(
        sf.collate(default_collate, fields=True)
    )


def differences(kind, **fast):
    contract = sf.optimizer(partial(kind, **fast), ref=partial(kind, foreach=False))
    return sf.find(contract, explain_time=0).findings


@pytest.mark.parametrize("kind", [Adam, AdamW, Adagrad, RMSprop])
def test_foreach_optimizers_match_plain_ones(kind):
    assert not differences(kind, foreach=True)


def test_foreach_sgd_writes_to_the_gradient_under_nesterov():
    findings = differences(SGD, foreach=True)
    assert findings
    assert all("nesterov=true" in finding.report for finding in findings)


@pytest.mark.parametrize("kind", [SGD, Adam, AdamW, Adagrad])
def test_fused_optimizers_ignore_strides(kind):
    findings = differences(kind, fused=True)
    strided = {finding.cause for finding in findings if finding.property.endswith("strided")}
    assert strided >= {"step", "outside_view"}
    # Fused SGD also raises when one parameter's gradient starts later than another's.
    assert ("TypeError" in {finding.cause for finding in findings}) == (kind is SGD)
