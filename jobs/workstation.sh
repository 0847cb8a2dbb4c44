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

# On one machine, ob1 spares Open MPI its search for network hardware.
export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1}
launch mpirun -q -n "$(count_cores)" --oversubscribe --bind-to none \
    "$root/build/albatross" run "$study" -o "$output" "${overwrite[@]}" "${options[@]}"
if [[ -n $signalled ]] && ! ran_to_the_end; then
    fail 75 "stopped; the same command${overwrite[*]:+, without --overwrite,} resumes"
fi
ran_to_the_end || exit "$status"

report=${output%.h5}.html
albatross-report "$output" -o "$report" >/dev/null
printf 'Report: %s\n' "$report"
exit "$status"
