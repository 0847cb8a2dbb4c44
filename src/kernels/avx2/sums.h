/* AVX2: reductions over whole arrays. */
#pragma once

#include <math.h>

#include "kernels/avx2/lanes.h"
#include "kernels/kernels.h"

typedef struct {
    Wide least, greatest;
    __m256d unordered;
} Extremes;

static inline void take_in(Extremes *seen, Wide next) {
    seen->least = (Wide){_mm256_min_pd(seen->least.low, next.low), _mm256_min_pd(seen->least.high, next.high)};
    seen->greatest = (Wide){_mm256_max_pd(seen->greatest.low, next.low), _mm256_max_pd(seen->greatest.high, next.high)};
    seen->unordered = _mm256_or_pd(seen->unordered, _mm256_cmp_pd(next.low, next.high, _CMP_UNORD_Q));
}

static Range range(size_t count, const double *a) {
    Extremes seen = {{all4(INFINITY), all4(INFINITY)}, {all4(-INFINITY), all4(-INFINITY)}, all4(0)}, other = seen;
    size_t i = 0;
    for (; i + 16 <= count; i += 16) {
        take_in(&seen, load_wide(a + i, 8, 0));
        take_in(&other, load_wide(a + i + 8, 8, 0));
    }
    for (; i < count; i += 8)
        take_in(&seen, load_wide(a + i, count - i, a[0]));
    if (_mm256_movemask_pd(_mm256_or_pd(seen.unordered, other.unordered)))
        return (Range){NAN, NAN};
    __m256d low =
        _mm256_min_pd(_mm256_min_pd(seen.least.low, seen.least.high), _mm256_min_pd(other.least.low, other.least.high));
    __m256d high = _mm256_max_pd(_mm256_max_pd(seen.greatest.low, seen.greatest.high),
                                 _mm256_max_pd(other.greatest.low, other.greatest.high));
    Range found = {low[0], high[0]};
    for (int lane = 1; lane < 4; lane++) {
        found.least = low[lane] < found.least ? low[lane] : found.least;
        found.greatest = high[lane] > found.greatest ? high[lane] : found.greatest;
    }
    return found;
}

/* The sums below keep four vectors going, since each addition waits four cycles for the one before. */
static double dot(size_t count, const double *a, const double *b) {
    __m256d sums[4] = {0};
    size_t i = 0;
    for (; i + 16 <= count; i += 16)
        for (size_t k = 0; k < 4; k++)
            sums[k] += _mm256_loadu_pd(a + i + 4 * k) * _mm256_loadu_pd(b + i + 4 * k);
    for (; i < count; i += 4)
        sums[0] += load4(a + i, count - i, 0) * load4(b + i, count - i, 0);
    return total4((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static double co_deviation(size_t count, const double *weights, const double *a, double a_centre, const double *b,
                           double b_centre) {
    __m256d sums[4] = {0};
    size_t i = 0;
    for (; i + 16 <= count; i += 16)
        for (size_t k = 0, at = i; k < 4; k++, at += 4)
            sums[k] += _mm256_loadu_pd(weights + at) * (_mm256_loadu_pd(a + at) - a_centre) *
                       (_mm256_loadu_pd(b + at) - b_centre);
    for (; i < count; i += 4)
        sums[0] += load4(weights + i, count - i, 0) * (load4(a + i, count - i, 0) - a_centre) *
                   (load4(b + i, count - i, 0) - b_centre);
    return total4((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static double dot_single(size_t count, const float *a, const float *b) {
    double total = 0;
    for (size_t i = 0; i < count;) {
        size_t end = count - i > SINGLE_RUN ? i + SINGLE_RUN : count;
        __m256 sums[4] = {0};
        for (; i + 32 <= end; i += 32)
            for (size_t k = 0; k < 4; k++)
                sums[k] += _mm256_loadu_ps(a + i + 8 * k) * _mm256_loadu_ps(b + i + 8 * k);
        for (; i < end; i += 8)
            sums[0] += load8(a + i, end - i) * load8(b + i, end - i);
        total += total8((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
    return total;
}

static Moments band_moments(size_t count, const float *weights, const float *a, float low, float high, float centre) {
    __m256 zeroth = all8(0), first = all8(0), second = all8(0);
    for (size_t i = 0; i < count; i += 8) {
        __m256 value = load8(a + i, count - i), offset = value - centre;
        __m256 inside =
            _mm256_and_ps(_mm256_cmp_ps(value, all8(low), _CMP_GE_OQ), _mm256_cmp_ps(value, all8(high), _CMP_LT_OQ));
        __m256 weight = _mm256_and_ps(inside, load8(weights + i, count - i)), moment = weight * offset;
        zeroth += weight;
        first += moment;
        second += moment * offset;
    }
    return (Moments){total8(zeroth), total8(first), total8(second)};
}
