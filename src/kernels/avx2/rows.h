/* AVX2: the rows of single-precision tables. */
#pragma once

#include "kernels/avx2/exponential.h"
#include "kernels/tables.h"

static inline __m256 floored_exp8(__m256 exponent) {
    __m256 kept = _mm256_cmp_ps(exponent, all8(TABLE_LOG_FLOOR), _CMP_GE_OQ);
    return _mm256_and_ps(kept, bounded_exp8(exponent));
}

static void exp_single(size_t count, const double *a, double shift, float *out) {
    for (size_t i = 0; i < count; i += 8) {
        Wide value = load_wide(a + i, count - i, shift);
        store8(out + i, count - i, floored_exp8(to_single(value.low - shift, value.high - shift)));
    }
}

static void bell_single(size_t count, const double *a, double centre, double scale, double shift, float *out) {
    for (size_t i = 0; i < count; i += 8) {
        Wide value = load_wide(a + i, count - i, centre);
        __m256d low = value.low - centre, high = value.high - centre;
        store8(out + i, count - i, floored_exp8(to_single(scale * low * low - shift, scale * high * high - shift)));
    }
}

static void logistic_single(size_t count, const double *z, double sign, double shift, float *out) {
    __m256 scale = floored_exp8(all8((float)shift));
    for (size_t i = 0; i < count; i += 8) {
        Wide logit = load_wide(z + i, count - i, 0);
        __m256 exponent = to_single(sign * logit.low - shift, sign * logit.high - shift);
        __m256 odds = floored_exp8(_mm256_min_ps(exponent, all8(-TABLE_LOG_FLOOR)));
        store8(out + i, count - i, odds / (1 + odds * scale));
    }
}

static inline __m256 surprise8(__m256 p) {
    __m256 kept = _mm256_cmp_ps(p, all8((float)TABLE_FLOOR), _CMP_GT_OQ);
    return _mm256_and_ps(kept, -p * bounded_log8(_mm256_max_ps(p, all8((float)TABLE_FLOOR))));
}

static void add_entropy_single(size_t count, const float *p, float *sums) {
    for (size_t i = 0; i < count; i += 8)
        store8(sums + i, count - i, load8(sums + i, count - i) + surprise8(load8(p + i, count - i)));
}

static void binary_entropy_single(size_t count, const float *p, float scale, float *out) {
    for (size_t i = 0; i < count; i += 8) {
        __m256 chance = scale * load8(p + i, count - i);
        __m256 small = _mm256_cmp_ps(chance, all8(SMALL_CHANCE), _CMP_LT_OQ);
        __m256 other = _mm256_blendv_ps(surprise8(1 - chance), chance * (1 - chance / 2), small);
        store8(out + i, count - i, surprise8(chance) + other);
    }
}
