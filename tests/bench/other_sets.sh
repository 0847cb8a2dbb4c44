#!/usr/bin/env bash
# Checks the kernels of instruction sets that this machine need not have against plain C, on x86-64 Debian with AVX2.
# NEON is cross-compiled and run under QEMU. AVX-512 is the same source at the same width, with SIMDe's portable
# versions of its dozen intrinsics. Neither tells anything of their speed.
#
#   apt-get install gcc-aarch64-linux-gnu qemu-user libsimde-dev
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

options=(-std=c11 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -fno-math-errno -fopenmp-simd -Isrc -Iinclude)
shared=(tests/unit/test_kernels.c src/kernels/plain/*.c src/base/{error,memory}.c)

# compile_set NAME COMPILER [OPTION...]
compile_set() {
    local name=$1 compiler=$2
    shift 2
    for precision in doubles singles; do
        "$compiler" "${options[@]}" "$@" -ffp-contract=fast -DVECTOR_SET="\"kernels/sets/$name.h\"" \
            -DFILL_DOUBLES="fill_${name}_doubles" -DFILL_SINGLES="fill_${name}_singles" \
            -c "src/kernels/vector/$precision.c" -o "$work/$name-$precision.o"
    done
}
