# shellcheck shell=bash
# Sourced by every script: finds the checkout, and puts what was installed into it on the PATH.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)

say() {
    printf 'albatross: %s\n' "$*" >&2
}

# fail STATUS MESSAGE...
fail() {
    say "${@:2}"
    exit "$1"
}

# A set-up that was interrupted leaves .conda/ without its copy of environment.yml, and does not count.
use_conda_if_present() {
    [[ -f $root/.conda/environment.yml ]] || return 0
    export PATH=$root/.conda/bin:$PATH PKG_CONFIG_PATH=$root/.conda/lib/pkgconfig CC=gcc
}

# nproc would otherwise report OMP_NUM_THREADS, which clusters often set to 1.
count_cores() {
    env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc
}

use_conda_if_present
# Every core has a rank of its own, so a threaded BLAS under GSL would only get in the way.
export OPENBLAS_NUM_THREADS=1
if ((EUID == 0)); then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi
