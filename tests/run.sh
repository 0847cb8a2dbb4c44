#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to pytest, and then the units are left out.
set -euo pipefail
# shellcheck source=jobs/lib/common.sh
source "$(dirname -- "$(readlink -f -- "$0")")/../jobs/lib/common.sh"
source "$root/jobs/lib/install.sh"

set_up_tests
build build
# A build made before cmocka was installed has no units.
if [[ $(meson introspect --tests "$root/build") == '[]' ]]; then
    build build --wipe
fi

cd "$root"
status=0
if (($# == 0)); then
    meson test -C build --print-errorlogs || status=1
fi
python -m pytest --numprocesses "$(count_cores)" --dist worksteal "$@" || status=1
exit "$status"
