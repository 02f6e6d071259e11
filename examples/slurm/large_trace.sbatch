#!/bin/bash
# Reads a trace that is too large for one machine:  sbatch large_trace.sbatch TRACE
#SBATCH --job-name large-trace --nodes 4 --ntasks-per-node 2 --cpus-per-task 8 --time 30
set -e

# Every node must see the cache folder, and this folder too.
options=(--cache "$PWD/ranksight-cache" --memory 8G)
export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}
result=trace-$SLURM_JOB_ID
srun ranksight-mpi index "$1" -o "$result.rsight" "${options[@]}"
srun ranksight-mpi report "$result.rsight" --html "$result.html" "${options[@]}"
