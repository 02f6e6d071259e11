#!/bin/bash
# Records a job, and leaves the report in the job's output and on a page:  sbatch record.sbatch ./app ARGUMENTS...
#SBATCH --job-name record --nodes 2 --ntasks-per-node 4 --time 30

run=run-$SLURM_JOB_ID
ranksight record -o "$run" -- srun "$@"
status=$?

# Also after a failure: the report then says where each rank was.
ranksight report "$run" --html "$run.html"
exit $status
