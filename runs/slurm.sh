#!/bin/bash
# Runs a study under Slurm, and requeues itself until the study is done:
#
#   sbatch --nodes=4 --time=12:00:00 runs/slurm.sh study.toml -o study.h5
#
# The arguments go to `credence run`. Load the modules that Credence was built with, and put
# `credence` on the PATH, before sbatch or just below these lines.
#
#SBATCH --job-name=credence
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=16
#SBATCH --time=1:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# The limit includes the last checkpoint. The spare half minute is for starting the ranks.
end=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%e)
seconds=$(($(date --date="$end" +%s) - $(date +%s) - 30))

status=0
mpirun credence run "$@" --resume --time-limit "${seconds}s" || status=$?

if ((status == 75)); then
  exec scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
