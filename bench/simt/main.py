"""Runs other people's kernels and planted mistakes under simt, and times it."""

import argparse
import os
import sys

from shapefuzz import _simt

PARTS = ["speed", "launches", "planted", "extensions", "liger", "inductor"]


def main() -> int:
    parser = argparse.ArgumentParser("bench simt", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)"
    )
    parser.add_argument(
        "--only", default="", help="just the subjects or mistakes whose name holds this"
    )
    parser.add_argument("--cases", type=int, help="for each subject or mistake")
    parser.add_argument("--beside", metavar="PROGRAM", help="another build's benchmark of launches")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    parts = options.parts or PARTS
    if not _simt.is_active():
        if "extensions" in parts:
            import packages

            packages.install_missing()
        os.execve(sys.executable, sys.orig_argv, {**os.environ, **_simt.variables()})

    # These import torch and Triton, which have to come after simt.
    import mistake_table
    import speed
    import subject_table

    met = []
    for part in parts:
        print(f"\n== {part}", flush=True)
        if part == "speed":
            met.append(speed.beside_the_interpreter())
        elif part == "launches":
            met.append(speed.beside_another_build(options.beside))
        elif part == "planted":
            met.append(mistake_table.run(options.only, options.cases))
        else:
            met.append(subject_table.run(part, options.only, options.cases))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
