#!/usr/bin/env bash
# Usage: compile_and_run.sh PROGRAM LIBTORCH_DIR COMPILER FLAG...
# The C++ reproducer of a case must build, with LibTorch alone, the bytes that the property gets.
set -euo pipefail

here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
program=$1
libraries=$2
compiler=$3
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
cd "$scratch"

"$program" replay "$here/inputs.json"
"$program" repro "$here/inputs.json" | tee printed.cpp
sed 's|// Call the function under test here.|std::cerr << dump(x, ids, mask, k, double_, keep);|' printed.cpp >repro.cpp
# It includes the whole of LibTorch, which takes 20 s to compile.
launcher=()
if command -v ccache >/dev/null; then launcher=(ccache); fi
"${launcher[@]}" "$compiler" -std=c++20 -include "$here/dump.h" "${@:4}" -c repro.cpp
"$compiler" repro.o -o repro "$libraries"/lib{torch_cpu,c10}.so "-Wl,-rpath,$libraries"
./repro 2>got.txt
diff wanted.txt got.txt
