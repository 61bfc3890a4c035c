# shellcheck shell=bash disable=SC2034
# Private conda-forge environments in the cache folder. The user's own are never touched.

conda_advice="put micromamba, mamba or conda on PATH and run this again (no root needed)"

conda_client() {
  local client
  may_install conda || return
  # An activated shell wraps these in functions, which a script cannot see, and exports their paths.
  for client in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    if [[ -n $client ]] && command -v "$client"; then return; fi
  done
  return 1
}

# conda_environment_holds NAME PACKAGE...
conda_environment_holds() {
  local list=$cache_dir/$1/.gemmsweep-packages package
  [[ -f $list ]] || return
  for package in "${@:2}"; do
    grep -qxF -- "$package" "$list" || return
  done
}

# conda_environment NAME PACKAGE...: makes $cache_dir/NAME hold the packages.
conda_environment() {
  conda_environment_holds "$@" && return
  local prefix=$cache_dir/$1 client action=create
  client=$(conda_client) || return
  say "installing from conda-forge into $prefix: ${*:2}"
  mkdir -p "$cache_dir" || return
  if [[ -d $prefix/conda-meta ]]; then action=install; fi
  "$client" "$action" --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "${@:2}" >&2 </dev/null || return
  # Written last, so that an interrupted installation is taken up again.
  printf '%s\n' "${@:2}" >>"$prefix/.gemmsweep-packages"
}

# conda_toolkit RELEASE: leaves nvcc in $cache_dir/cuda-RELEASE/bin.
conda_toolkit() { conda_environment "cuda-$1" "cuda-version=$1" "${cuda_conda_packages[@]}"; }

# conda-forge's clang looks for its own sysroot, but the project's libraries are the system's.
system_clang_flags=(--no-default-config --sysroot=/ --gcc-toolchain=/usr)

# conda_licences PREFIX PACKAGE: the folder, in the client's cache, that holds a package's licences.
conda_licences() {
  sed -nE 's|.*"extracted_package_dir": *"([^"]+)".*|\1/info/licenses|p' \
    "$1/conda-meta/$2"-[0-9]*.json
}
