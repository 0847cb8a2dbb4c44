#!/usr/bin/env bash
# Installs what is missing, builds, runs a study on every core and writes its report.
set -euo pipefail
# shellcheck source=jobs/lib/common.sh
source "$(dirname -- "$(readlink -f -- "$0")")/lib/common.sh"
source "$root/jobs/lib/install.sh"
source "$root/jobs/lib/launch.sh"

read_arguments "$@"
if [[ " ${options[*]} " == *' --help '* || " ${options[*]} " == *' -h '* ]]; then
    cat <<END
usage: $0 [STUDY.yaml] [options of 'albatross run']

Installs what is missing, builds, runs the study on every core, and writes an HTML report beside the results.
The default study is jobs/studies/active-learning-bias.yaml. The same command resumes a run that was stopped.
END
    exit 0
fi
study=${study:-$root/jobs/studies/active-learning-bias.yaml}
settle_paths

set_up program_needs
build build

# Shared memory is all that one machine needs. That spares Open MPI its search for a network, and its warnings about it.
export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_btl=${OMPI_MCA_btl:-self,vader}
# mpirun would bury the program's messages under its own, and Open MPI 5 has no --quiet.
export OMPI_MCA_orte_execute_quiet=${OMPI_MCA_orte_execute_quiet:-1}
launch mpirun -n "$(count_cores)" --oversubscribe --bind-to none \
    "$root/build/albatross" run "$study" -o "$output" "${overwrite[@]}" "${options[@]}"
if ! ran_to_the_end; then
    resume="the same command${overwrite[*]:+, without --overwrite,} resumes"
    [[ -z $signalled ]] || fail 75 "stopped; $resume"
    ((status != 2 && status != 75)) || exit "$status"
    ((status <= 128)) || fail 1 "a rank was ended by signal $((status - 128)); $resume"
    fail 1 "the run failed; if no cause is given above, OMPI_MCA_orte_execute_quiet=0 lets mpirun give it"
fi

report=${output%.h5}.html
albatross-report "$output" -o "$report" >/dev/null
printf 'Report: %s\n' "$report"
exit "$status"
