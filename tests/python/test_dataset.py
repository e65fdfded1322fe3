import tracemalloc

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import IterableDataset, default_collate

import shapefuzz as sf


class Items:
    def __init__(self, count, usual, odd=None, place=-1):
        self.count, self.usual, self.odd, self.place = count, usual, odd, place

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return self.odd if index == self.place else self.usual(index)


class Stream(IterableDataset):
    def __init__(self, items):
        self.items = items

    def __iter__(self):
        return (self.items[index] for index in range(len(self.items)))


def failure_of(dataset, collate=None):
    with pytest.raises(sf.DatasetFailure) as caught:
        sf.check_dataset(dataset, collate_fn=collate, progress=False)
    return caught.value


def picture(index):
    return {"image": torch.full((3, 2, 2), float(index)), "target": {"label": index % 7}}


def test_one_odd_item_in_100000():
    odd = {**picture(0), "image": torch.zeros(1, 2, 2)}
    failure = failure_of(Items(100_000, picture, odd, 99_998))
    assert (failure.indices, failure.field) == ((0, 99_998), "image")
    assert "float32[1,2,2]" in str(failure)


@pytest.mark.parametrize("wrap", [lambda items: items, Stream], ids=["map", "stream"])
@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"extra": torch.ones(1)}, "extra", "dropped"),
        ({"target": {"label": None}}, "target.label", "raises"),
        ({"target": {"label": 2**70}}, "target.label", "raises"),
    ],
)
def test_names_the_field(wrap, change, field, words):
    failure = failure_of(wrap(Items(50, picture, {**picture(1), **change}, 31)))
    assert (failure.indices, failure.field) == ((0, 31), field)
    assert words in str(failure)


def clip(index):
    return torch.arange(2.0 * (1 + index % 5)).reshape(-1, 2) + index, index


def pad_clips(items):
    clips, labels = zip(*items, strict=True)
    return pad_sequence(clips, batch_first=True), torch.tensor(labels), max(map(len, clips))


def test_silent_broadcasts_casts_and_cuts():
    assert "broadcast" in str(failure_of(Items(20, clip, (torch.ones(3, 1), 0), 9), pad_clips))
    tokens = Items(20, lambda index: (torch.arange(1 + index), 0), (torch.tensor([0.5]), 0), 9)
    assert (failure_of(tokens, pad_clips).indices, failure_of(tokens, pad_clips).field) == (
        (0, 9),
        "0",
    )

    def cut(items):
        shortest = min(len(one) for one, _ in items)
        return default_collate([(one[:shortest], label) for one, label in items])

    assert "other values" in str(failure_of(Items(20, clip), cut))


def test_fields_that_part_ways():
    def sort_clips_alone(items):
        return pad_clips(sorted(items, key=lambda item: -len(item[0])))[0], pad_clips(items)[1]

    assert "another order" in str(failure_of(Items(20, clip), sort_clips_alone))
    assert "place of both" in str(
        failure_of(Items(20, picture), lambda items: default_collate([items[0]] * len(items)))
    )
    assert sf.check_dataset(Items(20, clip), sort_clips_alone, ignore="1", progress=False) == 20


def left_pad_with_ones(items):
    return pad_sequence(items, padding_value=1, padding_side="left")


@pytest.mark.parametrize(
    ("usual", "collate"),
    [
        (picture, None),
        (lambda index: (np.zeros(3), str(index), 0.1 if index % 2 else 1), None),
        (clip, pad_clips),
        (clip, lambda items: pad_clips(sorted(items, key=lambda item: -len(item[0])))),
        (clip, lambda items: torch.cat([one for one, _ in items])),
        (clip, lambda items: tuple(zip(*items, strict=True))),
        (clip, list),
        (clip, lambda items: torch.tensor([0, *(len(one) for one, _ in items)]).cumsum(0)),
        (clip, lambda items: torch.dropout(pad_clips(items)[0], 0.1, True)),
        (clip, lambda items: pad_clips(items)[0].lerp(pad_clips(items)[0].flip(0), 0.3)),
        (clip, lambda items: pad_clips(items)[0] + torch.rand(1)),
        (lambda index: torch.ones(1 + index % 4, dtype=torch.long), left_pad_with_ones),
        (
            lambda index: torch.ones(1 + index % 4).bool(),
            lambda items: pad_sequence(items, True, 1),
        ),
        (
            lambda index: list(range(1 + index)),
            lambda items: pad_sequence([*map(torch.tensor, items)]),
        ),
    ],
)
def test_correct_collates_pass(usual, collate):
    assert sf.check_dataset(Items(60, usual), collate_fn=collate, progress=False) == 60


def test_an_item_that_cannot_be_read_is_named():
    assert failure_of(Items(9, lambda index: 1 / (index - 4))).indices == (4,)


def test_memory_does_not_grow_and_there_is_a_bar(capsys):
    peaks = []
    for count in (500, 500, 10_000):
        tracemalloc.start()
        sf.check_dataset(Stream(Items(10**9, picture)), limit=count)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 100_000
    assert "10000/10000" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("collate", "message"),
    [
        (lambda items: torch.stack(items[:1]), "item 1 is dropped"),
        (lambda items: torch.stack(items[:8]), "item 8 is dropped"),
        (lambda items: torch.stack(items[: max(len(items) // 2 * 2, 1)]), "item 15 is dropped"),
        (lambda _items: None, "collate to None"),
    ],
)
@pytest.mark.parametrize("step", [0, 1])
def test_a_collate_that_drops_items_fails(collate, message, step):
    items = [torch.full((2,), float(step * index)) for index in range(40)]
    with pytest.raises(sf.DatasetFailure, match=message):
        sf.check_dataset(items, collate_fn=collate, progress=False)


def test_a_collate_may_leave_out_a_field():
    items = [{"x": torch.ones(2), "path": str(index)} for index in range(40)]
    count = sf.check_dataset(
        items, lambda batch: torch.stack([one["x"] for one in batch]), progress=False
    )
    assert count == 40


def test_ids_in_another_order_fail():
    def collate(batch):
        return {
            "x": torch.stack([one["x"] for one in batch]),
            "id": sorted(one["id"] for one in batch),
        }

    items = [{"x": torch.full((2,), float(index)), "id": f"s{index}"} for index in range(20)]
    with pytest.raises(sf.DatasetFailure, match="another order"):
        sf.check_dataset(items, collate, progress=False)


def test_dropout_that_hides_a_whole_item_is_no_drop():
    def noisy(items):
        return torch.dropout(pad_clips(items)[0], 0.5, True)

    for seed in range(20):
        torch.manual_seed(seed)
        assert sf.check_dataset(Items(16, clip), collate_fn=noisy, progress=False) == 16
