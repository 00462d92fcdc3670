#!/bin/bash
# Runs a study under Slurm, and requeues itself until the study is done:
#
#   sbatch --nodes=4 --time=12:00:00 runs/slurm.sh study.toml -o study.h5
#   sbatch --array=1-8 runs/slurm.sh study.toml --set seed=%a -o study-%a.h5
#
# The arguments go to `credence run`, and in a job array %a stands for the task's number. Load the
# modules that Credence was built with, and put `credence` on the PATH, before sbatch or just below
# these lines.
#
#SBATCH --job-name=credence
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=16
#SBATCH --time=1:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# One task of an array has the array's own number, which would stand for all of its tasks.
job=$SLURM_JOB_ID
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  set -- "${@//%a/$SLURM_ARRAY_TASK_ID}"
fi

# The limit includes the last checkpoint. The spare half minute is for starting the ranks.
end=$(TZ=UTC SLURM_TIME_FORMAT=standard squeue --noheader --jobs="$job" --format=%e)
case $end in
  "") echo "squeue does not list job $job, so its time limit is unknown" >&2 && exit 1 ;;
  [0-9]*) set -- "$@" --time-limit "$(($(date --utc --date="$end" +%s) - $(date +%s) - 30))s" ;;
  *) ;; # a word such as NONE: there is no limit
esac

status=0
summary=$(mpirun credence run "$@" --resume) || status=$?
[[ -z $summary ]] || echo "$summary"

# Open MPI 5 can exit 0 after losing a host. Only a finished run prints its summary.
if ((status == 75)) || [[ $status == 0 && -z $summary ]]; then
  exec scontrol requeue "$job"
fi
exit "$status"
