#!/usr/bin/env bash
# Usage: wheel_test.sh [VENV [TEST...]]
# Installs the last commit in new virtual environments, and runs the manual's first examples there.
# They borrow torch, Triton and pytest from VENV, which stays as it is. TEST is a function below.
# It compiles twice, and without VENV downloads gigabytes, so `./run test` leaves it out.
set -euo pipefail

checkout=$(realpath -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/../..")
work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
lender=$(realpath -m -- "${1:-$work/lender}")
tests=("${@:2}")
[[ $# -gt 1 ]] || tests=(TheWheelNeedsNoCompiler AGitUrlNeedsOnlyACompiler)
cd "$work"
if [[ $# -eq 0 ]]; then
  python3 -m venv "$lender"
  "$lender/bin/pip" --quiet install torch pytest
fi
git clone --quiet "$checkout" source
# shellcheck source=scripts/environment.sh
source source/scripts/environment.sh

fail() {
  cat log >&2
  echo "wheel_test: $*" >&2
  exit 1
}

said() { grep -qF -- "$1" log || fail "the output lacks: $1"; }

site_of() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))'; }

# Makes `venv`, whose bin folder also has these programs of the machine.
new_environment() {
  rm -rf venv .shapefuzz triton-cache
  "$lender/bin/python" -m venv venv
  site_of "$lender" >"$(site_of venv)/borrowed.pth"
  for program in env "$@"; do ln -s -- "$(command -v -- "$program")" venv/bin; done
}

# With nothing else on the PATH. The output is left in `log`.
inside() {
  env -u CC -u CXX -u PYTHONPATH -u LD_LIBRARY_PATH PATH="$work/venv/bin" \
    TRITON_CACHE_DIR="$work/triton-cache" "$@" >log 2>&1
}

first_sample_of() { awk '/^```python/ { on = 1; next } on && /^```/ { exit } on' "source/$1"; }

readme_finds_its_fault() {
  first_sample_of README.md >test_readme.py
  if inside python -m pytest --quiet test_readme.py; then fail "the README's example passed"; fi
  said 'fails when B > 1'
}

triton_finds_its_fault() {
  first_sample_of docs/simt.md >softmax.py
  if inside python softmax.py; then fail "the Triton example passed"; fi
  said 'reaches x[0, 3], one past the end of [1,3]'
  said 'in kernel softmax_kernel with BLOCK=4'
}

# auditwheel reads only the symbols that have a version, and one that glibc 2.28 lacks has none.
needs_only_manylinux() {
  readelf --dynamic --wide "$1" >log
  if grep -E 'RPATH|RUNPATH' log; then fail "$1 looks in a folder of the machine that built it"; fi
  if grep NEEDED log | grep -vE '\[(lib(c|m|dl|rt|pthread|gcc_s)\.|ld-linux)'; then
    fail "$1 links a library that a user may lack"
  fi
  if nm --dynamic --undefined-only "$1" | grep ' U ' | grep -vE '@| _?Py' >log; then
    fail "$1 needs a symbol that none of its libraries has"
  fi
}

TheWheelNeedsNoCompiler() {
  source/run wheel --out dist "$("$lender/bin/python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')"
  "$(folder_for source/environment-wheel.yml)/bin/auditwheel" show dist/*.whl | tr -s ' \n' ' ' >log
  grep -qE 'following platform tag: "manylinux_2_(1[0-9]|2[0-8])_' log || fail "the wheel is not manylinux_2_28"

  new_environment
  local start=$SECONDS site
  inside pip install --only-binary :all: dist/*.whl || fail "pip could not install the wheel"
  readme_finds_its_fault
  echo "wheel_test: installing and the README's finding took $((SECONDS - start)) s"
  start=$SECONDS
  triton_finds_its_fault
  echo "wheel_test: the Triton example's finding took $((SECONDS - start)) s"

  site=$(site_of venv)
  ls "$site"/shapefuzz-*.dist-info/licenses/{NOTICE,nlohmann-json/LICENSE,pybind11/LICENSE} >log 2>&1 ||
    fail "the wheel lacks a licence"
  needs_only_manylinux "$site"/shapefuzz/_core*.so
  needs_only_manylinux "$site/_shapefuzz_simt/libshapefuzz_simt.so"
  readelf --dynamic "$site/_shapefuzz_simt/libshapefuzz_simt.so" >log
  said 'soname: [libcuda.so.1]'
}

AGitUrlNeedsOnlyACompiler() {
  new_environment git sh uname gcc g++ as ld ar ranlib strip
  # Whatever libraries this machine has, or could clone, are ruled out.
  local no_libraries=(-DSHAPEFUZZ_FETCH=OFF -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,nlohmann_json,Eigen3}"=ON")
  local start=$SECONDS
  inside CMAKE_ARGS="${no_libraries[*]}" pip install "git+file://$work/source" ||
    fail "pip could not install from a git URL"
  echo "wheel_test: installing from a git URL took $((SECONDS - start)) s"
  readme_finds_its_fault
  triton_finds_its_fault
}

for test in "${tests[@]}"; do "$test"; done
echo "wheel_test: passed"
