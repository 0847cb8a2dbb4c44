/* AVX2 with FMA. libmvec drops to scalar code for extreme arguments, so the loops keep them away from it. */
#include "kernels/arithmetic.h"
#include "kernels/avx2_lanes.h"
#include "kernels/tables.h"

/* Single-precision sums pass into double after this many terms. */
enum { SINGLE_RUN = 2048 };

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
        __m256 size = _mm256_min_ps(to_single(low, high), all8(saturated));
        if (_mm256_movemask_ps(_mm256_cmp_ps(size, all8(saturated), _CMP_LT_OQ))) {
            Wide rounding = to_double(log8(1 + exp8(-size)));
            sum.low -= (yes + no) * rounding.low;
            sum.high -= (yes + no) * rounding.high;
        }
        store_wide(sums + i, count - i, sum);
    }
}

static Range range(size_t count, const double *a) {
    Wide least = {all4(INFINITY), all4(INFINITY)}, greatest = {all4(-INFINITY), all4(-INFINITY)};
    __m256d unordered = all4(0);
    for (size_t i = 0; i < count; i += 8) {
        Wide next = load_wide(a + i, count - i, a[0]);
        least = (Wide){_mm256_min_pd(least.low, next.low), _mm256_min_pd(least.high, next.high)};
        greatest = (Wide){_mm256_max_pd(greatest.low, next.low), _mm256_max_pd(greatest.high, next.high)};
        unordered = _mm256_or_pd(unordered, _mm256_cmp_pd(next.low, next.high, _CMP_UNORD_Q));
    }
    if (_mm256_movemask_pd(unordered))
        return (Range){NAN, NAN};
    __m256d low = _mm256_min_pd(least.low, least.high), high = _mm256_max_pd(greatest.low, greatest.high);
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

static double mass_below(size_t count, const double *weights, const double *a, double limit) {
    __m256d low = all4(0), high = all4(0);
    for (size_t i = 0; i < count; i += 8) {
        Wide weight = load_wide(weights + i, count - i, 0), value = load_wide(a + i, count - i, 0);
        low += _mm256_and_pd(weight.low, _mm256_cmp_pd(value.low, all4(limit), _CMP_LT_OQ));
        high += _mm256_and_pd(weight.high, _mm256_cmp_pd(value.high, all4(limit), _CMP_LT_OQ));
    }
    return total4(low + high);
}

static inline __m256d weight4(__m256d exponent, double cutoff) {
    __m256d kept = _mm256_cmp_pd(exponent, all4(cutoff), _CMP_GE_OQ);
    return _mm256_movemask_pd(kept) ? _mm256_and_pd(kept, exp4(_mm256_and_pd(kept, exponent))) : all4(0);
}

static Sums weigh(size_t count, const double *log_weights, double peak, double cutoff, double *weights, float *single) {
    __m256d first = all4(0), second = all4(0);
    for (size_t i = 0; i < count; i += 8) {
        Wide logs = load_wide(log_weights + i, count - i, -INFINITY);
        Wide weight = {weight4(logs.low - peak, cutoff), weight4(logs.high - peak, cutoff)};
        store_wide(weights + i, count - i, weight);
        store8(single + i, count - i, to_single(weight.low, weight.high));
        first += weight.low + weight.high;
        second += weight.low * weight.low + weight.high * weight.high;
    }
    return (Sums){total4(first), total4(second)};
}

static inline __m256 floored_exp8(__m256 exponent) {
    __m256 kept = _mm256_cmp_ps(exponent, all8(TABLE_LOG_FLOOR), _CMP_GE_OQ);
    return _mm256_and_ps(kept, exp8(_mm256_and_ps(kept, exponent)));
}

static void exp_single(size_t count, const double *a, double shift, float *out) {
    for (size_t i = 0; i < count; i += 8) {
        Wide value = load_wide(a + i, count - i, shift);
        store8(out + i, count - i, floored_exp8(to_single(value.low - shift, value.high - shift)));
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
    return _mm256_and_ps(kept, -p * log8(_mm256_max_ps(p, all8((float)TABLE_FLOOR))));
}

static void add_entropy_single(size_t count, const float *p, float *sums) {
    for (size_t i = 0; i < count; i += 8)
        store8(sums + i, count - i, load8(sums + i, count - i) + surprise8(load8(p + i, count - i)));
}

static void coin_entropy_single(size_t count, const float *p, float scale, float *out) {
    for (size_t i = 0; i < count; i += 8) {
        __m256 chance = scale * load8(p + i, count - i);
        __m256 small = _mm256_cmp_ps(chance, all8(SMALL_CHANCE), _CMP_LT_OQ);
        __m256 other = _mm256_blendv_ps(surprise8(1 - chance), chance * (1 - chance / 2), small);
        store8(out + i, count - i, surprise8(chance) + other);
    }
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

static Sums moments_single(size_t count, const float *weights, const float *a) {
    Sums totals = {0, 0};
    for (size_t i = 0; i < count;) {
        size_t end = count - i > SINGLE_RUN / 4 ? i + SINGLE_RUN / 4 : count;
        __m256 first = all8(0), second = all8(0);
        for (; i < end; i += 8) {
            __m256 value = load8(a + i, end - i), weighted = load8(weights + i, end - i) * value;
            first += weighted;
            second += weighted * value;
        }
        totals.first += total8(first);
        totals.second += total8(second);
    }
    return totals;
}

static inline __m256 uniform8(const uint32_t *words, size_t left) {
    __m256i bits = _mm256_castps_si256(load8((const float *)words, left));
    return (_mm256_cvtepi32_ps(_mm256_srli_epi32(bits, 1)) + 0.5F) * 0x1p-31F;
}

static void normals(size_t count, const uint32_t *words, double *out) {
    for (size_t i = 0; i < count; i += 16) {
        __m256 radius = _mm256_sqrt_ps(-2 * log8(uniform8(words + i, 8)));
        __m256 angle = (float)(2 * M_PI) * (uniform8(words + i + 8, 8) - 0.5F);
        store_wide(out + i, 8, to_double(radius * cos8(angle)));
        store_wide(out + i + 8, 8, to_double(radius * sin8(angle)));
    }
}

static void log_uniforms(size_t count, const uint32_t *words, double *out) {
    for (size_t i = 0; i < count; i += 8)
        store_wide(out + i, count - i, to_double(log8(uniform8(words + i, count - i))));
}

const Kernels avx2_kernels = {
    .name = "avx2",
    ARITHMETIC_KERNELS,
    .exp = exponential,
    .log = logarithm,
    .log1p = logarithm_1p,
    .sin = sine,
    .cos = cosine,
    .logistic = logistic,
    .power = power,
    .add_log_logistic = add_log_logistic,
    .range = range,
    .dot = dot,
    .co_deviation = co_deviation,
    .mass_below = mass_below,
    .weigh = weigh,
    .exp_single = exp_single,
    .logistic_single = logistic_single,
    .add_entropy_single = add_entropy_single,
    .coin_entropy_single = coin_entropy_single,
    .dot_single = dot_single,
    .moments_single = moments_single,
    .normals = normals,
    .log_uniforms = log_uniforms,
};
