#!/usr/bin/env bash
# Usage: lint.sh BUILD_DIR [--fix] [FILE...]
# Runs clang-format, shellcheck, actionlint, ruff, mypy and clang-tidy, on every file by default.
# --fix reformats.
set -euo pipefail

build_dir=$1
shift
format=(--dry-run --Werror)
ruff_format=(--check)
if [[ ${1:-} == --fix ]]; then
  format=(-i)
  ruff_format=()
  shift
fi
root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
files=()
for file in "$@"; do files+=("$(realpath --relative-to="$root" -- "$file")"); done
cd "$root"
if [[ $# -eq 0 ]]; then files=(run .ci .github bench examples fuzz properties python scripts targets tests); fi

mapfile -t sources < <(find "${files[@]}" -type f -regextype egrep -regex '.*\.(cpp|h|inc|cu|cuh)' | sort)
mapfile -t scripts < <(find "${files[@]}" -type f \( -name '*.sh' -o -name '*.sbatch' -o -name run \) | sort)
mapfile -t modules < <(find "${files[@]}" -type f \( -name '*.py' -o -name '*.pyi' \) | sort)
mapfile -t workflows < <(find "${files[@]}" -type f -path '*workflows/*.yml')

status=0
if [[ ${#sources[@]} -gt 0 ]]; then clang-format "${format[@]}" "${sources[@]}" || status=1; fi
if [[ ${#scripts[@]} -gt 0 ]]; then shellcheck --external-sources "${scripts[@]}" || status=1; fi
if [[ ${#workflows[@]} -gt 0 ]]; then actionlint "${workflows[@]}" || status=1; fi
if [[ ${#modules[@]} -gt 0 ]]; then
  ruff format --quiet --no-cache "${ruff_format[@]}" "${modules[@]}" || status=1
  ruff check --quiet --no-cache "${modules[@]}" || status=1
  scripts/python.sh "" -m mypy --no-error-summary || status=1
fi
python3 scripts/tidy.py "$build_dir" "${sources[@]}" || status=1

if [[ $status -eq 0 ]]; then echo "lint: ${#sources[@]} C++ files, ${#modules[@]} Python files and ${#scripts[@]} scripts are clean"; fi
exit "$status"
