#!/usr/bin/env bash
# Usage: pypi-python.sh BUILD_DIR REQUIREMENTS [ARGUMENT...]
# As python.sh, in an environment of packages from PyPI, whose torch has CUDA and brings Triton.
set -euo pipefail

root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/environment.sh
source "$root/scripts/environment.sh"

create_from_pypi() {
  local file=$1 prefix=$2 base
  say "installing with pip (6 GB, once) into $prefix: $(grep -v '^#' "$file" | paste -sd ' ')"
  base=$("$root/scripts/python.sh" "" -c 'import sys; print(sys.base_prefix)')
  { "$root/scripts/python.sh" "" -m venv "$prefix" &&
    "$prefix/bin/python" -m pip install --quiet --requirement "$file"; } >&2 ||
    could_not_run "pip could not install ${file##*/}"
  # The module needs conda's C++ library, where it was built with that, and torch would load the machine's.
  mkdir -p -- "$prefix/runtime/lib"
  if [[ -e $base/lib/libstdc++.so.6 ]]; then ln -s -- "$base/lib/libstdc++.so.6" "$prefix/runtime/lib"; fi
}

prefix=$(environment_of "$2" create_from_pypi)
SHAPEFUZZ_PYTHON_PREFIX=$prefix SHAPEFUZZ_DEPS=$prefix/runtime exec "$root/scripts/python.sh" "$1" "${@:3}"
