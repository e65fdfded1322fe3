#!/usr/bin/env bash
# Usage, from the project's root: tidy.sh BUILD_DIR FILE
# Runs clang-tidy on one file, unless it has passed with the same headers, checks and environment.
set -euo pipefail

build_dir=$1
file=$2

# The project's own headers. -MG lets the search skip LibTorch's, which the environment stands for.
mapfile -t inputs < <(clang++ -x c++ -std=c++20 -nostdinc -nostdinc++ --no-default-config -M -MG -w \
  -I. -I{fuzz,properties,targets}/include "$file" | tr -s ' \134' '\n' | sort -u |
  while read -r path; do if [[ -f $path ]]; then echo "$path"; fi; done)
key=$({ echo "$file $CONDA_PREFIX $(command -v clang-tidy)" && cat .clang-tidy "${inputs[@]}"; } | sha256sum)
stamp=$SHAPEFUZZ_CACHE/tidy/${key%% *}
[[ ! -e $stamp ]] || exit 0

# A CUDA file is read as simt compiles it, with <<<>>> rewritten.
remaps=()
if [[ $file == *.cu ]]; then
  while read -r original_and_copy; do
    remaps+=(--extra-arg={-Xclang,-remap-file,-Xclang,"$original_and_copy"})
  done < <(realpath -- "${inputs[@]}" | sed 's/ /\\ /g' |
    "$build_dir/../bin/simt-rewrite" "$build_dir/rewritten/$$")
fi

# Most of the time goes on the libraries' templates, so a template is parsed only where it is used.
lazily=(--extra-arg={-fdelayed-template-parsing,-Wno-delayed-template-parsing-in-cxx20})

if ! report=$(clang-tidy -p "$build_dir" --quiet "${lazily[@]}" "${remaps[@]}" "$file" 2>&1); then
  grep -v ' generated\.$' <<<"$report" >&2
  exit 1
fi
mkdir -p "$(dirname "$stamp")"
touch "$stamp"
