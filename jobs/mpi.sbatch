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

# SLURM runs a copy of this script, so ask it where the original is. Some versions add the arguments to the answer.
this_job=${SLURM_JOB_ID:?submit this script with sbatch}
script=$(squeue --noheader --jobs="$this_job" --format=%o)
# shellcheck source=jobs/lib/slurm.sh
source "$(dirname -- "$(readlink -f -- "${script%" $*"}")")/lib/slurm.sh"

read_job_arguments "$@"
run_or_requeue "$output"
exit "$status"
