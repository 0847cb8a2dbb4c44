#!/usr/bin/env bash
# Runs a study as an array of shards, each of which requeues itself before its time limit, and then merges them.
#
#   sbatch --array=0-99 --time=4:00:00 [SITE OPTION]... jobs/array.sbatch STUDY.yaml [options of 'albatross run']
#
#SBATCH --job-name=albatross
#SBATCH --output=albatross-%A_%a.log
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# Not SLURM_JOB_ID: one task shares that with the array as a whole, and would requeue all the others with it.
this_job=${SLURM_ARRAY_JOB_ID:?submit this script with sbatch --array=0-N}_${SLURM_ARRAY_TASK_ID:?}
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

# The merge goes where the shards went, and waits for all of them, however they end.
submit_merge() {
    local name=albatross-merge-$SLURM_ARRAY_JOB_ID site=()
    [[ -z $(persist squeue --noheader --user="$UID" --name="$name") ]] || return 0
    [[ -z ${SLURM_JOB_ACCOUNT:-} ]] || site+=(--account="$SLURM_JOB_ACCOUNT")
    [[ -z ${SLURM_JOB_QOS:-} ]] || site+=(--qos="$SLURM_JOB_QOS")
    [[ -z ${SLURM_JOB_RESERVATION:-} ]] || site+=(--reservation="$SLURM_JOB_RESERVATION")
    sbatch --job-name="$name" --output="$name.log" --dependency="afterany:$SLURM_ARRAY_JOB_ID" \
        --partition="$SLURM_JOB_PARTITION" --time="$(describe_job TimeLimit)" "${site[@]}" \
        "$root/jobs/lib/merge.sbatch" "$root" "$output" "$shards" "$SLURM_ARRAY_JOB_ID" "${overwrite[@]}"
}

read_job_arguments "$@"
[[ " ${options[*]}" != *' --shard='* ]] || fail 2 'the array picks the shards: leave out --shard'
shards=$SLURM_ARRAY_TASK_COUNT
if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != shards)); then
    fail 2 'give sbatch one unbroken range of tasks, such as --array=0-99: each task is a shard'
fi
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))
part=$(shard_stem "$output" "$shard" "$shards")
mkdir -p -- "${part%/*}"

if ((shard == 0)); then
    submit_merge || say "the merge could not be submitted; afterwards, run 'albatross merge' on the files in ${part%/*}"
fi
run_or_requeue "$part.h5" --shard="$shard/$shards"
if ran_to_the_end; then
    printf '%s\n' "$SLURM_ARRAY_JOB_ID" >"$part.finished"
fi
exit "$status"
