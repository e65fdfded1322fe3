# shellcheck shell=bash
# The conda-forge environment of environment.yml. It lives outside the checkout, in a folder named
# for the file's packages, so clones share it and a change of packages makes a new one.

cache_dir=${SHAPEFUZZ_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/shapefuzz}

say() { printf 'run: %s\n' "$*" >&2; }

could_not_run() {
  say "$@"
  exit 3
}

conda_tool() {
  local tool
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    if [[ -n $tool ]] && command -v -- "$tool"; then return; fi
  done
  return 1
}

create_environment() {
  local file=$1 prefix=$2 tool
  tool=$(conda_tool) ||
    could_not_run "needs micromamba, mamba or conda on the PATH; docs/building.md has other ways"
  say "installing LibTorch, clang and the rest of environment.yml (3.5 GB, once) into $prefix"
  # Whatever is there is the remains of an interrupted set-up.
  rm -rf -- "$prefix"
  case ${tool##*/} in
    micromamba) "$tool" create --yes --quiet --prefix "$prefix" --file "$file" ;;
    *) CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env create --quiet --prefix "$prefix" --file "$file" ;;
  esac >&2 || could_not_run "${tool##*/} could not create the environment"
  touch "$prefix/.complete"
}

enter_environment() {
  local checkout=$1 packages prefix lock
  packages=$(grep -v '^ *#' "$checkout/environment.yml" | sha256sum)
  prefix=$cache_dir/env-${packages:0:12}
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p -- "$cache_dir" || could_not_run "set SHAPEFUZZ_CACHE to a folder that can be written"
    exec {lock}>"$prefix.lock"
    flock "$lock"
    [[ -e $prefix/.complete ]] || create_environment "$checkout/environment.yml" "$prefix"
    exec {lock}>&-
  fi
  export CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH
  # With paths relative to the checkout, clones share compiled files too.
  export CCACHE_DIR=${CCACHE_DIR:-$cache_dir/ccache} CCACHE_BASEDIR=$checkout CCACHE_NOHASHDIR=1
  export SHAPEFUZZ_CACHE=$cache_dir
}
