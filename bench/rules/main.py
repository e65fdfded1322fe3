"""Compares the rule of each planted fault with the one that its author gives."""

import argparse
import collections
import contextlib
import itertools
import os
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator

import faults  # noqa: F401
import more_faults  # noqa: F401
from fault import FAULTS, Fault

import shapefuzz as sf

SAMPLES = 60_000
#: The share that must be exactly right. None may be wrong.
GOAL = 0.9
#: The share that must shrink to the same case from every seed.
GOAL_OF_MINIMA = 0.95


def points(fault: Fault) -> Iterator[dict[str, int]]:
    """Every combination of the first values of each dim, and random ones at every scale."""
    names = list(fault.dims)
    side = round(SAMPLES ** (1 / len(names)))
    for values in itertools.product(*(fault.dims[name][:side] for name in names)):
        yield dict(zip(names, values, strict=True))
    chance = random.Random(0)
    for _ in range(SAMPLES):
        point = {
            name: chance.choice(values[: 2 ** chance.randint(1, 13)])
            for name, values in fault.dims.items()
        }
        one, other = chance.choice(names), chance.choice(names)
        near = point[other] * chance.choice([1, 1, 2]) + chance.randint(-1, 1)
        if chance.random() < 0.3 and near in fault.dims[one]:
            point[one] = near
        yield point


def grade(fault: Fault, finding: sf.Finding) -> str:
    if finding.rule is None:
        return "none"
    where = fault.where
    if fault.raises:
        # A rule says nothing of the dims that fail in another way.
        other = f"not ({fault.raises})" if finding.kind == "exception" else fault.raises
        where = f"({where}) and not (({fault.rule}) and ({other}))"
    found, truth, valid = (
        compile(text, "rule", "eval") for text in (finding.rule, fault.rule, where)
    )
    if not set(found.co_names) <= set(fault.dims):
        return "wrong"
    differ = (
        bool(eval(found, {}, point)) != bool(eval(truth, {}, point))
        for point in points(fault)
        if eval(valid, {}, point)
    )
    return "wrong" if any(differ) else "right"


def finding_of(fault: Fault, seed: int, options: sf.Options) -> sf.Finding | None:
    result = sf.find(
        fault.function,
        fault.signature,
        ref=fault.ref,
        props=fault.props,
        **{"seed": seed, "cases": 20_000, "fail_fast": True, **options},
    )
    return result.findings[0] if result.findings else None


@contextlib.contextmanager
def loaded(processes: int) -> Iterator[None]:
    """This process and its workers share one core with others that never rest."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    others = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(processes)
    ]
    try:
        yield
    finally:
        for other in others:
            other.kill()
            other.wait()
        os.sched_setaffinity(0, cores)


def explanation_of(finding: sf.Finding | None) -> object:
    return finding and (finding.calls_to_explain, finding.report.partition("  shrunk ")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="Only these faults, or those of these files")
    parser.add_argument("--seed", type=int, default=0, help="Of the finding that is explained")
    parser.add_argument("--seeds", type=int, default=1, help="That must reach the same minimum")
    parser.add_argument("--load", type=int, default=0, help="Repeat beside N busy processes")
    parser.add_argument("--explain-time")
    options = parser.parse_args()
    cap: sf.Options = {"explain_time": options.explain_time} if options.explain_time else {}
    chosen = [
        fault
        for fault in FAULTS
        if not options.names
        or {fault.function.__name__, fault.function.__module__} & set(options.names)
    ]
    if not chosen:
        parser.error("no fault has such a name")
    grades: collections.Counter[str] = collections.Counter()
    calls: dict[bool, list[int]] = {False: [], True: []}
    one_minimum = the_same = 0
    for fault in chosen:
        found = finding_of(fault, options.seed, cap)
        rule = found.rule if found else None
        verdict = grade(fault, found) if found else "not found"
        grades[verdict] += 1
        spent = found.calls_to_explain if found else 0
        calls[" and " in fault.rule or " or " in fault.rule].append(spent)
        name = fault.function.__name__
        print(
            f"{verdict:<10}{spent:>5} calls  {name:<46} {fault.rule:<44} {rule or ''}", flush=True
        )
        seeds = range(options.seed + 1, options.seed + options.seeds)
        others = [finding_of(fault, seed, {"explain_time": 0}) for seed in seeds]
        minima = collections.Counter(str(one and one.case) for one in [found, *others])
        kinds = {one.kind for one in [found, *others] if one} if fault.raises else {"any"}
        if found and all(others) and len(minima) == len(kinds):
            one_minimum += 1
        elif seeds:
            for case, count in minima.most_common():
                print(f"{count:>15} seeds  {case[:200]}")
        if options.load:
            with loaded(options.load):
                again = finding_of(fault, options.seed, {**cap, "jobs": 2})
            the_same += explanation_of(again) == explanation_of(found)
    print(", ".join(f"{grades[word]} {word}" for word in ("right", "none", "wrong", "not found")))
    for is_compound, counts in calls.items():
        if counts:
            kind = "a compound rule" if is_compound else "one condition"
            print(f"{statistics.median(counts):.0f} calls at the median for {kind}")
    if options.seeds > 1:
        print(f"{one_minimum} of {len(chosen)} reach one minimum on all {options.seeds} seeds")
    if options.load:
        print(f"{the_same} of {len(chosen)} are explained alike under load, with two jobs")
    if (
        grades["wrong"] > 0
        or grades["right"] < GOAL * len(chosen)
        or one_minimum < GOAL_OF_MINIMA * len(chosen)
        or (options.load and the_same < len(chosen))
    ):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
