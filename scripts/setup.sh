#!/usr/bin/env bash
# Usage: scripts/setup.sh [GROUP...]
# Installs what is missing of those groups of packages.txt (default: build). Where it cannot, it turns to conda,
# unless $CONDA is no. Failing that it lists the packages and succeeds: they may have come from modules, and the build
# names whatever it really lacks.
set -euo pipefail

list="$(dirname "$0")/packages.txt"

packages_of() {
  awk -v header="[$1]" '/^\[/ { inside = $1 == header; next } inside && NF && !/^#/ { print $1 }' "$list"
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|[[:space:]])installed ]]
}

is_worth_conda() {
  local package
  for package in $(packages_of build; packages_of test); do
    if [[ " ${missing[*]} " == *" $package "* ]] && ! grep -qx "$package  *optional" "$list"; then return 0; fi
  done
  return 1
}

carry_on() {
  if [[ ${CONDA-} != no ]] && is_worth_conda; then
    if "$(dirname "$0")/conda.sh" make; then exit 0; fi
    echo "setup: with micromamba, mamba or conda on the PATH, no root is needed." >&2
  fi
  echo "setup: $1. Carrying on; if a step fails, provide these Debian packages or their equivalents:" >&2
  echo "  ${missing[*]}" >&2
  exit 0
}

missing=()
for group in "${@:-build}"; do
  packages=$(packages_of "$group")
  if [[ -z $packages ]]; then
    echo "setup: $list has no group '$group'." >&2
    exit 2
  fi
  for package in $packages; do
    if [[ " ${missing[*]-} " != *" $package "* ]] && ! is_installed "$package"; then missing+=("$package"); fi
  done
done
[[ -n ${missing[*]-} ]] || exit 0

command -v apt-get >/dev/null || carry_on "this system has no apt-get"

as_root=(env DEBIAN_FRONTEND=noninteractive)
if [[ $(id -u) != 0 ]]; then
  # Clusters report failed uses of sudo, so only a likely administrator tries it.
  if ! command -v sudo >/dev/null || [[ ! " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]]; then
    carry_on "installing packages needs root"
  fi
  as_root=(sudo "${as_root[@]}")
fi

echo "setup: about to install, with apt-get: ${missing[*]}"
"${as_root[@]}" apt-get update -qq || carry_on "apt-get update failed"
"${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" || carry_on "apt-get install failed"
