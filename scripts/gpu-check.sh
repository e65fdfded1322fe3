#!/usr/bin/env bash
# Usage: gpu-check.sh BUILD_DIR OUT_DIR LIMIT SECONDS_SO_FAR [STEP...] -- BUILD_COMMAND...
# Builds, runs the steps, and ends within LIMIT seconds of the start of ./run. It leaves two files in
# OUT_DIR: summary.md, and details.tar.gz with the logs, results and findings.
set -euo pipefail

build_dir=$(realpath -- "$1")
out=$2
limit=$3
SECONDS=$4
shift 4
steps=()
while [[ $1 != -- ]]; do
  steps+=("$1")
  shift
done
build_command=("${@:2}")
root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
work=$build_dir/gpu-check

# shellcheck source=scripts/gpu-steps.sh
source "$root/scripts/gpu-steps.sh"
[[ ${#steps[@]} -gt 0 ]] || steps=("${default_gpu_steps[@]}")

record() { printf '%s\n' "$2" "$3" >"$work/$1.result"; }

# A test program exits 0 after it has skipped a test, and after it has run none.
result_of() {
  local status=$1 log=$2
  case $status in
    0)
      if grep -Eq "$skipped_test" "$log"; then echo "NOT RUN"; else echo passed; fi
      ;;
    3 | 127) echo "NOT RUN" ;;
    124) echo "INCOMPLETE: out of time" ;;
    137 | 143) echo "INCOMPLETE: stopped" ;;
    *) echo FAILED ;;
  esac
}
skipped_test='^\[  SKIPPED \]|^\[  PASSED  \] 0 tests|^SKIPPED \['

# start NAME END COMMAND... runs it in the background, until END seconds from the start at most.
start() {
  local name=$1 left=$(($2 - SECONDS))
  if [[ $left -le 0 ]] || $is_interrupted; then
    echo "no time was left for it" >"$work/$name.log"
    record "$name" "NOT RUN" 0
    return
  fi
  (
    began=$SECONDS status=0
    timeout --kill-after 3 "$left" "${@:3}" >"$work/$name.log" 2>&1 </dev/null &
    # timeout has a process group of its own, which the terminal's signals do not reach.
    trap 'kill $!; wait $! || true' TERM
    wait $! || status=$?
    result=$(result_of "$status" "$work/$name.log")
    record "$name" "$result" $((SECONDS - began))
    echo "gpu-check: $name: $result" >&2
  ) &
}

start_step() {
  local command
  command_of_gpu_step "$1" "$build_dir" "$work/$1"
  start "$1" "$2" "${command[@]}"
}

wait_for_all() { until wait; do :; done; }

result() { head -n 1 "$work/$1.result"; }

run_steps() {
  local name end=$1 end_of_tests=$1
  # The benchmarks run alone, since they measure, and so need a share of the time.
  if [[ " ${steps[*]} " == *' benchmarks '* ]]; then end_of_tests=$((end - (end - SECONDS) / 3)); fi
  for name in "${steps[@]}"; do
    if [[ $name != benchmarks ]]; then start_step "$name" "$end_of_tests"; fi
  done
  wait_for_all
  if [[ " ${steps[*]} " == *' benchmarks '* ]]; then start_step benchmarks "$end"; fi
  wait_for_all
}

# Why a test was skipped, or else the last line.
remark_on() {
  local log=$work/$1.log
  { if [[ $(result "$1") == "NOT RUN" ]]; then grep -m 1 -o 'this machine has no GPU' "$log"; else false; fi ||
    tail -n 1 "$log"; } | tr '|' / | cut -c 1-160
}

print_summary() {
  local name
  printf '# GPU check\n\n'
  nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv,noheader 2>/dev/null ||
    echo "nvidia-smi shows no GPU."
  printf '\n%s s of %s on %s cores. The build %s.\n' "$SECONDS" "$limit" "$(nproc)" "$build_news"
  printf 'Each step has its output in NAME.log, in details.tar.gz.\n\n'
  printf '| Step | Result | Seconds | Remark |\n|---|---|---|---|\n'
  for name in "${steps[@]}"; do
    echo "| $name | $(result "$name") | $(tail -n 1 "$work/$name.result") | $(remark_on "$name") |"
  done
  for name in build "${steps[@]}"; do
    if [[ $name == benchmarks ]] && grep -q '^name  ' "$work/$name.log"; then
      printf '\n## %s\n\n~~~\n%s\n~~~\n' "$name" "$(sed -n '/^name  /,$p' "$work/$name.log")"
    elif [[ $(result "$name") == FAILED ]]; then
      printf '\n## %s\n\n~~~\n%s\n~~~\n' "$name" "$(tail -n 30 "$work/$name.log" | cut -c 1-200)"
    fi
  done
}

pack_details() {
  local log
  for log in "$work"/*.log; do
    if [[ $(stat -c %s -- "$log") -gt 2000000 ]]; then
      { head -c 1000000 "$log" && printf '\n[...]\n' && tail -c 1000000 "$log"; } >"$log.cut"
      mv -- "$log.cut" "$log"
    fi
  done
  tar -czf - -C "$build_dir" --exclude='*.result' gpu-check >"$out/details.tar.gz"
}

{ rm -rf -- "$work" "$out/summary.md" "$out/details.tar.gz" && mkdir -p -- "$work" "$out"; } || exit 3
is_interrupted=false
trap 'is_interrupted=true; jobs -p | xargs -r kill 2>/dev/null || true' INT TERM
# What is kept back is for killing what is late, and for the summary.
end=$((limit - 5))

start build "$end" "${build_command[@]}" 2>/dev/null
wait_for_all
if [[ $(result build) == passed ]]; then
  build_news="and the set-up took $SECONDS s"
  run_steps "$end"
else
  build_news="did not finish; the same command goes on from there"
  # ./run gives a compiler's error the status of "could not run".
  if grep -q '^run: the build failed' "$work/build.log" && [[ $(result build) != INCOMPLETE* ]]; then
    build_news=failed
    record build FAILED 0
  fi
  for name in "${steps[@]}"; do
    echo "it was not built" >"$work/$name.log"
    record "$name" "NOT RUN" 0
  done
fi

print_summary >"$out/summary.md" || exit 3
pack_details || exit 3
cat "$out/summary.md"

results=$(for name in build "${steps[@]}"; do result "$name"; done)
if grep -q FAILED <<<"$results"; then exit 1; fi
if grep -vq passed <<<"$results"; then exit 3; fi
