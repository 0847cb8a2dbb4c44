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

# persist COMMAND...: a busy controller lets calls time out. The pauses fit well within the warning before a time limit.
persist() {
    local pause
    for pause in 1 2 4 8; do
        "$@" && return
        sleep $pause
    done
    "$@"
}

# describe_job FIELD: one field of squeue's line for this job.
describe_job() {
    local answer
    answer=$(persist squeue --noheader --states=all --jobs="${this_job:?}" --Format="$1:100") || return
    printf '%s\n' "${answer// /}"
}

# count_finished FILE: done and failed experiments, or 0 if it cannot be read.
count_finished() {
    "$program" summary "$1" --finished 2>/dev/null || echo 0
}

# overwrite_once FILE: a requeued job has the same arguments, and must not throw away what it has done. But a job can
# also be requeued before it ever ran, so a note beside the file says which file the job set out to replace.
overwrite_once() {
    local present note=$1.overwriting
    ((${#overwrite[@]})) || return 0
    present="$this_job $(stat --dereference --format='%i %Y' -- "$1" 2>/dev/null || true)"
    if ((${SLURM_RESTART_COUNT:-0} > 0)) && [[ -f $note && $(<"$note") == "$this_job "* && $(<"$note") != "$present" ]]; then
        overwrite=()
    elif [[ -w ${1%/*} ]]; then
        printf '%s\n' "$present" >"$note"
    fi
}

# With a grace time, SLURM ends the job's steps and leaves the script running. It requeues such a job only from 24.05 on.
is_preempted() {
    [[ $(describe_job PreemptTime) == [0-9]* ]]
}

# `scontrol requeue` would bring a cancelled job back to life. If SLURM cannot say, no TERM means no scancel.
was_ended() {
    local state
    state=$(describe_job State) || state=RUNNING
    [[ $state != RUNNING ]] || { [[ $signalled == TERM ]] && ! is_preempted; }
}

# run_or_requeue FILE [OPTION]...: runs the study into FILE. Returns, with status set, unless it requeues the job.
run_or_requeue() {
    local file=$1 launcher before=0 after preempted=false
    read -ra launcher <<<"${ALBATROSS_LAUNCHER:-mpirun --bind-to none}"
    overwrite_once "$file"
    ((${#overwrite[@]})) || before=$(count_finished "$file")

    launch "${launcher[@]}" "$program" run "$study" -o "$file" "${overwrite[@]}" "${options[@]}" "${@:2}"
    if ran_to_the_end; then
        rm -f -- "$file.overwriting"
        return
    fi
    ((status != 2)) || return 0
    # Only a stop from outside calls for another turn: an error would happen again.
    ! is_preempted || preempted=true
    ((status == 75)) || [[ $signalled == USR1 ]] || $preempted || return 0
    status=75

    if was_ended; then
        say "job $this_job was ended; submitting it again, without --overwrite, resumes $file"
        return
    fi
    after=$(count_finished "$file")
    if ((after <= before)) && ! $preempted; then
        say "job $this_job finished no experiment in its time, so it is not requeued; submit it with a longer --time"
        return
    fi
    say "requeueing job $this_job: $after experiments are finished, $((after - before)) of them in this turn"
    persist scontrol requeue "$this_job" ||
        say "SLURM refused; submitting the job again, without --overwrite, resumes $file"
    exit 75
}
