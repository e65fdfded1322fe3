"""Measures the checks of compiled code on planted faults, their correct forms and modules."""

import argparse
import os
import re
import time

import torch
from subjects import FAULTS, MODULES

import shapefuzz as sf

CHECKS = {
    "compiled": sf.matches_compiled,
    "compiled dynamic": lambda: sf.matches_compiled(dynamic=True),
    "exported": sf.matches_exported,
    "opcheck": sf.opcheck,
}
GOAL_SECONDS = 120


def search(name: str, function: object, signature: str, check: str) -> tuple[bool | None, float]:
    """Whether it found something, or None with no verdict; and the CPU seconds."""
    start, cpu_start = time.monotonic(), sum(os.times()[:4])
    try:
        findings = sf.find(function, signature, props=[CHECKS[check]()]).findings
        is_found, words = bool(findings), "\n".join(map(str, findings))
    except RuntimeError as error:
        is_found, words = None, str(error)
    cpu_seconds = sum(os.times()[:4]) - cpu_start
    verdict = {True: "finding", False: "pass", None: "no verdict"}[is_found]
    cost = f"{time.monotonic() - start:4.0f} s, {cpu_seconds:4.0f} s of CPU"
    print(f"{verdict:<11}{name:<34}{check:<18}{cost}", flush=True)
    if words:
        print(re.sub("(?m)^", "    ", words), flush=True)
    return is_found, cpu_seconds


def run_faults(only: str) -> bool:
    faults = [one for one in FAULTS if re.search(only, one.name)]
    outcomes = [search(one.name, one.make(True), one.signature, one.check) for one in faults]
    in_time = sum(bool(found) and seconds < GOAL_SECONDS for found, seconds in outcomes)
    print(f"{in_time} of {len(faults)} found in under {GOAL_SECONDS} s of CPU")
    return in_time == len(faults) > 0


def run_quiet(subjects: list[tuple[str, object, str, str]]) -> bool:
    passed = sum(search(*subject)[0] is False for subject in subjects)
    print(f"{passed} of {len(subjects)} pass")
    return passed == len(subjects) > 0


def run_correct(only: str) -> bool:
    faults = [one for one in FAULTS if re.search(only, one.name)]
    return run_quiet([(one.name, one.make(False), one.signature, one.check) for one in faults])


def run_modules(only: str, check: str) -> bool:
    modules = [one for one in MODULES if re.search(only, one.name)]
    return run_quiet([(one.name, one.make(), one.signature, check) for one in modules])


PARTS = {
    "faults": run_faults,
    "correct": run_correct,
    "modules": lambda only: run_modules(only, "compiled"),
    "exported": lambda only: run_modules(only, "exported"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Of {', '.join(PARTS)}; all by default")
    parser.add_argument("--only", default="", help="A regular expression for the subjects' names")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    met = [PARTS[part](options.only) for part in options.parts or PARTS]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
