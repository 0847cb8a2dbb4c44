#!/usr/bin/env bash
# Runs a study as one MPI job, which saves and requeues itself before each time limit until the study is finished.
#
#   sbatch --ntasks=64 --time=4:00:00 [SITE OPTION]... jobs/mpi.sbatch STUDY.yaml [options of 'albatross run']
#
#SBATCH --job-name=albatross
#SBATCH --output=albatross-%j.log
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

this_job=${SLURM_JOB_ID:?submit this script with sbatch}
# SLURM runs a copy of this script, so ask it where the original is. It may time out, it may answer with a path from
# where the job was submitted, and some versions add the arguments. A user's SQUEUE_ variables could hide the job.
unset "${!SQUEUE_@}"
for pause in 1 2 4 8 16 0; do
    script=$(squeue --noheader --jobs="$this_job" --format=%o) && break
    sleep $pause
done
[[ $script == /* ]] || script=$SLURM_SUBMIT_DIR/${script:?squeue gave no answer}
# shellcheck source=jobs/lib/slurm.sh
source "$(dirname -- "$(readlink -f -- "${script%" $*"}")")/lib/slurm.sh"

read_job_arguments "$@"
run_or_requeue "$output"
exit "$status"
