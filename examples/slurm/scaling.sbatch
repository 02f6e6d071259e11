#!/bin/bash
# Runs one problem on 1, 2, 4... of the job's ranks, and says what limits it:  sbatch scaling.sbatch ./app ARGUMENTS...
#SBATCH --job-name scaling --nodes 1 --ntasks 16 --time 60
set -e

study=scaling-$SLURM_JOB_ID
for ((ranks = 1; ranks <= SLURM_NTASKS; ranks *= 2)); do
  ranksight record --quiet -o "$study/$ranks" -- srun --nodes "1-$SLURM_JOB_NUM_NODES" --ntasks "$ranks" "$@"
done
ranksight scaling "$study"/* --predict $((4 * SLURM_NTASKS)) --html "$study.html"
