#!/usr/bin/env bash
# Usage: coverage.sh PROGRAM-simt [ARGUMENT OF check...]
# Searches under simt, then lists how many lines of each file's kernels ran, and those that never did.
set -euo pipefail

program=$1
shift
lines=$(mktemp)
trap 'rm -f -- "$lines"' EXIT

status=0
SHAPEFUZZ_COVERAGE=$lines "$program" check --device simt "$@" || status=$?
[[ -s $lines ]] || exit "$((status == 0 ? 3 : status))"

# Each line of the file is "has" or "ran", a path and a number. "ran" sorts first.
sort -t $'\t' -k2,2 -k3,3n -k1,1r -- "$lines" |
  awk -F '\t' -v here="$PWD/" '
    function row(name, all, missed, list) {
      if (index(name, here) == 1) name = substr(name, length(here) + 1)
      if (all > 0) printf "%-48s %6d %6d %7.2f%%%s\n", name, all, missed, 100 * (all - missed) / all, list
    }
    function end_file() { row(file, lines, missed, missed ? list : ""); lines = missed = 0; list = " " }
    BEGIN { printf "%-48s %6s %6s %8s  %s\n", "file", "lines", "missed", "run", "never run" }
    seen[$2, $3]++ { next }
    $2 != file { end_file(); file = $2 }
    { lines++; total_lines++ }
    $1 == "has" { missed++; total_missed++; list = list " " $3 }
    END { end_file(); row("total", total_lines, total_missed, "") }'
exit "$status"
