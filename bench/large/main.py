"""Gives each planted fault of size, and its correct form, a search of one minute."""

import argparse
import time
from typing import Any

from faults import FAULTS

import shapefuzz as sf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="Only these faults")
    parser.add_argument("--cases", type=int, default=50, help="The ordinary ones")
    parser.add_argument("--only", choices=["faulty", "correct"])
    options = parser.parse_args()
    wrong = 0
    for fault in FAULTS:
        for form, dtype in (("faulty", fault.narrow), ("correct", fault.wide)):
            if fault.name not in (options.names or [fault.name]) or options.only not in (
                None,
                form,
            ):
                continue
            start = time.monotonic()
            keywords: dict[str, Any] = {"time": "1m", "cases": options.cases, **fault.keywords}
            result = sf.find(*fault.search(dtype), **keywords, fail_fast=True)
            wrong += bool(result.findings) != (form == "faulty")
            print(f"{fault.name}, {form}: {result.status} in {time.monotonic() - start:.1f} s")
            for finding in result.findings:
                print(f"  found after {finding.seconds_to_find:.1f} s\n{finding.report}")
            for name, lines in result.very_large.items():
                print(f"  {name}", *lines, sep="\n    ", flush=True)
    if wrong:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
