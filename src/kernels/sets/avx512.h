/* AVX-512 F and DQ: the few things that C's vector types cannot say. vector/lanes.h tells what each must do. */
#pragma once

#include <immintrin.h>

#define VECTOR_BYTES 64
#include "kernels/vector/types.h"

INLINE Singles load_words(const void *from, size_t count) {
    return _mm512_maskz_loadu_ps((uint16_t)((1U << count) - 1), from);
}

INLINE void store_words(void *to, size_t count, Singles words) {
    _mm512_mask_storeu_ps(to, (uint16_t)((1U << count) - 1), words);
}

INLINE bool any(SingleMask mask) {
    return _mm512_movepi32_mask((__m512i)mask) != 0;
}

INLINE Singles narrowed(Wide wide) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(wide.low)), _mm512_cvtpd_ps(wide.high), 1);
}

INLINE Wide widened(Singles a) {
    return (Wide){_mm512_cvtps_pd(_mm512_castps512_ps256(a)), _mm512_cvtps_pd(_mm512_extractf32x8_ps(a, 1))};
}

#define min_singles _mm512_min_ps
#define max_singles _mm512_max_ps
#define min_doubles _mm512_min_pd
#define max_doubles _mm512_max_pd
#define sqrt_singles _mm512_sqrt_ps
#define sqrt_doubles _mm512_sqrt_pd

#include "kernels/sets/x86.h"
