#!/usr/bin/env bash
# Usage: gpu-check.sh BUILD_DIR OUT_DIR SECONDS_SO_FAR
# Runs all that needs a GPU, with the programs already built, and writes OUT_DIR/summary.md.
set -euo pipefail

bin=$1/bin
out=$2
build_seconds=$3
root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
mkdir -p -- "$out" || exit 3
steps=()

# Otherwise a test that finds no GPU skips itself, and the summary would call that a pass.
export SHAPEFUZZ_REQUIRE_GPU=1

# start NAME LIMIT PROGRAM ARGUMENT...
start() {
  local name=$1 limit=$2
  shift 2
  steps+=("$name")
  (
    began=$SECONDS status=0 result=
    timeout --kill-after 5 "$limit" "$@" >"$out/$name.log" 2>&1 || status=$?
    case $status in
      0) result=passed ;;
      124 | 137) result="INCOMPLETE: stopped after $limit s" ;;
      3 | 127) result="NOT RUN" ;;
      *) result=FAILED ;;
    esac
    echo "| $name | $result | $((SECONDS - began)) | $(tail -n 1 "$out/$name.log" | tr '|' / | cut -c 1-160) |" \
      >"$out/$name.row"
    echo "gpu-check: $name $result" >&2
  ) &
}

on_gpu=(--device cuda --out "$out")
start kernel-tests 200 "$bin/kernels-tests"
start fused-tests 200 "$bin/fused-tests"
start planted-faults 200 "$bin/gpu-tests" --gtest_filter='*/cuda'
start fused-properties 200 "$bin/shapefuzz" check '*/fused' "${on_gpu[@]}" --json "$out/fused.json"
start other-properties 200 "$bin/shapefuzz" check '*/aten' '*/reported' '*/torch_*' --cases 200 \
  "${on_gpu[@]}" --json "$out/others.json"
start corpus 200 "$bin/shapefuzz" replay "${on_gpu[@]}"
start compute-sanitizer 200 "$bin/shapefuzz" replay "$root"/corpus/*/fused --compute-sanitizer \
  "${on_gpu[@]}"
wait
# Alone, since it measures.
start benchmarks 150 "$bin/bench-kernels" --device cuda --json "$out/benchmarks.json" \
  --benchmark_repetitions=5
wait

{
  echo "# GPU check"
  echo
  nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv,noheader
  echo
  echo "$((build_seconds + SECONDS)) s on $(nproc) cores, $build_seconds s of them to set up and build."
  echo "Each step has its output in NAME.log, beside this file."
  echo
  echo "| Step | Result | Seconds | Last line |"
  echo "|---|---|---|---|"
  for name in "${steps[@]}"; do
    cat "$out/$name.row"
    rm "$out/$name.row"
  done
  printf '\n~~~\n%s\n~~~\n' "$(sed -n '/^name  /,$p' "$out/benchmarks.log")"
} >"$out/summary.md"
cat "$out/summary.md"

if grep -q '^| [a-z-]* | FAILED' "$out/summary.md"; then exit 1; fi
if grep -Eq '^\| [a-z-]* \| (NOT RUN|INCOMPLETE)' "$out/summary.md"; then exit 3; fi
