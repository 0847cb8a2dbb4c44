/* The intrinsics that kernels/sets/avx512.h uses, a lane at a time. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef float __m256 __attribute__((vector_size(32)));
typedef float __m512 __attribute__((vector_size(64)));
typedef double __m512d __attribute__((vector_size(64)));
typedef int32_t __m512i __attribute__((vector_size(64)));

/* A function whose result has this value in lane i. */
#define LANEWISE(Result, name, parameters, value)                                                                      \
    static __attribute__((noinline, unused)) Result name parameters {                                                  \
        Result result = {0};                                                                                           \
        for (unsigned i = 0; i < sizeof result / sizeof result[0]; i++)                                                \
            result[i] = (value);                                                                                       \
        return result;                                                                                                 \
    }

/* clang-format off */
LANEWISE(__m512, _mm512_maskz_loadu_ps, (uint16_t mask, const void *from), mask >> i & 1 ? ((const float *)from)[i] : 0)
LANEWISE(__m256, _mm512_cvtpd_ps, (__m512d a), (float)a[i])
LANEWISE(__m512d, _mm512_cvtps_pd, (__m256 a), a[i])
LANEWISE(__m512, _mm512_castps256_ps512, (__m256 a), i < 8 ? a[i] : NAN)
LANEWISE(__m256, _mm512_castps512_ps256, (__m512 a), a[i])
LANEWISE(__m512, _mm512_insertf32x8, (__m512 a, __m256 b, unsigned half), i / 8 == half ? b[i % 8] : a[i])
LANEWISE(__m256, _mm512_extractf32x8_ps, (__m512 a, unsigned half), a[8 * half + i])
LANEWISE(__m512, _mm512_min_ps, (__m512 a, __m512 b), a[i] < b[i] ? a[i] : b[i])
LANEWISE(__m512, _mm512_max_ps, (__m512 a, __m512 b), a[i] > b[i] ? a[i] : b[i])
LANEWISE(__m512d, _mm512_min_pd, (__m512d a, __m512d b), a[i] < b[i] ? a[i] : b[i])
LANEWISE(__m512d, _mm512_max_pd, (__m512d a, __m512d b), a[i] > b[i] ? a[i] : b[i])
LANEWISE(__m512, _mm512_sqrt_ps, (__m512 a), sqrtf(a[i]))
LANEWISE(__m512d, _mm512_sqrt_pd, (__m512d a), sqrt(a[i]))
/* clang-format on */

static __attribute__((noipa, unused)) void _mm512_mask_storeu_ps(void *to, uint16_t mask, __m512 a) {
    for (unsigned i = 0; i < 16; i++)
        if (mask >> i & 1)
            ((float *)to)[i] = a[i];
}

static __attribute__((noinline, unused)) uint16_t _mm512_movepi32_mask(__m512i a) {
    unsigned mask = 0;
    for (unsigned i = 0; i < 16; i++)
        mask |= (unsigned)(a[i] < 0) << i;
    return (uint16_t)mask;
}
