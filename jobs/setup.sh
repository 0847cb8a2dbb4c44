#!/usr/bin/env bash
# Installs what is missing and builds build/albatross, without running a study. Run it once before using sbatch.
set -euo pipefail
# shellcheck source=jobs/lib/common.sh
source "$(dirname -- "$(readlink -f -- "$0")")/lib/common.sh"
source "$root/jobs/lib/install.sh"

(($# == 0)) || fail 2 "usage: $0 (it takes no arguments, installs what is missing, and builds)"
set_up program_needs
build build
say "built $root/build/albatross"
