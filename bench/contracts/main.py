"""Runs the contracts on other people's functions, and confirms each finding with plain torch."""

import argparse
import importlib
import re
import sys
import warnings

from subject import Subject

import shapefuzz as sf

#: With the cases for each property. None leaves that to the contract.
PARTS = {
    "collators": 300,
    "metrics": 200,
    "kinematics": 200,
    "optimizers": None,
    "schedulers": None,
}
#: The share that must need no wrapper. No finding may be left unconfirmed.
GOAL = 0.9


def search(subject: Subject, cases: int | None, options: argparse.Namespace) -> tuple[str, int]:
    """Prints its lines. Returns the verdict, and the number of findings."""
    lines = []
    try:
        result = sf.find(
            subject.contract,
            seed=options.seed,
            explain_time=0,
            **({"cases": cases} if cases else {}),
        )
    except RuntimeError as error:
        print(f"{'could not run':<14} {subject.library} {subject.name}\n    {error}", flush=True)
        return "could not run", 0
    verdict = "confirmed" if result.findings else "pass"
    for finding in result.findings:
        text = f"{finding.property.rpartition('/')[2]} {finding.cause}: {finding.message}"
        matching = (one for one in subject.faults if re.search(one.pattern, text, re.DOTALL))
        fault = next((one for one in matching if one.shows()), None)
        if fault is None:
            verdict = "unconfirmed"
        elif (line := f"    {fault.what}") not in lines:
            lines.append(line)
        if fault is None or options.reports:
            lines += [f"      {line[:200]}" for line in str(finding).splitlines()]
    name = f"{subject.library} {subject.name}{' (wrapped)' * subject.wrapped}"
    head = f"{verdict:<14} {name:<60} {result.cases:>6} cases {result.seconds:>5.1f} s"
    print(head, *lines, sep="\n", flush=True)
    return verdict, len(result.findings)


def main() -> int:
    parser = argparse.ArgumentParser("bench contracts", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)"
    )
    parser.add_argument("--only", default="", help="just the subjects whose name matches this")
    parser.add_argument("--cases", type=int, help="for each property")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--reports", action="store_true", help="print confirmed findings too")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    warnings.simplefilter("ignore")
    rows = []
    for part in options.parts or PARTS:
        print(f"\n== {part}", flush=True)
        for subject in importlib.import_module(part).SUBJECTS:
            if re.search(options.only, f"{subject.library} {subject.name}"):
                rows.append((subject, *search(subject, options.cases or PARTS[part], options)))
    if not rows:
        parser.error(f"no subject's name matches {options.only}")
    verdicts = [verdict for _, verdict, _ in rows]
    plain = sum(not one.wrapped and verdict != "could not run" for one, verdict, _ in rows)
    print(
        f"\n{len(rows)} subjects, {plain} with no wrapper, {sum(row[2] for row in rows)} findings:",
        ", ".join(
            f"{verdicts.count(one)} {one}"
            for one in ("pass", "confirmed", "unconfirmed", "could not run")
        ),
    )
    return 0 if plain >= GOAL * len(rows) and "unconfirmed" not in verdicts else 1


if __name__ == "__main__":
    sys.exit(main())
