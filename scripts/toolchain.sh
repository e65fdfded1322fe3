# shellcheck shell=bash
# Chooses what to build with: conda (--cpu), cuda, apt or system. Sets build_dir and cmake_options.

# shellcheck source=scripts/environment.sh
source "${root:?}/scripts/environment.sh"
# shellcheck source=scripts/apt.sh
source "$root/scripts/apt.sh"

toolchain=
deps=
toolchain_options=()

read_toolchain_options() {
  while [[ $# -gt 0 ]]; do
    case $1 in
      --cpu | --cuda | --apt | --system)
        [[ -z $toolchain ]] || bad_usage "give only one of --cpu, --cuda, --apt and --system"
        toolchain=${1#--}
        toolchain=${toolchain/cpu/conda}
        ;;
      --deps | --deps=*)
        deps=${1#--deps=}
        if [[ $1 == --deps ]]; then
          toolchain_options+=("$1")
          shift
          deps=${1:-}
        fi
        [[ -e $deps/packed-by-shapefuzz ]] ||
          bad_usage "--deps needs a folder that pack-deps wrote; \"$deps\" is none"
        deps=$(realpath -- "$deps")
        ;;
      *) break ;;
    esac
    toolchain_options+=("$1")
    shift
  done
  [[ -z $deps || $toolchain == system ]] || bad_usage "--deps goes with --system"
}

has_gpu() { [[ $(nvidia-smi -L 2>/dev/null) == *'GPU '[0-9]* ]]; }

gpu_capabilities() {
  if has_gpu; then nvidia-smi --query-gpu=compute_cap --format=csv,noheader | sort -uV; fi
}

is_too_old_for_cuda_13() { [[ $(gpu_capabilities) =~ ^([1-6]\.|7\.[0-4]) ]]; }

# Code for this machine's GPUs; with none, for the oldest that CUDA 13 has, and PTX for the rest.
choose_architectures() {
  local found
  found=$(gpu_capabilities | paste -sd ';')
  [[ $found =~ ^[0-9.\;]+$ ]] || found=7.5+PTX
  export TORCH_CUDA_ARCH_LIST=${TORCH_CUDA_ARCH_LIST:-$found}
  cmake_options+=("-DTORCH_CUDA_ARCH_LIST=$TORCH_CUDA_ARCH_LIST")
}

# Without importing it, which takes seconds.
system_torch() {
  if [[ -n ${Torch_ROOT:-} ]]; then
    printf '%s' "$Torch_ROOT"
  else
    python3 -c 'import importlib.util as u; print(u.find_spec("torch").submodule_search_locations[0])' \
      2>/dev/null
  fi
}

# The module needs Python's headers, and pybind11 from pack-deps or from pip.
choose_system_python() {
  local python pybind11=$deps/share/cmake/pybind11
  if [[ -z $deps || ! -d $pybind11 ]]; then
    pybind11=$(python3 -m pybind11 --cmakedir 2>/dev/null) || return 0
  fi
  python=$(python3 -c 'import os, sys, sysconfig
assert sys.version_info >= (3, 10) and os.path.exists(sysconfig.get_path("include") + "/Python.h")
print(sys.executable)' 2>/dev/null) || return 0
  cmake_options+=(-DSHAPEFUZZ_PYTHON=ON "-DPython_EXECUTABLE=$python" "-Dpybind11_DIR=$pybind11")
  export SHAPEFUZZ_PYTHON_PREFIX=${python%/bin/*} SHAPEFUZZ_DEPS=$deps
}

enter_system() {
  local tool torch
  for tool in cmake ninja "${CXX:-c++}"; do
    command -v -- "$tool" >/dev/null || could_not_run "--system needs $tool on the PATH"
  done
  torch=$(system_torch) ||
    could_not_run "--system found no torch for python3; or set Torch_ROOT to a LibTorch folder"
  cmake_options=(--preset default "-DTorch_ROOT=$torch" "-DSHAPEFUZZ_DEPS=$deps"
    "-DCMAKE_CXX_COMPILER=$(command -v -- "${CXX:-c++}")")
  if command -v ccache >/dev/null; then cmake_options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  choose_system_python
  choose_architectures
}

system_has_cuda() {
  local torch
  torch=$(system_torch) && [[ -e $torch/lib/libtorch_cuda.so ]] &&
    { command -v nvcc >/dev/null || [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]]; }
}

# choose_toolchain NEED, which is cuda, clang or empty.
choose_toolchain() {
  local need=$1 file=$root/environment.yml
  toolchain=conda
  if has_gpu && ! is_too_old_for_cuda_13; then toolchain=cuda file=$root/environment-cuda.yml; fi
  # A job of a scheduler may have the environment and not the tool.
  if conda_tool >/dev/null || [[ -e $(folder_for "$file")/.complete ]]; then return; fi
  toolchain=apt
  has_gpu || return 0
  if [[ $need != clang ]] && system_has_cuda; then
    toolchain=system
  elif [[ $need == cuda ]]; then
    could_not_run "there is a GPU, but no toolchain with CUDA; install micromamba, or else nvcc and" \
      "a torch with CUDA for python3"
  else
    say "there is no conda, so this uses --apt, which leaves the GPU unused; install micromamba to use it"
  fi
}

# enter_toolchain NEED
enter_toolchain() {
  [[ -n $toolchain ]] || choose_toolchain "$1"
  build_dir=$root/build/$toolchain
  case $toolchain in
    conda)
      enter_environment "$root/environment.yml"
      cmake_options=(--preset conda "-DCMAKE_PREFIX_PATH=$CONDA_PREFIX")
      ;;
    cuda)
      if is_too_old_for_cuda_13; then
        could_not_run "CUDA 13 needs a GPU of compute capability 7.5; use --system, with your own torch"
      fi
      enter_environment "$root/environment-cuda.yml"
      cmake_options=(--preset cuda "-DCMAKE_PREFIX_PATH=$CONDA_PREFIX")
      choose_architectures
      ;;
    apt) enter_apt ;;
    system) enter_system ;;
  esac
  use_ccache
}

# The program prints commands under this name. A name is one word, so options go into a script.
name_to_paste() {
  if [[ ${#toolchain_options[@]} -eq 0 ]]; then
    printf '%s' "$0"
    return
  fi
  local script=$build_dir/run
  {
    printf '#!/usr/bin/env bash\nexec %q --%s' "$root/run" "${toolchain/conda/cpu}"
    if [[ -n $deps ]]; then printf ' --deps %q' "$deps"; fi
    printf ' "$@"\n'
  } >"$script.$$"
  chmod +x "$script.$$"
  mv -- "$script.$$" "$script"
  realpath --relative-base=. -- "$script" | sed 's|^run$|./run|'
}
