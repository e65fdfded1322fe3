#!/usr/bin/env bash
# Usage: compile_and_run.sh PROGRAM COMPILER FLAG...
# The C++ reproducer of a case must build, with LibTorch alone, the bytes that the property gets.
set -euo pipefail

here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
program=$1
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
cd "$scratch"

"$program" replay "$here/inputs.json"
"$program" repro "$here/inputs.json" | tee printed.cpp
sed 's|// Call the function under test here.|std::cerr << dump(x, ids, mask, k, double_, keep);|' printed.cpp >repro.cpp
"$2" -std=c++20 -include "$here/dump.h" repro.cpp -o repro "${@:3}"
./repro 2>got.txt
diff wanted.txt got.txt
