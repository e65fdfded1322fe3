#!/usr/bin/env bash
# Usage: hunt.sh BUILD_DIR RUN VERB [FILE.py...] [ARGUMENT...]
# Runs a verb on the suites of examples/libraries, with their libraries installed. RUN is how the
# user starts ./run.
set -euo pipefail

root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
suites=$(realpath --relative-base=. -- "$root/examples/libraries")
build_dir=$1
# What a finding prints as the command that replays it.
export SHAPEFUZZ_COMMAND="$2 hunt"
shift 2

run_python() { exec "$root/scripts/pypi-python.sh" "$1" "$suites/requirements.txt" "${@:2}"; }

files=() words=() before=
for word in "$@"; do
  if [[ ${word%%::*} == *.py && $word != --* && ! $before =~ ^--(note|name|statement)$ ]]; then
    files+=("$word")
  else
    words+=("$word")
  fi
  before=$word
done
if [[ ${#files[@]} -gt 0 ]]; then SHAPEFUZZ_COMMAND+=$(printf ' %q' "${files[@]}"); fi

case ${words[0]:-} in
  confirm)
    [[ ${#files[@]} -gt 0 ]] || files=("$suites"/confirm/*.py)
    # With no build, shapefuzz cannot be imported. In the usual mode of import, a script that is
    # named for a library would hide it.
    run_python "" -m pytest --import-mode=importlib --noconftest "${files[@]}" "${words[@]:1}"
    ;;
  replay)
    words+=(--strict)
    [[ " ${words[*]}" == *' --corpus'[\ =]* ]] || words+=(--corpus "$suites/shapefuzz-corpus")
    ;;
esac
[[ ${#files[@]} -gt 0 ]] || files=("$suites/")
run_python "$build_dir" -m shapefuzz "${files[@]}" "${words[@]}"
