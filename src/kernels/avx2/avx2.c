/* AVX2 with FMA. libmvec drops to scalar code for extreme arguments, so the loops keep them away from it. */
#include "kernels/arithmetic.h"
#include "kernels/avx2/matrices.h"
#include "kernels/avx2/rows.h"
#include "kernels/avx2/sums.h"
#include "kernels/avx2/weights.h"
#include "kernels/tables.h"

static inline void map(size_t count, const double *a, double *out, __m256d function(__m256d)) {
    for (size_t i = 0; i < count; i += 4)
        store4(out + i, count - i, function(load4(a + i, count - i, 1)));
}

/* Results that would be subnormal are 0. */
static inline __m256d flushed_exp4(__m256d a) {
    __m256d tiny = _mm256_cmp_pd(a, all4(-708), _CMP_LT_OQ);
    return _mm256_andnot_pd(tiny, exp4(_mm256_andnot_pd(tiny, a)));
}

/* log(1 + a), plus a first-order correction for what rounding 1 + a lost. */
static inline __m256d log1p4(__m256d a) {
    __m256d sum = a + 1;
    __m256d correction = (a - (sum - 1)) / sum;
    return log4(sum) + _mm256_and_pd(correction, _mm256_cmp_pd(correction, correction, _CMP_ORD_Q));
}

static inline __m256d logistic4(__m256d a) {
    __m256d tail = flushed_exp4(-abs4(a));
    return _mm256_blendv_pd(all4(1), tail, a) / (1 + tail);
}

static void exponential(size_t count, const double *a, double *out) {
    map(count, a, out, flushed_exp4);
}

static void logarithm(size_t count, const double *a, double *out) {
    map(count, a, out, log4);
}

static void logarithm_1p(size_t count, const double *a, double *out) {
    map(count, a, out, log1p4);
}

static void sine(size_t count, const double *a, double *out) {
    map(count, a, out, sin4);
}

static void cosine(size_t count, const double *a, double *out) {
    map(count, a, out, cos4);
}

static void logistic(size_t count, const double *a, double *out) {
    map(count, a, out, logistic4);
}

static void power(size_t count, const double *a, const double *b, double *out) {
    for (size_t i = 0; i < count; i += 4)
        store4(out + i, count - i, pow4(load4(a + i, count - i, 1), load4(b + i, count - i, 1)));
}

static void add_log_logistic(size_t count, const double *z, double yes, double no, double *sums) {
    const float saturated = 17;
    for (size_t i = 0; i < count; i += 8) {
        Wide logit = load_wide(z + i, count - i, 0), sum = load_wide(sums + i, count - i, 0);
        __m256d low = _mm256_min_pd(all4(LOGIT_LIMIT), abs4(logit.low));
        __m256d high = _mm256_min_pd(all4(LOGIT_LIMIT), abs4(logit.high));
        sum.low -= _mm256_blendv_pd(all4(no), all4(yes), logit.low) * low;
        sum.high -= _mm256_blendv_pd(all4(no), all4(yes), logit.high) * high;
        __m256 size = to_single(low, high), unsaturated = _mm256_cmp_ps(size, all8(saturated), _CMP_LT_OQ);
        if (_mm256_movemask_ps(unsaturated)) {
            Wide rounding = to_double(log1p_unit8(_mm256_and_ps(unsaturated, bounded_exp8(-size))));
            sum.low -= (yes + no) * rounding.low;
            sum.high -= (yes + no) * rounding.high;
        }
        store_wide(sums + i, count - i, sum);
    }
}

static inline __m256 uniform8(const uint32_t *words, size_t left) {
    __m256i bits = _mm256_castps_si256(load8((const float *)words, left));
    return (_mm256_cvtepi32_ps(_mm256_srli_epi32(bits, 1)) + 0.5F) * 0x1p-31F;
}

static void normals(size_t count, const uint32_t *words, double *out) {
    for (size_t i = 0; i < count; i += 16) {
        __m256 radius = _mm256_sqrt_ps(-2 * bounded_log8(uniform8(words + i, 8)));
        __m256 angle = (float)(2 * M_PI) * (uniform8(words + i + 8, 8) - 0.5F);
        store_wide(out + i, 8, to_double(radius * cos8(angle)));
        store_wide(out + i + 8, 8, to_double(radius * sin8(angle)));
    }
}

static void log_uniforms(size_t count, const uint32_t *words, double *out) {
    for (size_t i = 0; i < count; i += 8)
        store_wide(out + i, count - i, to_double(bounded_log8(uniform8(words + i, count - i))));
}

const Kernels avx2_kernels = KERNEL_TABLE("avx2");
