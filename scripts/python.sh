#!/usr/bin/env bash
# Usage: python.sh BUILD_DIR [ARGUMENT...]
# Runs the Python of environment-python.yml, with the package that BUILD_DIR holds if one is named.
# `./run --apt` and `./run --system` name their own in SHAPEFUZZ_PYTHON_PREFIX.
set -euo pipefail

root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/environment.sh
source "$root/scripts/environment.sh"

if [[ -n $1 ]]; then export PYTHONPATH=$1/site-packages${PYTHONPATH:+:$PYTHONPATH}; fi
# torch would load the machine's libstdc++ first, which may be too old for the packed libraries.
if [[ -n ${SHAPEFUZZ_DEPS:-} ]]; then
  export LD_LIBRARY_PATH=$SHAPEFUZZ_DEPS/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
prefix=${SHAPEFUZZ_PYTHON_PREFIX:-$(environment_of "$root/environment-python.yml")}
PATH=$prefix/bin:$PATH exec python3 "${@:2}"
