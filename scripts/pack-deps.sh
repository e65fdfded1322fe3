#!/usr/bin/env bash
# Usage: pack-deps.sh ENVIRONMENT DIR
# Copies the libraries that a build needs beside torch, as a prefix for `./run --system --deps DIR`.
set -euo pipefail

environment=$1
folder=$2
marker=packed-by-shapefuzz
if [[ -e $folder && ! -e $folder/$marker && -n $(ls -A -- "$folder") ]]; then
  echo "run: pack-deps: $folder is there already, and pack-deps did not write it" >&2
  exit 2
fi
mkdir -p -- "$folder" || exit 3
folder=$(realpath -- "$folder")
touch "$folder/$marker"

cd "$environment"
# conda-forge builds for old versions of glibc, but with a new libstdc++, which so comes along.
cp -r --no-dereference --parents --remove-destination -t "$folder" \
  include/{fmt,nlohmann,CLI,eigen3,hwy,gtest,gmock,benchmark,pybind11,rapidcheck,rapidcheck.h,pugi*.hpp} \
  lib/lib{fmt,hwy*,gtest*,gmock*,benchmark*,rapidcheck,pugixml}.so* lib/libstdc++.so.6* \
  lib/cmake/{fmt,hwy,GTest,benchmark,pugixml} share/cmake/{nlohmann_json,CLI11,pybind11} \
  share/{eigen3,rapidcheck}/cmake
rm -f -- "$folder"/lib/*.py
find "$folder/lib" -maxdepth 1 -type f -exec llvm-strip --strip-unneeded {} +

# What is in it, by name and version.
basename -s .json conda-meta/{fmt,nlohmann_json,cli11,eigen,libhwy,gtest,benchmark,rapidcheck,pugixml,pybind11,libstdcxx}-[0-9]*.json \
  >"$folder/$marker"
echo "packed $(du -sm -- "$folder" | cut -f1) MiB; use it with: ./run --system --deps $(printf %q "$folder") VERB"
