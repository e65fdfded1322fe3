# shellcheck shell=bash
# Configures and builds with the `conda` preset. Silent when there is nothing to do.

build_dir=${root:?}/build/conda

# Two builds in one folder would corrupt it.
with_build_lock() {
  local lock
  mkdir -p -- "$build_dir" || could_not_run "cannot write $build_dir"
  exec {lock}>"$build_dir.lock"
  flock "$lock"
  "$@"
  exec {lock}>&-
}

configure_if_needed() {
  local stamp=$build_dir/configured-for wanted
  wanted="$root $CONDA_PREFIX $(sha256sum <"$root/CMakePresets.json")"
  if [[ -e $stamp && $(<"$stamp") == "$wanted" ]]; then return; fi
  say "configuring"
  cmake -S "$root" --preset conda --fresh >"$build_dir/configure.log" 2>&1 || {
    cat "$build_dir/configure.log" >&2
    could_not_run "CMake could not configure the project"
  }
  printf '%s' "$wanted" >"$stamp"
}

run_ninja() {
  local quiet=(--quiet) jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
  configure_if_needed
  # This brings the list of files up to date, so that the dry run below tells the truth.
  ninja -C "$build_dir" build.ninja >"$build_dir/configure.log" 2>&1 || {
    cat "$build_dir/configure.log" >&2
    could_not_run "CMake could not configure the project"
  }
  [[ $# -gt 0 ]] || return 0
  if [[ -t 2 ]]; then quiet=(); fi
  if [[ $1 != all && ! -e $build_dir/bin/${!#} ]]; then say "building ${*}; the first time takes minutes"; fi
  (cd "$build_dir" && ninja -j "$jobs" "${quiet[@]}" "$@" >&2) || could_not_run "the build failed"
}

configure() { with_build_lock run_ninja; }
build() { with_build_lock run_ninja "$@"; }
