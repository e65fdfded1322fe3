#!/usr/bin/env bash
# Usage: package_test.sh TEST BUILD_DIR [CMAKE ARGUMENT...]
# Uses shapefuzz as another project would, from a temporary folder. TEST is a function below.
set -euo pipefail

test=$1
build_dir=$2
cmake_options=("${@:3}")
here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
checkout=$(realpath -- "$here/../..")
work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
cd "$work"
# So that ccache knows these files again in the next temporary folder.
export CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1

fail() {
  cat log >&2
  echo "package_test: $*" >&2
  exit 1
}

# exits STATUS COMMAND...; the output is left in `log`.
exits() {
  local status=0
  "${@:2}" >log 2>&1 || status=$?
  [[ $status -eq $1 ]] || fail "expected status $1, not $status, from: ${*:2}"
}

# CMake wraps its messages.
said() { tr -s ' \n' ' ' <log | grep -E -- "$1" >/dev/null || fail "the output lacks: $1"; }

install_and_move() {
  exits 0 cmake --install "$build_dir" --prefix "$work/first"
  mv first "moved here"
  prefix="$work/moved here"
  cmake_options+=("-Dshapefuzz_ROOT=$prefix")
}

copy_project() {
  cp -r -- "$here/$1" project
  cp -- "$here/my_tests.cpp" project
}

build_project() {
  exits 0 cmake -S project -B build "${cmake_options[@]}" "$@"
  exits 0 cmake --build build
}

find_keep_and_mend() {
  exits 8 ctest --test-dir build --output-on-failure
  said 'x i64\[B=1, L=33\]'
  local findings
  mapfile -t findings < <(find build/out/my_tests/findings -name '*.json')
  exits 0 build/my_tests corpus add "${findings[@]}"
  [[ -n $(find project/corpus/my_tests -name '*.json') ]] || fail "the project's corpus is empty"
  exits 0 build/my_tests replay
  said '1 known'
  exits 0 ctest --test-dir build --no-tests=error
  if [[ -e $build_dir/bin/shapefuzz-fuzz ]]; then
    mkdir empty
    exits 1 build/my_tests fuzz --corpus empty --time 60s --fail-fast
    said 'x i64\[B=1, L=33\]'
  fi

  build_project -DMENDED=ON
  exits 0 build/my_tests replay
  said '1 fixed'
  if [[ -e build/my_tests-fuzz ]]; then
    exits 0 build/my_tests-fuzz replay
    said '1 fixed'
  fi
}

AProjectOnTheInstalledPackageFindsItsFault() {
  install_and_move
  copy_project installed
  build_project
  exits 0 build/libraries
  find_keep_and_mend
}

# It builds the last commit, not the working tree.
AProjectOnFetchContentFindsItsFault() {
  copy_project fetched
  build_project "-DREPOSITORY=file://$checkout" "-DCOMMIT=$(git -C "$checkout" rev-parse HEAD)"
  [[ -z $(find build -path '*shapefuzz_targets.dir*' -name '*.o') ]] || fail "it built our targets"
  find_keep_and_mend
}

TheKernelsNeedNoLibTorch() {
  install_and_move
  copy_project kernels_only
  build_project -DCMAKE_DISABLE_FIND_PACKAGE_Torch=ON
  exits 0 build/pad
}

AnotherLibTorchIsRefused() {
  install_and_move
  copy_project installed
  mkdir other
  echo 'add_library(torch INTERFACE IMPORTED)' >other/TorchConfig.cmake
  echo 'set(PACKAGE_VERSION 1.13.0)' >other/TorchConfigVersion.cmake
  exits 1 cmake -S project -B build "${cmake_options[@]}" "-DTorch_DIR=$work/other"
  said 'built for LibTorch 2[0-9.]+, but the project uses 1\.13\.0'
}

AnOldLibTorchIsRefused() {
  mkdir old
  echo 'add_library(torch INTERFACE IMPORTED)' >old/TorchConfig.cmake
  echo 'set(PACKAGE_VERSION 2.5.1)' >old/TorchConfigVersion.cmake
  exits 1 cmake -S "$checkout" -B build "${cmake_options[@]}" "-DTorch_DIR=$work/old"
  said 'needs LibTorch 2\.6 or later, and that of .*/old is 2\.5\.1'
}

# This LibTorch was linked with a libstdc++ of the future, as conda's is for an old machine.
ACompilerOlderThanLibTorchIsRefused() {
  mkdir new
  cat >new/CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.25)
project(new C)
file(WRITE future.map "CXXABI_9.9 { future; };")
file(WRITE future.c "void future(void) {}")
file(WRITE torch.c "void future(void); void torch(void) { future(); }")
add_library(future SHARED future.c)
target_link_options(future PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/future.map")
set_target_properties(future PROPERTIES OUTPUT_NAME stdc++ SOVERSION 6)
add_library(torch_cpu SHARED torch.c)
target_link_libraries(torch_cpu future)
EOF
  exits 0 cmake -S new -B new/lib "${cmake_options[@]}"
  exits 0 cmake --build new/lib
  rm new/lib/libstdc++*
  cat >new/TorchConfig.cmake <<'EOF'
add_library(torch INTERFACE IMPORTED)
add_library(torch_cpu SHARED IMPORTED)
set_target_properties(torch_cpu PROPERTIES IMPORTED_LOCATION "${Torch_DIR}/lib/libtorch_cpu.so")
EOF
  cmake_options+=("-DTorch_DIR=$work/new" -DSHAPEFUZZ_KERNELS=OFF -DSHAPEFUZZ_SIMT=OFF)
  mkdir project
  printf 'cmake_minimum_required(VERSION 3.25)\nproject(mine CXX)\nadd_subdirectory("%s" shapefuzz)\n' \
    "$checkout" >project/CMakeLists.txt
  exits 1 cmake -S project -B build "${cmake_options[@]}"
  said 'need a libstdc\+\+ with CXXABI_9\.9, and that of .* is older'
  exits 0 cmake -S project -B build -DSHAPEFUZZ_CHECK_LINK=OFF
}

MissingLibrariesAreNamedTogether() {
  exits 1 cmake -S "$checkout" -B build "${cmake_options[@]}" -DSHAPEFUZZ_TORCH=OFF \
    -DSHAPEFUZZ_FETCH=ON "-DSHAPEFUZZ_MIRROR=file://$work/nowhere" \
    -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,Eigen3}=ON
  said 'Fetching fmt failed'
  said 'apt-get install libfmt-dev libeigen3-dev conda'
}

TheProgramMovesWithItsCorpus() {
  install_and_move
  exits 0 "$prefix/bin/shapefuzz" check collate/reported
  said 'known'
  # Without its own copy of the case, it must not fall back on the checkout's.
  rm -r -- "$prefix/share/shapefuzz/corpus/collate/reported"
  exits 1 "$prefix/bin/shapefuzz" check collate/reported
}

NothingInternalIsInstalled() {
  install_and_move
  exits 1 grep -rF -- "$checkout/" "$prefix"/lib*/cmake
  exits 1 grep -r '#include "' "$prefix/include"
  exits 0 ls "$prefix/include"
  said '^shapefuzz $'
}

"$test"
