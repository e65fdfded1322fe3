# shellcheck shell=bash
# The toolchain of a Debian or Ubuntu machine with no conda: its own packages, and pip's torch.

# Debian 12's Highway and Google Benchmark are too old, so there CMake fetches both with git.
apt_packages=(cmake ninja-build ccache git ca-certificates python3-venv python3-dev libfmt-dev
  libcli11-dev nlohmann-json3-dev libpugixml-dev libeigen3-dev libhwy-dev
  librapidcheck-dev libgtest-dev libgmock-dev libbenchmark-dev)
# The first that is installed, else the first that apt has.
clang_versions=(19 20 18)

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' -- "$1" 2>/dev/null) == installed ]]; }

is_offered() { [[ $(LC_ALL=C apt-cache policy -- "$1") == *'Candidate: '[0-9]* ]]; }

# Prints the first version whose clang passes the test that is named.
first_clang() {
  local version
  for version in "${clang_versions[@]}"; do
    if "$1" "clang-$version"; then
      printf '%s' "$version"
      return
    fi
  done
  return 1
}

as_root() {
  if [[ $EUID -eq 0 ]]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    could_not_run "there is no sudo; as root, run: $*"
  fi
}

# Sets clang_version.
install_system_packages() {
  local package missing=() updated=false
  if ! clang_version=$(first_clang is_installed || first_clang is_offered); then
    say "updating apt's lists, as root, to look for clang"
    as_root apt-get update -qq >&2 && updated=true
    clang_version=$(first_clang is_offered) ||
      could_not_run "apt has none of clang ${clang_versions[*]}; install micromamba, or use --system"
  fi
  for package in "${apt_packages[@]}" {clang,lld,llvm}-"$clang_version" \
    {libclang-rt,libomp}-"$clang_version"-dev; do
    is_installed "$package" || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  say "installing with apt-get, as root: ${missing[*]}"
  # After an interrupted install, apt refuses to work until dpkg has finished that.
  local install='dpkg --configure -a && apt-get install -qq --no-install-recommends'
  $updated || install="apt-get update -qq; $install"
  as_root env DEBIAN_FRONTEND=noninteractive sh -c "$install ${missing[*]}" >/dev/null ||
    could_not_run "apt-get could not install ${missing[*]}"
}

# A LibTorch of the wheel's files, without the part that needs the CUDA Toolkit.
link_cpu_torch() {
  local prefix=$1 packages config=share/cmake/Torch
  packages=$("$prefix/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))') &&
    ln -s -- "$packages" "$prefix/packages" &&
    mkdir -p -- "$prefix/libtorch/$config" &&
    ln -s -- "$packages"/torch/{include,lib} "$prefix/libtorch" &&
    cp -- "${root:?}/cmake/cpu_torch/TorchConfig.cmake" \
      "$packages/torch/$config/TorchConfigVersion.cmake" "$prefix/libtorch/$config"
}

create_virtual_environment() {
  local file=$1 prefix=$2
  say "installing with pip (6 GB, once) into $prefix: $(grep -v '^#' "$file" | paste -sd ' ')"
  { /usr/bin/python3 -m venv "$prefix" &&
    "$prefix/bin/python" -m pip install --quiet --requirement "$file" &&
    link_cpu_torch "$prefix"; } >&2 || could_not_run "pip could not install ${file##*/}"
}

enter_apt() {
  local clang_version prefix
  command -v apt-get >/dev/null ||
    could_not_run "needs micromamba, mamba, conda or apt-get; --system uses the torch you have"
  install_system_packages
  prefix=$(environment_of "$root/requirements-apt.txt" create_virtual_environment)
  export PATH=/usr/lib/llvm-$clang_version/bin:$PATH SHAPEFUZZ_PYTHON_PREFIX=$prefix
  cmake_options+=(--preset apt "-DCMAKE_C_COMPILER=/usr/bin/clang-$clang_version"
    "-DCMAKE_CXX_COMPILER=/usr/bin/clang++-$clang_version" "-DPython_EXECUTABLE=$prefix/bin/python"
    "-DCMAKE_PREFIX_PATH=$prefix/libtorch;$prefix/packages/pybind11;$prefix/packages/nvidia/cu13")
}
