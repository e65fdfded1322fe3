"""Searches the kernels of outside packages, and counts the files that run."""

import collections
import importlib

from packages import PACKAGES
from subject import Subject

import shapefuzz as sf

_GOAL = 0.9
#: Triton compiles anew for many a shape.
_CASES = {"extensions": 100, "liger": 10, "inductor": 5}
_WORST_FIRST = ["could not run", "reported", "pass"]


def _subjects_of(part: str) -> list[Subject]:
    modules = [f"triton_kernels.{part}"]
    if part == "extensions":
        modules = [package.subjects_module for package in PACKAGES]
    return [one for name in modules for one in importlib.import_module(name).SUBJECTS]


def _search(subject: Subject, cases: int) -> tuple[str, str]:
    """The verdict, and what there is to say of it."""
    try:
        result = sf.find(
            subject.function,
            subject.inputs,
            ref=subject.ref,
            rtol=subject.rtol,
            atol=subject.atol,
            device="simt",
            cases=cases,
            fail_fast=True,
            explain_time=0,
            timeout=120,
        )
    except RuntimeError as error:
        return "could not run", f"    {error}"
    if not result.findings:
        return "pass", ""
    finding = result.findings[0]
    lines = [f"{finding.cause} at {finding.dims}", *finding.message.splitlines()[:5]]
    return "reported", "\n".join(f"    {line[:200]}" for line in lines)


def run(part: str, only: str, cases: int | None) -> bool:
    verdicts = collections.defaultdict(list)
    for subject in _subjects_of(part):
        file = f"{subject.package}/{subject.file}"
        name = f"{file} {getattr(subject.function, '__name__', '')}"
        if only not in name:
            continue
        verdict, remark = _search(subject, cases or _CASES[part])
        verdicts[file].append(verdict)
        print(f"{verdict:<14} {name}", *filter(None, [remark]), sep="\n", flush=True)
    counts = collections.Counter(min(each, key=_WORST_FIRST.index) for each in verdicts.values())
    print(
        f"{len(verdicts)} files:", ", ".join(f"{counts[one]} {one}" for one in _WORST_FIRST[::-1])
    )
    return counts["could not run"] <= (1 - _GOAL) * len(verdicts)
