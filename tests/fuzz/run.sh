#!/usr/bin/env bash
# Fuzzes the readers under the address and undefined-behaviour sanitizers, one after another.
# Usage: tests/fuzz/run.sh [SECONDS [study|formula|table]...]
# The corpus grows from run to run in build/fuzz, where any input that fails is left too.
set -euo pipefail
# shellcheck source=jobs/lib/common.sh
source "$(dirname -- "$(readlink -f -- "$0")")/../../jobs/lib/common.sh"
source "$root/jobs/lib/install.sh"

has_libfuzzer() {
    compgen -G "$(clang -print-runtime-dir)/libclang_rt.fuzzer*"
}

fuzz_needs() {
    program_needs
    need clang 'clang' command -v clang
    need libclang-rt-14-dev "clang's libFuzzer" has_libfuzzer
}

set_up_build fuzz_needs
work=$root/build/fuzz
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(study formula table)

read -ra compile < <(pkg-config --cflags gsl libsodium yaml-0.1)
read -ra link < <(pkg-config --libs gsl libsodium yaml-0.1)
compile+=(-std=c11 -D_GNU_SOURCE -g -O1 -I"$root/src" "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all)
[[ $(uname -m) != x86_64 ]] || link+=(-lmvec)

# Meson knows the sources, so it builds the library; only the targets are compiled here.
[[ -f $work/library/build.ninja ]] || CC=clang meson setup "$work/library" "$root" -Doptimization=1 \
    -Db_sanitize=address,undefined -Db_lundef=false -Dc_args="-fsanitize=fuzzer-no-link -fno-sanitize-recover=all -Wno-pass-failed"
ninja -C "$work/library" libcore.a

for target in "${targets[@]}"; do
    clang "${compile[@]}" "$root/tests/fuzz/$target.c" "$work/library/libcore.a" "${link[@]}" -o "$work/$target"
    mkdir -p "$work/$target-corpus"
    [[ $target != study ]] || cp "$root"/jobs/studies/*.yaml "$work/study-corpus"
    TIMEFORMAT="$target: %0R s, of which %0U + %0S s on a processor"
    time "$work/$target" "$work/$target-corpus" "$root/tests/fuzz/seeds/$target" -dict="$root/tests/fuzz/words.txt" \
        -max_total_time="$seconds" -max_len=2048 -timeout=120 -print_final_stats=1 -artifact_prefix="$work/$target-"
done
