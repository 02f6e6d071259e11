#!/usr/bin/env bash
# Usage: scripts/conda.sh make | run COMMAND...
# `make` gives the build folder ($BUILD) the environment of environment.yml, and fails if it cannot.
# `run` runs the command in that environment, or as it is if the build folder has none.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
link=${BUILD:-build}/conda

if [[ $1 == run ]]; then
  shift
  if [[ -d $link ]]; then
    CONDA_PREFIX=$(readlink "$link")
    export CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH CMAKE_TOOLCHAIN_FILE=$root/cmake/conda.cmake CMAKE_GENERATOR=Ninja
  fi
  exec "$@"
fi

# Outside the checkout, because installed programs go on using its libraries.
read -r version _ < <(cksum "$root/environment.yml")
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/ranksight/conda-$version

if [[ ! -e $prefix/complete ]]; then
  tool=$(command -v micromamba || command -v mamba || command -v conda) || exit 1
  echo "setup: about to install the packages of environment.yml in $prefix. To build without them: make CONDA=no"
  rm -rf "$prefix"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env create --quiet --prefix "$prefix" --file "$root/environment.yml"
  touch "$prefix/complete"
fi

if [[ $(readlink "$link") != "$prefix" ]]; then
  # CMake cannot change the compiler of a folder that it has configured.
  rm -rf "${BUILD:-build}"/{CMakeCache.txt,CMakeFiles}
  mkdir -p "${BUILD:-build}"
  ln -sfn "$prefix" "$link"
fi
echo "setup: using conda-forge. OTF2 is left out unless otf2-config is on the PATH, and so are the tests that need it."
