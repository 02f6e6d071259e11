#!/usr/bin/env bash
set -euo pipefail

usage="Usage: ranksight-build-recorder [MPICC]

Builds the recorder for an MPI that is of neither MPICH's family nor Open MPI's, and puts it into this
installation. MPICC is that MPI's compiler, by default mpicc. It must wrap gcc 11 or later, with g++."

fail() {
  echo "ranksight-build-recorder: $1" >&2
  exit 1
}

case ${1-} in
  -h | --help) echo "$usage" && exit 0 ;;
  -*) echo "$usage" >&2 && exit 2 ;;
esac
mpicc=("${@:-mpicc}")
prefix=$(dirname "$(dirname "$(readlink -f "$0")")")
source=$prefix/share/ranksight/probe
plugins=$prefix/lib/ranksight

command -v "${mpicc[0]}" >/dev/null || fail "there is no ${mpicc[0]}. Load your MPI's module, or name its compiler."
[[ -w $plugins ]] || fail "you may not write to $plugins. Copy $prefix to a folder of your own, and run this there."

# Beside its place, so that a job that starts meanwhile never finds half a file.
work=$(mktemp -d "$plugins/.building-XXXXXX")
trap 'rm -rf "$work"' EXIT

# A shared C++ library would take the place of the job's own.
compile() {
  "${mpicc[@]}" -std=c++20 -O2 -DNDEBUG -DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX -DMPI_NO_CPPBIND -fPIC -I"$source/.." \
    "$@" -static-libgcc -l:libstdc++.a -lm -ldl -pthread ||
    fail "${mpicc[0]} failed. It must wrap gcc 11 or later, with g++ and its static library (libstdc++-static on RHEL)."
}

compile "$source/own_mpi/recorder_name.cpp" -o "$work/recorder_name"
name=$("$work/recorder_name" "$(<"$source/edition")") ||
  fail "a program of that MPI does not start here. Load all the modules that it needs."
compile -shared -fno-exceptions -fasynchronous-unwind-tables -fno-plt -fvisibility=hidden -fno-tree-vectorize \
  -Wl,--version-script="$source/plugin.map",--gc-sections,-z,defs \
  "$source"/recorder/*.cpp "$source"/journal/{gauges,launch}.cpp -o "$work/$name"
chmod 644 "$work/$name"
mv "$work/$name" "$plugins"
echo "Built $plugins/$name. ranksight record now uses it for programs of that MPI."
