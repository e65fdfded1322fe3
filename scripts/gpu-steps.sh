# shellcheck shell=bash
# The steps of `./run gpu-check`.

default_gpu_steps=(kernel-tests planted-faults cpp-search fused-properties aten-properties corpus
  compute-sanitizer python simt benchmarks)
# The last tests LibTorch and not this project, and its many faults cost hundreds of contexts.
all_gpu_steps=("${default_gpu_steps[@]}" other-properties)

is_gpu_step() { [[ $1 != *' '* && " ${all_gpu_steps[*]} " == *" $1 "* ]]; }

# command_of_gpu_step NAME BUILD_DIR OUT_DIR sets the array `command`.
# shellcheck disable=SC2034
command_of_gpu_step() {
  local bin=$2/bin
  # A first call loads CUDA's libraries, while the other steps do the same.
  local on_gpu=(--device cuda --memory 16G --out "$3" --json "$3.json")
  # Each worker makes a CUDA context for each target, and again after each failure.
  local search=("$bin/shapefuzz" check --jobs 2 --timeout 1m --no-explain "${on_gpu[@]}")
  case $1 in
    kernel-tests) command=("$bin/kernels-tests" '--gtest_filter=Stream.ACall*') ;;
    planted-faults) command=("$bin/gpu-tests" '--gtest_filter=*/cuda') ;;
    cpp-search) command=(env -C "$2/gpu-check" "$bin/cuda-tests") ;;
    fused-properties) command=("${search[@]}" '*/fused') ;;
    aten-properties) command=("${search[@]}" '*/aten' --cases 200) ;;
    other-properties) command=("${search[@]}" '*/reported' '*/torch_*' --cases 200) ;;
    corpus) command=("$bin/shapefuzz" replay --timeout 1m "${on_gpu[@]}") ;;
    compute-sanitizer)
      command=("$bin/shapefuzz" check '*/fused' --compute-sanitizer --jobs 1 --cases 30 --fail-fast
        --no-explain "${on_gpu[@]}")
      ;;
    python | simt)
      local tests=tests/gpu/test_cuda.py
      [[ $1 == python ]] || tests=tests/simt/isa/test_against_gpu.py
      command=("${root:?}/scripts/python.sh" "$2" -m pytest -q -rfEs -p no:cacheprovider "$root/$tests")
      if ! compgen -G "$2/site-packages/shapefuzz/_core*.so" >/dev/null; then
        command=(sh -c 'echo "the module is not built: it needs Python.h and pybind11"; exit 3')
      fi
      ;;
    benchmarks)
      command=("$bin/bench-kernels" --device cuda --json "$3.json" --benchmark_repetitions=5)
      ;;
  esac
}
