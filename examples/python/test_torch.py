"""PyTorch's own padding, collating and optimizers, unchanged. docs/findings.md has the details."""

from functools import partial

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import default_collate

import shapefuzz as sf

OPTIMIZERS = [torch.optim.SGD, torch.optim.Adam, torch.optim.AdamW, torch.optim.Adagrad]


def messages(contract):
    return "\n".join(finding.message for finding in sf.find(contract).findings)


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


@pytest.mark.parametrize("kind", [*OPTIMIZERS, torch.optim.RMSprop])
def test_foreach_optimizers_match_plain_ones(kind):
    sf.check(sf.optimizer(partial(kind, foreach=True), ref=partial(kind, foreach=False)))


@pytest.mark.parametrize("kind", OPTIMIZERS)
def test_fused_optimizers_ignore_strides(kind):
    findings = sf.find(sf.optimizer(partial(kind, fused=True), ref=kind, events=[])).findings
    assert {finding.cause for finding in findings} == {"step", "outside_view"}
    assert all(finding.property.endswith("strided") for finding in findings)
