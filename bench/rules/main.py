"""Compares the rule of each planted fault with the one that its author gives."""

import argparse
import collections
import itertools
import random
from collections.abc import Iterator

import faults  # noqa: F401
from fault import FAULTS, Fault

import shapefuzz as sf

SAMPLES = 60_000
#: The share that must be exactly right. None may be wrong.
GOAL = 0.9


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


def grade(fault: Fault, rule: str | None) -> str:
    if rule is None:
        return "none"
    found, truth, valid = (
        compile(text, "rule", "eval") for text in (rule, fault.rule, fault.where)
    )
    if not set(found.co_names) <= set(fault.dims):
        return "wrong"
    differ = (
        bool(eval(found, {}, point)) != bool(eval(truth, {}, point))
        for point in points(fault)
        if eval(valid, {}, point)
    )
    return "wrong" if any(differ) else "right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="Only these faults")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--explain-time", default="3s")
    options = parser.parse_args()
    grades: collections.Counter[str] = collections.Counter()
    for fault in FAULTS:
        name = fault.function.__name__
        if options.names and name not in options.names:
            continue
        result = sf.find(
            fault.function,
            fault.signature,
            ref=fault.ref,
            props=fault.props,
            seed=options.seed,
            cases=20_000,
            fail_fast=True,
            explain_time=options.explain_time,
        )
        rule = result.findings[0].rule if result.findings else None
        verdict = grade(fault, rule) if result.findings else "not found"
        grades[verdict] += 1
        print(f"{verdict:<10}{name:<46} {fault.rule:<44} {rule or ''}", flush=True)
    print(", ".join(f"{grades[word]} {word}" for word in ("right", "none", "wrong", "not found")))
    if grades["wrong"] > 0 or grades["right"] < GOAL * grades.total():
        raise SystemExit(1)


if __name__ == "__main__":
    main()
