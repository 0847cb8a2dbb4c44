# shellcheck shell=bash
# What the SLURM scripts share: a run that requeues its own job, which the script names in this_job.
# shellcheck source=jobs/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=jobs/lib/launch.sh
source "$root/jobs/lib/launch.sh"

program=${ALBATROSS:-$root/build/albatross}
[[ -x $program ]] || fail 2 "$program does not exist: run $root/jobs/setup.sh, then submit the job again"

read_job_arguments() {
    read_arguments "$@"
    [[ -n $study ]] || fail 2 "usage: sbatch [SITE OPTION]... SCRIPT STUDY.yaml [options of 'albatross run']"
    settle_paths
}

# shard_stem OUTPUT INDEX COUNT: where an array keeps one shard, less the extension.
shard_stem() {
    printf '%s.shards/%d-of-%d' "${1%.h5}" "$2" "$3"
}

# describe_job FORMAT: one field of squeue's line for this job.
describe_job() {
    squeue --noheader --states=all --jobs="${this_job:?}" --format="$1"
}

# count_finished FILE: done and failed experiments, or 0 if it cannot be read. A condition's name cannot pass for one
# of the keys, because JSON escapes its quotes.
count_finished() {
    { "$program" summary "$1" --json 2>/dev/null || true; } | awk -v RS='[,{}]' '
        /^[ \t\n]*"(done|failed)" *: *[0-9]+[ \t\n]*$/ { sub(/.*:/, ""); total += $0 }
        END { printf "%.0f\n", total }'
}

# run_or_requeue FILE [OPTION]...: runs the study into FILE. Returns, with status set, unless it requeues the job.
run_or_requeue() {
    local file=$1 launcher before=0 after
    read -ra launcher <<<"${ALBATROSS_LAUNCHER:-mpirun --bind-to none}"
    # A requeued job has the same arguments, and must not throw away what it has done.
    ((${SLURM_RESTART_COUNT:-0} == 0)) || overwrite=()
    ((${#overwrite[@]})) || before=$(count_finished "$file")

    launch "${launcher[@]}" "$program" run "$study" -o "$file" "${overwrite[@]}" "${options[@]}" "${@:2}"
    ran_to_the_end && return
    # Only a stop on a signal calls for another turn: an error would happen again.
    ((status == 75)) || [[ $status != 2 && $signalled == USR1 ]] || return 0
    status=75

    # scancel stops the run in the same way, and `scontrol requeue` would bring a cancelled job back to life.
    if [[ $signalled == TERM || $(describe_job %T) != RUNNING ]]; then
        say "job $this_job was ended; submitting it again, without --overwrite, resumes $file"
        return
    fi
    after=$(count_finished "$file")
    if ((after <= before)); then
        say "job $this_job finished no experiment in its time, so it is not requeued; submit it with a longer --time"
        return
    fi
    say "requeueing job $this_job: $after experiments are finished, $((after - before)) of them in this turn"
    scontrol requeue "$this_job" || say "SLURM refused; submitting the job again, without --overwrite, resumes $file"
    exit 75
}
