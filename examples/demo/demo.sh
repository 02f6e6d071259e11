#!/usr/bin/env bash
# Usage: demo.sh [FOLDER]
# Records heat.c, shows why it is slow, cures it, and compares the saving with the prediction. It works in FOLDER, by
# default ranksight-demo. ranksight must be on the PATH. MPICC and MPIEXEC name another MPI than the PATH's.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
mkdir -p "${1:-ranksight-demo}"
cd "${1:-ranksight-demo}"

# Open MPI would refuse root, who is the only user of many containers.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpicc=${MPICC:-mpicc}
mpiexec=${MPIEXEC:-mpiexec}
cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
ranks=$((cores >= 8 ? 4 : 2))

step() { printf '\n=== %s\n' "$1"; }

show() {
  echo "\$ $*"
  "$@"
}

# record NAME SOURCE
record() {
  rm -f "$1"/*.rsrec
  show "$mpicc" -O2 -g "$2" -o "$1.exe" -lm &&
    echo "\$ ranksight record -o $1 -- $mpiexec -n $ranks ./$1.exe" &&
    timeout 120 ranksight record --quiet -o "$1" -- "$mpiexec" -n "$ranks" "./$1.exe" </dev/null &&
    [[ $(field ranks info "$1") == "$ranks" ]]
}

# field NAME COMMAND RUN: the first number of that name in the command's JSON, or 0.
field() {
  local json
  json=$(ranksight "$2" "$3" --quiet --format json)
  if [[ $json =~ \"$1\":\ *([0-9]+) ]]; then echo "${BASH_REMATCH[1]}"; else echo 0; fi
}

# verdict RUN: the report, up to its tables.
verdict() {
  echo "\$ ranksight report $1"
  ranksight report "$1" | awk '/^Run  / { in_tables = 1 } !in_tables'
}

step "1. Record a small MPI program as it is"
[[ $here -ef . ]] || cp "$here/heat.c" .
if ((cores >= 2)) && record slow heat.c; then
  slow=slow cured=cured
else
  echo "No MPI job of $ranks ranks with a core each can run here, so this uses stored recordings of the same program."
  [[ $here -ef . ]] || cp "$here"/{slow,cured}.rsight .
  slow=slow.rsight cured=cured.rsight
fi

step "2. Ask why it is slow"
verdict "$slow"

step "3. Cure it: the edge never changes, so compute it once"
sed 's/if (has_edge) heat_edge/if (has_edge \&\& step == 0) heat_edge/' heat.c >cured.c
diff heat.c cured.c || true
if [[ $cured == cured ]]; then record cured cured.c; fi

step "4. Compare with the prediction"
awk -v before="$(field span_ns info "$slow")" -v after="$(field span_ns info "$cured")" \
  -v predicted="$(field saving_ns report "$slow")" 'BEGIN {
  saved = before - after
  printf "The run took %.2f s, and now takes %.2f s.\n", before / 1e9, after / 1e9
  printf "ranksight predicted a saving of %.2f s, and the cure saved %.2f s.\n", predicted / 1e9, saved / 1e9
  if (saved > 0 && predicted >= 0.75 * saved && predicted <= 1.25 * saved) {
    print "The prediction held."
  } else {
    print "The prediction is off by more than a quarter. Other jobs on this machine may have disturbed one of the runs."
  }
}'
printf '\nTo see more, go to %s and try:\n  ranksight report %s --html report.html\n  ranksight view %s\n' "$PWD" "$slow" "$slow"
