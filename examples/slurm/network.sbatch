#!/bin/bash
# Measures the bandwidth between every two nodes, and names the slow ones:  sbatch network.sbatch
#SBATCH --job-name network --nodes 8 --ntasks-per-node 1 --time 10
set -e

result=network-$SLURM_JOB_ID
srun ranksight-fabric 1048576 10 10 >"$result.out"
ranksight report "$result.out" --html "$result.html"
