#!/usr/bin/env bash
# Usage: wheel_test.sh [VENV]
# In a virtual environment with the index's own torch, installs a wheel built from the last commit,
# and then that commit from a git URL. After each, the README's Python example must find its fault.
# It downloads gigabytes and compiles twice, so `./run test` leaves it out.
set -euo pipefail

checkout=$(realpath -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/../..")
work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
venv=$(realpath -m -- "${1:-$work/venv}")
cd "$work"
[[ -e $venv/bin/python ]] || python3 -m venv "$venv"
pip=("$venv/bin/python" -m pip --quiet)
"${pip[@]}" install torch pytest

fail() {
  echo "wheel_test: $*" >&2
  exit 1
}

example_finds_its_fault() {
  rm -rf .shapefuzz
  awk '/^```python/ { on = 1; next } on && /^```/ { exit } on' "$checkout/README.md" >test_readme.py
  "$venv/bin/python" -m pytest --quiet test_readme.py >log || true
  cat log
  grep -q 'fails when B > 1' log || fail "the example did not find its fault"
}

git clone --quiet "$checkout" source
"${pip[@]}" wheel --no-deps --wheel-dir dist ./source
"${pip[@]}" uninstall --yes shapefuzz
"${pip[@]}" install dist/*.whl
if ldd "$venv"/lib/python*/site-packages/shapefuzz/_core*.so | grep -E 'torch|conda|/env-'; then
  fail "the module links a library that a user may lack"
fi
example_finds_its_fault

"${pip[@]}" uninstall --yes shapefuzz
"${pip[@]}" install "git+file://$work/source"
example_finds_its_fault
echo "wheel_test: passed"
