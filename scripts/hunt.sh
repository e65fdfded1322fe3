#!/usr/bin/env bash
# Usage: hunt.sh BUILD_DIR RUN VERB [FILE.py...] [ARGUMENT...]
# Runs a verb on the suites of examples/libraries, with their libraries installed. RUN is how the
# user starts ./run.
set -euo pipefail

root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/environment.sh
source "$root/scripts/environment.sh"
suites=$(realpath --relative-base=. -- "$root/examples/libraries")
build_dir=$1
# What a finding prints as the command that replays it.
export SHAPEFUZZ_COMMAND="$2 hunt"
shift 2

run_python() { exec "$root/scripts/pypi-python.sh" "$1" "$suites/requirements.txt" "${@:2}"; }

# build_extension FILE FOLDER builds $pin from its sdist, under simt so that it keeps its PTX.
build_extension() {
  say "building $pin with pip (minutes, once) into $2"
  local nvcc host=${CONDA_PREFIX:-}/bin/$HOSTTYPE-conda-linux-gnu
  nvcc=$(command -v nvcc) || could_not_run "$pin needs nvcc on the PATH"
  local -x CUDA_HOME=${nvcc%/bin/nvcc}
  # torch looks only in $CUDA_HOME/include, where conda's toolkit has no headers.
  local -x CPATH=${CPATH:+$CPATH:}$CUDA_HOME/targets/$HOSTTYPE-linux/include
  if [[ -x $host-g++ ]]; then local -x CC=$host-gcc CXX=$host-g++; fi
  # A cached wheel may have been built without simt.
  (run_python "$build_dir" -m shapefuzz simt -- python3 -m pip install --quiet --target "$2" \
    --no-cache-dir --no-build-isolation --no-deps --no-binary :all: "$pin") >&2 ||
    could_not_run "pip could not build $pin"
}

# Prints the start of each id that the command asks for; or an empty line, which fits every id.
starts_of_ids() {
  local word before=
  for word in "${files[@]}"; do basename -- "${word%%::*}" .py; done
  [[ ${#files[@]} -eq 0 ]] || return 0
  for word in "${words[@]:1}"; do
    if [[ $before =~ ^--(corpus|out|json|junit|note|name|statement|when)$ ]]; then
      :
    elif [[ $word == test_* ]]; then
      echo "${word%%[/*?[]*}"
    elif [[ -e $word && ${words[0]} =~ ^(replay|shrink|explain|repro|corpus)$ ]]; then
      grep -rhoP --include='*.json' '"property": *"\K[^/]*' -- "$word"
    fi
    before=$word
  done | grep . || echo
}

# Each has a folder of its own, so that a command waits only for those that it uses.
add_extensions() {
  local pin name start starts folder
  starts=$(starts_of_ids)
  while read -r -u 3 pin; do
    name=${pin%%==*}
    while read -r start; do
      [[ test_cuda_${name//-/_} == "$start"* ]] || continue
      folder=$(environment_of <(cat "$suites/requirements.txt" - <<<"$pin") build_extension)
      export PYTHONPATH=$folder${PYTHONPATH:+:$PYTHONPATH}
      break
    done <<<"$starts"
  done 3< <(grep '^[^#]' "$suites/requirements-cuda.txt")
}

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
[[ ${words[0]:-} =~ ^(merge|report|help)$ || " ${words[*]} " =~ \ (-h|--help)\  ]] || add_extensions
[[ ${#files[@]} -gt 0 ]] || files=("$suites/")
run_python "$build_dir" -m shapefuzz "${files[@]}" "${words[@]}"
