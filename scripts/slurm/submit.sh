#!/usr/bin/env bash
# Submits a night as a Slurm job array, and a job that merges its shards: docs/nightly.md.
set -euo pipefail

here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")

bad_usage() {
  cat >&2 <<EOF
submit: $1
Usage: $0 SHARDS DIR [OPTION...] -- --time DURATION [NIGHTLY ARGUMENT...]

The report goes to DIR, which every node must see. An option is one of
  --cpu, --cuda, --apt, --system, --deps=DIR
                                        the toolchain, as for ./run
  --program=PATH                        a built program, in place of ./run
or else goes to sbatch, such as --cpus-per-task=16 --time=9:00:00.
EOF
  exit 2
}

[[ ${1:-} =~ ^[1-9][0-9]*$ ]] || bad_usage "the number of shards comes first"
[[ -n ${2:-} && $2 != -* ]] || bad_usage "the folder comes second"
shards=$1
out=$(realpath --canonicalize-missing -- "$2")
shift 2

program=("$(realpath -- "$here/../../run")")
must_build=true
for_sbatch=()
for_merge=()
while [[ $# -gt 0 && $1 != -- ]]; do
  case $1 in
    --cpu | --cuda | --apt | --system | --deps=*) program+=("$1") ;;
    --program=*)
      program=("$(realpath -- "${1#*=}")")
      must_build=false
      ;;
    --cpus-per-gpu=* | --mem-per-gpu=* | --gpus*=* | --ntasks-per-gpu=*) for_sbatch+=("$1") ;;
    *) for_sbatch+=("$1") for_merge+=("$1") ;;
  esac
  shift
done
[[ " $* " == ' -- '* && " $* " == *' --time'[\ =]* ]] || bad_usage "the night's --time comes after --"
shift
command -v sbatch >/dev/null || {
  echo "submit: sbatch is not on the PATH" >&2
  exit 3
}

# Here and once, since a node may have no network. A node would build again for its own GPUs.
export TORCH_CUDA_ARCH_LIST=${TORCH_CUDA_ARCH_LIST:-7.5+PTX}
if $must_build; then "${program[@]}" build nightly-programs; fi
mkdir -p -- "$out/logs"
logs=${out//%/%%}/logs
date=$(date -u +%F)

array=$(sbatch --parsable "${for_sbatch[@]}" --array="1-$shards" --output="$logs/shard-%a.log" \
  "$here/shard.sbatch" "$out" "$shards" "$date" "${program[@]}" nightly "$@")
array=${array%%;*}
# With afterok it would wait for ever once a shard had found something, or been cancelled.
merge=$(sbatch --parsable "${for_merge[@]}" --cpus-per-task=1 --gres=none \
  --dependency="afterany:$array" \
  --output="$logs/merge.log" "$here/merge.sbatch" "$out" "$shards" "$date.$array" "${program[@]}")
echo "shards: job $array; merge: job ${merge%%;*}; report: $out/report.html"
