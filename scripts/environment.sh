# shellcheck shell=bash
# The environments of environment*.yml and requirements-apt.txt. Each lives outside the checkout, in
# a folder named for the file's packages, so clones share it and a change of packages makes a new one.

export SHAPEFUZZ_CACHE=${SHAPEFUZZ_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/shapefuzz}

say() { printf 'run: %s\n' "$*" >&2; }

bad_usage() {
  say "$@"
  exit 2
}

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
    could_not_run "needs micromamba, mamba or conda on the PATH; --system uses the torch you have"
  say "installing the packages of ${file##*/} (up to 6 GB, once) into $prefix"
  # So that CUDA's packages install on a machine with no driver, such as a cluster's login node.
  local -x CONDA_OVERRIDE_CUDA=13.0
  case ${tool##*/} in
    micromamba) "$tool" create --yes --quiet --prefix "$prefix" --file "$file" ;;
    *) CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env create --quiet --prefix "$prefix" --file "$file" ;;
  esac >&2 || could_not_run "${tool##*/} could not create the environment"
}

folder_for() {
  local packages
  packages=$(grep -v '^ *#' "$1" | sha256sum)
  printf '%s' "$SHAPEFUZZ_CACHE/env-${packages:0:12}"
}

# environment_of FILE [FUNCTION] prints its folder, which the function creates if it is not there.
environment_of() {
  local file=$1 create=${2:-create_environment} prefix lock
  prefix=$(folder_for "$file")
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p -- "$SHAPEFUZZ_CACHE" ||
      could_not_run "set SHAPEFUZZ_CACHE to a folder that can be written"
    exec {lock}>"$prefix.lock"
    flock "$lock"
    if [[ ! -e $prefix/.complete ]]; then
      # Whatever is there is the remains of an interrupted set-up.
      rm -rf -- "$prefix"
      "$create" "$file" "$prefix"
      touch "$prefix/.complete"
    fi
    exec {lock}>&-
  fi
  printf '%s' "$prefix"
}

enter_environment() {
  CONDA_PREFIX=$(environment_of "$1")
  export CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH
}
