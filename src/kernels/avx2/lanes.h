/* Single AVX2 vectors: loads and stores that stop at the end of an array, sums across lanes, and glibc's vector maths.
 */
#pragma once

#include <immintrin.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

__m256d exp4(__m256d) __asm__("_ZGVdN4v_exp");
__m256d log4(__m256d) __asm__("_ZGVdN4v_log");
__m256d sin4(__m256d) __asm__("_ZGVdN4v_sin");
__m256d cos4(__m256d) __asm__("_ZGVdN4v_cos");
__m256d pow4(__m256d, __m256d) __asm__("_ZGVdN4vv_pow");
__m256 sin8(__m256) __asm__("_ZGVdN8v_sinf");
__m256 cos8(__m256) __asm__("_ZGVdN8v_cosf");

/* Single-precision sums pass into double after this many terms. */
enum { SINGLE_RUN = 2048 };

static inline __m256d all4(double value) {
    return _mm256_set1_pd(value);
}

static inline __m256 all8(float value) {
    return _mm256_set1_ps(value);
}

static inline __m256i lanes4(size_t left) {
    return _mm256_cmpgt_epi64(_mm256_set1_epi64x((long long)left), _mm256_setr_epi64x(0, 1, 2, 3));
}

static inline __m256i lanes8(size_t left) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)left), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* `left` is how many values the array still has. Lanes past its end hold `padding`. */
static inline __m256d load4(const double *values, size_t left, double padding) {
    if (__builtin_expect(left >= 4, true))
        return _mm256_loadu_pd(values);
    __m256i lanes = lanes4(left);
    return _mm256_blendv_pd(all4(padding), _mm256_maskload_pd(values, lanes), _mm256_castsi256_pd(lanes));
}

static inline __m256 load8(const float *values, size_t left) {
    return __builtin_expect(left >= 8, true) ? _mm256_loadu_ps(values) : _mm256_maskload_ps(values, lanes8(left));
}

static inline void store4(double *values, size_t left, __m256d vector) {
    if (__builtin_expect(left >= 4, true))
        _mm256_storeu_pd(values, vector);
    else
        _mm256_maskstore_pd(values, lanes4(left), vector);
}

static inline void store8(float *values, size_t left, __m256 vector) {
    if (__builtin_expect(left >= 8, true))
        _mm256_storeu_ps(values, vector);
    else
        _mm256_maskstore_ps(values, lanes8(left), vector);
}

/* Eight doubles, to go with eight floats. */
typedef struct {
    __m256d low, high;
} Wide;

static inline Wide load_wide(const double *values, size_t left, double padding) {
    return (Wide){load4(values, left, padding), left > 4 ? load4(values + 4, left - 4, padding) : all4(padding)};
}

static inline void store_wide(double *values, size_t left, Wide wide) {
    store4(values, left, wide.low);
    if (left > 4)
        store4(values + 4, left - 4, wide.high);
}

static inline __m256 to_single(__m256d low, __m256d high) {
    return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
}

static inline Wide to_double(__m256 vector) {
    return (Wide){_mm256_cvtps_pd(_mm256_castps256_ps128(vector)), _mm256_cvtps_pd(_mm256_extractf128_ps(vector, 1))};
}

static inline double total4(__m256d vector) {
    return (vector[0] + vector[2]) + (vector[1] + vector[3]);
}

static inline double total8(__m256 vector) {
    Wide wide = to_double(vector);
    return total4(wide.low + wide.high);
}

static inline __m256d abs4(__m256d vector) {
    return _mm256_andnot_pd(all4(-0.0), vector);
}
