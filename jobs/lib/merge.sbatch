#!/usr/bin/env bash
# Joins the shards of an array, and fails unless each ran to its end. jobs/array.sbatch submits it.
#
#   merge.sbatch CHECKOUT OUTPUT SHARDS ARRAY_ID [--overwrite]
#
#SBATCH --ntasks=1
set -euo pipefail
# shellcheck source=jobs/lib/slurm.sh
source "$1/jobs/lib/slurm.sh"
output=$2 shards=$3 array=$4 overwrite=("${@:5}")

parts=() unfinished=()
for ((shard = 0; shard < shards; shard++)); do
    part=$(shard_stem "$output" "$shard" "$shards")
    [[ ! -f $part.h5 ]] || parts+=("$part.h5")
    [[ -f $part.finished && $(<"$part.finished") == "$array" ]] || unfinished+=("$shard")
done
shortfall="these shards did not run to their end: ${unfinished[*]}. Their logs say why; the same array resumes them"

if ((${#parts[@]} == 0 || (${#overwrite[@]} && ${#unfinished[@]}))); then
    fail 1 "nothing was merged, because $shortfall"
fi
"$program" merge -o "$output" "${overwrite[@]}" "${parts[@]}"
((${#unfinished[@]} == 0)) || fail 1 "$output is not whole, because $shortfall"
