/* Single-precision exp and log for the narrow ranges that weights and tables need. With no special cases and no call
 * they take under half of libmvec's time. The polynomials are least-squares fits at Chebyshev nodes, good to 4e-8. */
#pragma once

#include <math.h>

#include "kernels/avx2/lanes.h"

/* Even and odd terms apart, which halves the chain of dependent steps. The degree is even. */
static inline __m256 polynomial8(__m256 x, const float *coefficients, int degree) {
    __m256 square = x * x, sum = all8(coefficients[degree]);
#pragma GCC unroll 4
    for (int k = degree - 2; k >= 0; k -= 2)
        sum = _mm256_fmadd_ps(sum, square, coefficients[k + 1] * x + coefficients[k]);
    return sum;
}

/* For -87 to 87. Anything else gives a meaningless lane, which the caller must mask. */
static inline __m256 bounded_exp8(__m256 x) {
    static const float series[] = {1, 1, 0.5F, 0.16666577F, 0.041666465F, 0.00836317557F, 0.00139336435F};
    /* Adding this leaves the nearest whole number in the low bits. */
    const float rounder = 0x1.8p23F, log_two_high = 0.693359375F, log_two_low = -2.12194440e-4F;
    __m256 marked = _mm256_fmadd_ps(x, all8((float)M_LOG2E), all8(rounder)), octaves = marked - rounder;
    __m256 mantissa = polynomial8(x - octaves * log_two_high - octaves * log_two_low, series, 6);
    return (__m256)_mm256_add_epi32((__m256i)mantissa, _mm256_slli_epi32((__m256i)marked, 23));
}

/* For positive normal numbers. */
static inline __m256 bounded_log8(__m256 x) {
    static const float series[] = {-0.499999977F, 0.333333215F,  -0.250007722F, 0.200019689F, -0.166276F,
                                   0.141890003F,  -0.131016338F, 0.128217494F,  -0.078666676F};
    __m256i octaves = _mm256_srai_epi32(_mm256_sub_epi32((__m256i)x, (__m256i)all8((float)M_SQRT1_2)), 23);
    __m256 excess = (__m256)_mm256_sub_epi32((__m256i)x, _mm256_slli_epi32(octaves, 23)) - 1;
    return _mm256_cvtepi32_ps(octaves) * (float)M_LN2 + (excess + excess * excess * polynomial8(excess, series, 8));
}

/* log(1 + x), for 0 to 1. */
static inline __m256 log1p_unit8(__m256 x) {
    static const float series[] = {0.999999971F,  -0.499995015F, 0.333192713F,   -0.248443699F, 0.191114311F,
                                   -0.136747697F, 0.078361668F,  -0.0295885074F, 0.0052534578F};
    return x * polynomial8(x, series, 8);
}
