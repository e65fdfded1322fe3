"""Collators with conventions of their own: each passes when right, and fails with a mistake."""

from functools import partial
from types import SimpleNamespace

import pytest
import torch
from test_contracts import causes
from torch.nn.utils.rnn import pad_sequence

import shapefuzz as sf

pytestmark = pytest.mark.usefixtures("few_cases")


def pad(samples, value=0, *, left=False, multiple=1, time_first=False):
    longest = max(map(len, samples))
    longest += -longest % multiple
    batch = samples[0].new_full((len(samples), longest, *samples[0].shape[1:]), value)
    for row, sample in enumerate(samples):
        start = longest - len(sample) if left else 0
        batch[row, start : start + len(sample)] = sample
    return batch.transpose(0, 1) if time_first else batch


def valid(contract):
    return contract.only(*[name for name in contract.properties if name != "refuses_invalid"])


def test_options_that_it_has_parameters_for_are_drawn():
    options = {"left_padding": True, "multiples": True, "time_first": True}
    sf.check(valid(sf.collate(pad, **options)))

    def deaf(samples, *, left, multiple, time_first):
        return pad(samples, multiple=multiple, time_first=time_first)

    assert causes(sf.collate(deaf, **options).only("matches_reference"), cases=50) == {"padded"}


def test_options_that_it_has_no_parameters_for_always_hold():
    def tokens(samples):
        assert all(sample.dim() == 1 for sample in samples)
        return pad(samples, -100, left=True, multiple=8, time_first=True)

    options = {"pad_value": -100, "left_padding": True, "multiples": 8, "time_first": True}
    contract = partial(sf.collate, tokens, rank=1, dtypes=["i64", "f32"])
    sf.check(valid(contract(**options)))
    assert sf.find(contract(**options).only("round_trip"), cases=50).discarded == 0
    for name in options:
        others = {key: value for key, value in options.items() if key != name}
        assert causes(contract(**others).only("matches_reference"), cases=30) == {"padded"}


TEXT = {
    "fields": "ids: i64[L] in 0..<8; tags: i64[T] in 0..<3; label: i64[]",
    "pad_value": {"ids": 1, "tags": -100},
    "mask": "mask",
    "keys": {"labels": "label"},
    "left_padding": True,
    "lists": True,
}


def text_collator(mistake=None):
    def collate(samples):
        def padded(key, value, left=True):
            return pad([torch.tensor(one[key]).long() for one in samples], value, left=left)

        batch = {"ids": padded("ids", 1)}
        batch["mask"] = pad([torch.ones(len(one["ids"])) for one in samples], left=True)
        if "tags" in samples[0] or mistake != "trusts_first":
            batch["tags"] = padded("tags", -100 * (mistake != "pad"), mistake != "side")
        batch["labels"] = torch.tensor([one["label"] for one in samples])
        if mistake == "mask":
            batch["mask"] = batch["ids"] != 1
        if mistake == "dtype":
            batch["ids"] = batch["ids"].int()
        if mistake == "drops":
            del batch["mask"]
        if mistake == "appends":
            samples[0]["ids"].append(1)
        return batch

    return collate


@pytest.mark.parametrize(
    ("mistake", "found"),
    [
        (None, set()),
        ("pad", {"data"}),
        ("side", {"data"}),
        ("mask", {"mask"}),
        ("dtype", {"dtype"}),
        ("drops", {"fields"}),
        ("appends", {"inputs_unchanged"}),
        ("trusts_first", {"refusal"}),
    ],
)
def test_named_fields(mistake, found):
    assert causes(sf.collate(text_collator(mistake), **TEXT), cases=100) == found


def graph_collator(mistake=None):
    def collate(graphs):
        sizes = torch.tensor([len(graph.x) for graph in graphs])
        ptr = torch.cat([sizes.new_zeros(1), sizes.cumsum(0)])
        shifts = sizes.roll(1) * (torch.arange(len(sizes)) > 0) if mistake == "shift" else ptr
        owners = torch.arange(len(graphs)) if mistake != "owner" else (sizes > 0).cumsum(0) - 1
        return SimpleNamespace(
            x=torch.cat([graph.x for graph in graphs]),
            edges=torch.cat([one.edges + by for one, by in zip(graphs, shifts, strict=False)], 1),
            y=torch.cat([graph.y for graph in graphs]),
            ptr=ptr[1:] if mistake == "ptr" else ptr,
            batch=owners.repeat_interleave(sizes),
            place=torch.arange(ptr[-1]) - ptr[:-1].repeat_interleave(sizes) * (mistake != "place"),
        )

    return collate


@pytest.mark.parametrize(
    ("mistake", "found"),
    [
        (None, set()),
        ("shift", {"data"}),
        ("ptr", {"offsets"}),
        ("owner", {"sample_index"}),
        ("place", {"positions"}),
    ],
)
def test_concatenated_graphs(mistake, found):
    contract = sf.collate(
        graph_collator(mistake),
        fields="x: f32[N,D]; edges: i64[2,E] in 0..<N; y: f32[1]",
        sample=SimpleNamespace,
        concatenates=True,
        offsets="ptr",
        sample_index="batch",
        positions="place",
    )
    assert causes(contract, cases=150) == found


def test_a_sample_that_lacks_an_optional_field_gets_a_row_of_padding():
    def collate(samples, skips=False):
        rows = {
            key: [one.get(key, torch.zeros(0)) for one in samples if key in one or not skips]
            for key in "ab"
        }
        batch = {key: pad_sequence(values, batch_first=True) for key, values in rows.items()}
        return {**batch, "n": [len(row) for row in rows["a"]]}

    options = {"fields": "a: f32[L]; b: f32[T]", "optional_fields": True, "lengths": "n"}
    sf.check(sf.collate(collate, **options))
    assert causes(sf.collate(partial(collate, skips=True), **options), cases=100) == {"data"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fields": "ids i64[L]"}, 'cannot read "ids i64'),
        ({"fields": "ids: i46[L]"}, 'did you mean "i64"|did you mean "i16"'),
        ({"fields": "ids: i64[L] in 0..<N"}, 'there is no "N"'),
        ({"fields": "ids: i64[L]", "pad_value": {"id": 1}}, 'did you mean "ids"'),
        ({"fields": "ids: i64[L]", "offsets": "ptr"}, "needs concatenates=True"),
        ({"fields": "ids: i64[L]", "mask": True}, "takes the key"),
        ({"fields": "ids: i64[L]", "rank": 1}, "rank does not go with named fields"),
        ({"mask": "mask"}, "needs named fields"),
        ({"pad_value": -100}, "u8 cannot hold the pad value -100"),
        ({"multiples": True}, "multiples=8"),
    ],
)
def test_keywords_that_do_not_fit_say_why(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sf.collate(lambda samples: samples, **options)
