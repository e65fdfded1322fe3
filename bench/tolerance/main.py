"""Whether the default tolerance finds small errors, and stays quiet on correct rewrites.

Usage: ./run bench tolerance errors|rewrites [--cases N] [NAME...]
"""

import argparse
import sys
from collections.abc import Iterator

import torch
from functions import Fn, Subject
from subjects import SUBJECTS

import shapefuzz as sf

#: Powers of two by which both sides are multiplied. In f16 the outputs must stay normal numbers.
EXPONENTS = {"f32": (-20, 0, 20), "bf16": (-20, 0, 20), "f16": (-4, 0, 2)}


def scaled(function: Fn, exponent: int) -> Fn:
    def run(*arguments: torch.Tensor) -> torch.Tensor:
        return function(*arguments) * 2.0**exponent

    return run if exponent else function


def search(subject: Subject, function: Fn, dtype: str, exponent: int, cases: int) -> sf.Result:
    return sf.find(
        scaled(function, exponent),
        subject.signature.format(t=dtype),
        ref=scaled(subject.reference, exponent),
        cases=cases,
        fail_fast=True,
        explain_time=0,
    )


def missed_errors(subject: Subject, cases: int) -> Iterator[str | None]:
    for name, function in subject.errors.items():
        for dtype, exponents in EXPONENTS.items():
            for exponent in exponents:
                findings = search(subject, function, dtype, exponent, cases).findings
                is_found = any(finding.cause == "reference" for finding in findings)
                yield None if is_found else f"missed: {name} in {dtype} times 2^{exponent}"


def false_alarms(subject: Subject, cases: int) -> Iterator[str | None]:
    for name, function in subject.others.items():
        for dtype in EXPONENTS:
            findings = search(subject, function, dtype, 0, cases).findings
            yield f"false alarm: {name} in {dtype}\n{findings[0].report}" if findings else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["errors", "rewrites"])
    parser.add_argument("names", nargs="*", help="of the functions to try; all by default")
    parser.add_argument("--cases", type=int, help="1000 for errors, 10000 for rewrites")
    options = parser.parse_intermixed_args()
    run, cases = (missed_errors, 1000) if options.kind == "errors" else (false_alarms, 10_000)
    searches = wrong = 0
    for subject in SUBJECTS:
        if options.names and subject.name not in options.names:
            continue
        for verdict in run(subject, options.cases or cases):
            searches += 1
            if verdict is not None:
                wrong += 1
                print(f"{subject.name}: {verdict}", flush=True)
    print(f"{searches - wrong} of {searches} searches gave the right verdict")
    return 0 if searches and not wrong else 1


if __name__ == "__main__":
    sys.exit(main())
