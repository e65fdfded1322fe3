"""Reads a dataset once, and tries each new form of item beside the first item."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Collection, Iterator
from typing import Any

from torch.utils.data import DataLoader, IterableDataset, default_collate
from tqdm.auto import tqdm

from shapefuzz._contract import require_fit
from shapefuzz._dataset.drops import first_dropped, is_nothing
from shapefuzz._dataset.fields import Collate, forms_of, name_of
from shapefuzz._dataset.losses import with_other_values
from shapefuzz._dataset.pair import Fault, collated, copied, fault_of
from shapefuzz._results import Failure

__tracebackhide__ = True

#: Past this many, forms are forgotten, and tried again when they recur.
_MOST_FORMS = 1 << 14
#: Items that are collated as they come, for the faults that lie in their values.
_RUN_LENGTH = 16

_Entry = tuple[int, Any]


class DatasetFailure(Failure):
    """`indices` are the items that do not collate, and `field` is where, such as "target.boxes"."""

    __module__ = "shapefuzz"

    def __init__(self, message: str, indices: tuple[int, ...] = (), field: str = "") -> None:
        super().__init__(message)
        self.indices = indices
        self.field = field


def _entries(dataset: Any, limit: int | None) -> Iterator[_Entry]:
    is_indexed = hasattr(dataset, "__getitem__") and hasattr(dataset, "__len__")
    if is_indexed and not isinstance(dataset, IterableDataset):
        items = (dataset[index] for index in range(len(dataset)))
    else:
        items = iter(dataset)
    for index in itertools.islice(itertools.count(), limit):
        try:
            item = next(items)
        except StopIteration:
            return
        except Exception as error:
            message = f"item {index} cannot be read: {type(error).__name__}: {error}"
            raise DatasetFailure(message, (index,)) from error
        # A stream may fill the same buffer again.
        yield index, copied(item)


def _length(dataset: Any, limit: int | None) -> int | None:
    try:
        return len(dataset) if limit is None else min(len(dataset), limit)
    except TypeError:
        return limit


def _failure(one: _Entry, other: _Entry, fault: Fault) -> DatasetFailure:
    field = name_of(fault.path)
    subject = f'the field "{field}"' if field else "the item"
    verdict = "do not collate" if fault.error else "collate wrongly, with no exception"
    lines = [f"items {one[0]} and {other[0]} {verdict}: {subject} {fault.what}"]
    lines += [
        f"  item {index}: {forms_of(item).get(fault.path, 'lacks it')}"
        for index, item in (one, other)
    ]
    return DatasetFailure("\n".join(lines), (one[0], other[0]), field)


def _expect_pair(
    collate: Collate, one: _Entry, other: _Entry, ignored: Collection[str] = ()
) -> None:
    if (fault := fault_of(collate, one[1], other[1], ignored)) is not None:
        raise _failure(one, other, fault) from fault.error


def _expect_itself(collate: Collate, first: _Entry) -> None:
    try:
        collated(collate, [first[1], first[1]])
    except Exception as error:
        raise DatasetFailure(
            f"item 0 does not collate even with itself: {error!r}", (0, 0)
        ) from error


def _expect_run(collate: Collate, first: _Entry, run: list[_Entry]) -> None:
    indices = tuple(index for index, _ in run)
    try:
        batch = collated(collate, [item for _, item in run])
    except Exception as error:
        for one, other in itertools.combinations(dict([first, *run]).items(), 2):
            _expect_pair(collate, one, other)
        message = f"items {indices[0]} to {indices[-1]} do not collate together: {error!r}"
        raise DatasetFailure(message, indices) from error
    if is_nothing(batch) and any(item is not None for _, item in run):
        message = f"items {indices[0]} to {indices[-1]} collate to {batch!r}, which holds no item"
        raise DatasetFailure(message, indices)


def _expect_all_kept(collate: Collate, entries: list[_Entry], pool: list[_Entry]) -> None:
    position = None
    # Whether real items raise is for the other steps to find.
    with contextlib.suppress(Exception):
        # The made-up item serves a dataset whose items are all alike.
        others = [*(item for _, item in pool), with_other_values(entries[0][1], 1)]
        items = [item for _, item in entries]
        position = first_dropped(functools.partial(collated, collate), items, others)
    if position is not None:
        indices = tuple(index for index, _ in entries)
        raise DatasetFailure(
            f"item {indices[position]} is dropped from the batch of items "
            f"{', '.join(map(str, indices))}: another item in its place gives the same batch",
            indices,
        )


def check_dataset(
    dataset: Any,
    collate_fn: Collate | None = None,
    *,
    limit: int | None = None,
    ignore: str | Collection[str] = (),
    progress: bool = True,
) -> int:
    """Reads a map-style or iterable dataset once, in constant memory, and counts its items.

    Raises `DatasetFailure` for the first two items that `collate_fn` (by default, a DataLoader's)
    refuses, of which it drops one, or of which it drops, changes or broadcasts a field.
    `limit` ends an endless dataset.
    `ignore` names fields of the batch that are meant to depend on the other items.
    """
    if isinstance(dataset, DataLoader):
        dataset, collate_fn = dataset.dataset, collate_fn or dataset.collate_fn
    collate = collate_fn or default_collate
    require_fit(collate, ["items"])
    ignored = [ignore] if isinstance(ignore, str) else ignore
    first: _Entry | None = None
    seen: set[int] = set()
    run: list[_Entry] = []
    count = 0
    with tqdm(
        total=_length(dataset, limit), unit="item", desc="check_dataset", disable=not progress
    ) as bar:
        for entry in _entries(dataset, limit):
            form = hash(frozenset(forms_of(entry[1]).items()))
            if first is None:
                first = entry
                _expect_itself(collate, first)
            elif form not in seen or count < _RUN_LENGTH:
                _expect_pair(collate, first, entry, ignored)
                _expect_all_kept(collate, [first, entry], [first, entry])
                if len(seen) == _MOST_FORMS:
                    seen.clear()
                seen.add(form)
            run.append(entry)
            if len(run) == _RUN_LENGTH:
                _expect_run(collate, first, run)
                if count < _RUN_LENGTH:
                    _expect_all_kept(collate, run, run)
                    _expect_all_kept(collate, run[1:], run)
                # One stays, so that the last run is never a single item.
                del run[:-1]
            count += 1
            bar.update()
    if first is None:
        raise ValueError("the dataset has no item, so nothing was checked")
    # A single item has no other to be collated with but itself.
    run = run * 2 if count == 1 else run
    if len(run) > 1:
        _expect_run(collate, first, run)
        _expect_all_kept(collate, run, run)
    return count
