#!/usr/bin/env bash
# Checks the AVX-512 and NEON kernels against plain C, on an x86-64 machine that has only AVX2. It tells nothing of
# their speed. On Debian it needs: apt-get install gcc-aarch64-linux-gnu qemu-user
#
# NEON is cross-compiled and run under QEMU. QEMU has no AVX-512, so that source is compiled at its own width for AVX2,
# with lowered/immintrin.h in place of the dozen intrinsics that it uses.
set -euo pipefail
cd "$(dirname "$0")/../../.."
here=tests/unit/other_sets
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

options=(-std=c11 -O1 -Wall -Wextra -Werror -Wno-psabi -D_GNU_SOURCE -fopenmp-simd -Isrc -I"$here")
shared=(tests/unit/test_kernels.c src/kernels/choose.c src/kernels/plain/*.c src/base/{error,guard,memory}.c)

# compile_set NAME COMPILER [OPTION...]
compile_set() {
    local name=$1 compiler=$2 part
    shift 2
    for part in doubles singles loops; do
        "$compiler" "${options[@]}" "$@" -fexpensive-optimizations -ffp-contract=fast \
            -DVECTOR_SET="\"kernels/sets/$name.h\"" -DFILL="fill_${name}_$part" \
            -c "src/kernels/vector/$part.c" -o "$work/$name-$part.o"
    done
}

echo "NEON, under QEMU:"
compile_set neon aarch64-linux-gnu-gcc -O3
aarch64-linux-gnu-gcc "${options[@]}" -static "${shared[@]}" "$work"/neon-*.o -lm -o "$work/neon"
qemu-aarch64 "$work/neon"

echo "AVX-512, lowered to AVX2:"
compile_set avx2 gcc -mavx2 -mfma
gcc "${options[@]}" -mavx2 -mfma -DVECTOR_SET='"kernels/sets/avx2.h"' -c src/kernels/sets/avx2.c -o "$work/avx2-extras.o"
compile_set avx512 gcc -mavx2 -mfma -I"$here/lowered"
gcc "${options[@]}" '-D__builtin_cpu_supports(set)=1' "${shared[@]}" "$work"/avx*.o -lm -o "$work/avx512"
"$work/avx512"
