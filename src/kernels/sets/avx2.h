/* AVX2 with FMA: the few things that C's vector types cannot say. vector/lanes.h tells what each must do. */
#pragma once

#include <immintrin.h>

#define VECTOR_BYTES 32
#include "kernels/vector/types.h"

INLINE SingleMask first_words(size_t count) {
    return (SingleMask){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)count;
}

INLINE Singles load_words(const void *from, size_t count) {
    return _mm256_maskload_ps(from, (__m256i)first_words(count));
}

INLINE void store_words(void *to, size_t count, Singles words) {
    _mm256_maskstore_ps(to, (__m256i)first_words(count), words);
}

INLINE bool any(SingleMask mask) {
    return _mm256_movemask_ps((Singles)mask) != 0;
}

INLINE Singles narrowed(Wide wide) {
    return _mm256_set_m128(_mm256_cvtpd_ps(wide.high), _mm256_cvtpd_ps(wide.low));
}

INLINE Wide widened(Singles a) {
    return (Wide){_mm256_cvtps_pd(_mm256_castps256_ps128(a)), _mm256_cvtps_pd(_mm256_extractf128_ps(a, 1))};
}

#define min_singles _mm256_min_ps
#define max_singles _mm256_max_ps
#define min_doubles _mm256_min_pd
#define max_doubles _mm256_max_pd
#define sqrt_singles _mm256_sqrt_ps
#define sqrt_doubles _mm256_sqrt_pd

#include "kernels/sets/x86.h"
