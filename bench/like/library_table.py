"""Gives each subject only its example, and compares the free sizes with their labels."""

import importlib
import inspect
import re
import statistics

import torch
from confirm import is_confirmed
from searching import Search, search
from subject import Subject

from shapefuzz._like.subject import Subject as Call

LIBRARIES = ("timm", "transformers", "torchvision", "monai", "kornia", "torchmetrics")
_GOAL, _GOAL_SECONDS = 0.9, 10


def _size_of(slot, call: Call) -> int:
    value = call.at(slot.path)
    if slot.kind == "axis":
        return value.shape[slot.axis]
    return len(value) if slot.kind == "length" else value


def _not_free(subject: Subject, function, found: Search) -> list[str]:
    """A size is free if dims move all of its axes, and no other."""
    labels = inspect.signature(subject.example).parameters
    if found.inferred is None:
        return list(labels)
    model = found.inferred.model

    def sizes(**changed: int) -> dict:
        example = subject.example(**changed)
        call = Call.of(function, None, example.args, example.kwargs)
        return {slot: _size_of(slot, call) for slot in model.slots}

    usual, missed = sizes(), []
    moved = [set(model.slots_of(dim)) for dim in model.dims.values() if dim.lo < dim.hi]
    for name, label in labels.items():
        own = {
            slot for slot, size in sizes(**{name: 2 * label.default}).items() if size != usual[slot]
        }
        if not own or set().union(*(slots for slots in moved if slots <= own)) != own:
            missed.append(name)
    return missed


def run(only: str, verbose: bool) -> bool:
    searches, whole, confirmed = [], 0, []
    for library in LIBRARIES:
        # Spares the import of a library that the pattern rules out.
        if (named := re.match(r"(\w+)/[^/]*$", only)) and named[1] != library:
            continue
        for subject in importlib.import_module(f"subjects.of_{library}").SUBJECTS:
            name = f"{library}/{subject.name}"
            if not re.search(only, name):
                continue
            function = subject.function()
            torch.manual_seed(1)
            found = search(function, subject.example(), verbose)
            searches.append(found)
            missed = _not_free(subject, function, found)
            whole += not missed and not found.error
            verdict = (
                "no search"
                if found.error
                else f"fixes {','.join(missed)}"
                if missed
                else "all free"
            )
            cost = f"{found.seconds:5.1f} s {found.cases:5} cases"
            print(f"{verdict:<12}{name:<46}{cost}  {found.signature}")
            if found.error:
                print(f"    {found.error}")
            for limit in found.inferred.model.limits if found.inferred else []:
                print(f"    fails on {limit[:110]}")
            for finding in found.findings:
                confirmed.append(is_confirmed(function, found.inferred, finding))
                word = "confirmed" if confirmed[-1] else "UNCONFIRMED"
                message = finding.message.splitlines()[0][:110]
                print(f"    {word} {finding.cause}: {message} {finding.dims}")
            print(end="", flush=True)
    if not searches:
        raise SystemExit(f"no subject's name matches {only}")
    median = statistics.median(one.seconds for one in searches)
    cpu = statistics.median(one.cpu_seconds for one in searches)
    longest = max(one.seconds for one in searches)
    reported = sum(bool(one.findings) for one in searches)
    print(f"{whole} of {len(searches)} have every free size free, and a search")
    print(f"Median {median:.1f} s ({cpu:.1f} s of CPU), longest {longest:.0f} s")
    print(f"{sum(confirmed)} of {len(confirmed)} findings confirmed, in {reported} subjects")
    limited = sum(bool(one.inferred and one.inferred.model.limits) for one in searches)
    print(f"{limited} fail on inputs beyond their example, which is no finding")
    return whole >= _GOAL * len(searches) and median < _GOAL_SECONDS and all(confirmed)
