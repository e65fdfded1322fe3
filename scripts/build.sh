# shellcheck shell=bash
# Configures and builds with the toolchain's preset. Silent when there is nothing to do.

# A compiler touches a gigabyte of new memory for each file: large pages save a tenth of its time.
with_large_pages() {
  GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864${GLIBC_TUNABLES:+:$GLIBC_TUNABLES} "$@"
}

use_ccache() {
  # With paths relative to the checkout, clones share compiled files too.
  export CCACHE_DIR=${CCACHE_DIR:-$SHAPEFUZZ_CACHE/ccache} CCACHE_BASEDIR=${root:?} CCACHE_NOHASHDIR=1
  # Without this it caches no file that uses a precompiled header.
  export CCACHE_SLOPPINESS=pch_defines,time_macros
}

# Two builds in one folder would corrupt it.
with_build_lock() {
  local lock
  mkdir -p -- "${build_dir:?}" || could_not_run "cannot write $build_dir"
  exec {lock}>"$build_dir.lock"
  flock "$lock"
  "$@"
  exec {lock}>&-
}

configure_if_needed() {
  local stamp=$build_dir/configured-for wanted
  wanted="${root:?} ${cmake_options[*]:?} $(sha256sum <"$root/CMakePresets.json")"
  if [[ -e $stamp && $(<"$stamp") == "$wanted" ]]; then return; fi
  say "configuring"
  cmake -S "$root" -B "$build_dir" "${cmake_options[@]}" --fresh >"$build_dir/configure.log" 2>&1 || {
    cat "$build_dir/configure.log" >&2
    could_not_run "CMake could not configure the project"
  }
  local left_out
  left_out=$(sed -n 's/^-- \(SHAPEFUZZ_[A-Z]*\): OFF$/\1/p' "$build_dir/configure.log" | xargs)
  [[ -z $left_out ]] || say "leaving out what this machine lacks: $left_out"
  printf '%s' "$wanted" >"$stamp"
}

run_ninja() {
  local jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
  configure_if_needed
  # Ninja's lines of progress are marked, to be told from the compiler's own.
  (cd "$build_dir" && NINJA_STATUS='@@ %f/%t ' with_large_pages ninja -j "$jobs" "$@") 2>&1 |
    show_progress || could_not_run "the build failed"
}

show_progress() {
  local line started=false how_long=
  [[ -e $build_dir/bin/shapefuzz ]] || how_long="; the first time takes minutes"
  while IFS= read -r line; do
    case $line in
      '@@ '*' Building '* | '@@ '*' Linking '*)
        $started || say "building$how_long"
        started=true
        line=${line#@@ }
        if [[ -t 2 ]]; then printf '\r%s\033[K' "${line%% *}" >&2; fi
        ;;
      '@@ '* | 'ninja: no work to do.' | '-- '* | 'The following files were '* | '  '[+-]*/*) ;;
      *) printf '%s\n' "$line" >&2 ;;
    esac
  done
  if $started && [[ -t 2 ]]; then printf '\r\033[K' >&2; fi
}

configure() { with_build_lock run_ninja build.ninja; }
build() { with_build_lock run_ninja "$@"; }

has_target() {
  configure
  grep -q "^build $1: " "$build_dir/build.ninja"
}

require_target() {
  has_target "$1" || could_not_run "$1 is left out, because $2 is missing; see docs/building.md"
}
