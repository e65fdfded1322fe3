"""Measures `sf.like` on outside libraries, planted mistakes, reported faults and annotations."""

import argparse
import warnings

import library_table
import mistake_table
import torch

PARTS = {
    "libraries": library_table.run,
    "planted": mistake_table.run_planted,
    "unseen": mistake_table.run_unseen,
    "reported": mistake_table.run_reported,
    "annotated": mistake_table.run_annotated,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Of {', '.join(PARTS)}; all by default")
    parser.add_argument("--only", default="", help="A regular expression for the subjects' names")
    parser.add_argument("--verbose", action="store_true", help="Print what like and find print")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    met = [PARTS[part](options.only, options.verbose) for part in options.parts or PARTS]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
