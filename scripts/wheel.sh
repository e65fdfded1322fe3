#!/usr/bin/env bash
# Usage: wheel.sh [--out DIR] [PYTHON VERSION...]
# Builds a manylinux wheel for each version, by default those that pyproject.toml lists.
set -euo pipefail

root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/environment.sh
source "$root/scripts/environment.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

# The glibc is that of environment-wheel.yml.
platform=manylinux_2_28_x86_64
triple=x86_64-conda-linux-gnu
build_dir=$root/build/wheel
mapfile -t supported < <(sed -nE 's/.*"Programming Language :: Python :: (3\.[0-9]+)".*/\1/p' "$root/pyproject.toml")

out=$root/dist
versions=()
while [[ $# -gt 0 ]]; do
  if [[ $1 == --out ]]; then
    [[ -n ${2:-} ]] || bad_usage "wheel: --out needs a folder"
    out=$2
    shift
  elif printf '%s\n' "${supported[@]}" | grep -qxF -- "$1"; then
    versions+=("$1")
  else
    bad_usage "wheel takes --out DIR and these versions of Python: ${supported[*]}"
  fi
  shift
done
[[ ${#versions[@]} -gt 0 ]] || versions=("${supported[@]}")
[[ $(uname -m) == x86_64 ]] || could_not_run "wheel builds on x86-64 alone; elsewhere, use pip wheel"
mkdir -p -- "$out" || could_not_run "cannot write $out"

python_of() {
  local file=$build_dir/python-$1.yml prefix
  # The ABI rules out the build without the GIL.
  printf 'channels: [conda-forge]\ndependencies: ["python=%s", "python_abi=%s=*_cp%s", pip]\n' \
    "$1" "$1" "${1/./}" >"$file"
  prefix=$(environment_of "$file") || exit
  printf '%s' "$prefix/bin/python"
}

build_wheel() {
  local python tool defines=(CMAKE_LINKER_TYPE=LLD CMAKE_CXX_COMPILER_LAUNCHER=ccache)
  python=$(python_of "$1")
  for tool in ar ranlib strip; do defines+=("CMAKE_${tool^^}=$CONDA_PREFIX/bin/$triple-$tool"); done
  say "building the wheel for Python $1; the first takes minutes"
  # Every version is built in the same folder, so that ccache has all but the bindings.
  rm -rf -- "$build_dir/cmake" "$build_dir/plain"
  with_large_pages "$python" -m pip wheel --verbose --no-deps --wheel-dir "$build_dir/plain" \
    "-Cbuild-dir=$build_dir/cmake" "${defines[@]/#/-Ccmake.define.}" "$root" >"$build_dir/$1.log" 2>&1 || {
    cat "$build_dir/$1.log" >&2
    could_not_run "pip could not build the wheel for Python $1"
  }
  # It refuses a wheel that needs more of the system than the platform promises.
  auditwheel repair --plat "$platform" --only-plat --wheel-dir "$out" "$build_dir"/plain/*.whl ||
    could_not_run "auditwheel refused the wheel for Python $1"
}

enter_environment "$root/environment-wheel.yml"
# clang's own settings would make each library look for others in this environment.
flags="--no-default-config --sysroot=$CONDA_PREFIX/$triple/sysroot"
export CC=clang CXX=clang++ CFLAGS=$flags CXXFLAGS=$flags LDFLAGS=
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
use_ccache
for version in "${versions[@]}"; do with_build_lock build_wheel "$version"; done
