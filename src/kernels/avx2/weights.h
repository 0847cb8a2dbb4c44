/* AVX2: making weights, and weighted sums over their chunks.
 *
 * Each loop runs over whole chunks with `left` a constant, so that its loads need no test, and then over a last chunk
 * that the end of the array cut short. */
#pragma once

#include <float.h>

#include "kernels/avx2/exponential.h"
#include "kernels/kernels.h"

#define UNROLLED static inline __attribute__((always_inline))

typedef struct {
    Wide sums;
    __m256 squares, least, greatest;
} Tally;

/* Returns the exponents. */
UNROLLED __m256 weigh8(const Weighing *job, size_t at, size_t left, Tally *tally) {
    Wide logs = load_wide(job->logs + at, left, -INFINITY), gains = load_wide(job->gains + at, left, 0);
    logs = (Wide){logs.low + job->power * gains.low, logs.high + job->power * gains.high};
    store_wide(job->new_logs + at, left, logs);
    __m256 exponent = to_single(logs.low - job->shift, logs.high - job->shift);
    __m256 weight = _mm256_and_ps(_mm256_cmp_ps(exponent, all8(job->cutoff), _CMP_GE_OQ), bounded_exp8(exponent));
    store8(job->weights + at, left, weight);
    Wide wide = to_double(weight);
    tally->sums = (Wide){tally->sums.low + wide.low, tally->sums.high + wide.high};
    tally->squares += weight * weight;
    tally->least = _mm256_min_ps(tally->least,
                                 left >= 8 ? exponent : _mm256_blendv_ps(tally->least, exponent, (__m256)lanes8(left)));
    return exponent;
}

UNROLLED void note_chunk(Chunks *chunks, size_t start, __m256 exponents, float threshold) {
    chunks->starts[chunks->count] = (uint32_t)start;
    chunks->count += _mm256_movemask_ps(_mm256_cmp_ps(exponents, all8(threshold), _CMP_GE_OQ)) != 0;
}

UNROLLED void weigh_chunk(Weighing *job, size_t start, size_t left, Tally *tally) {
    __m256 top = weigh8(job, start, left, tally);
    if (left > 8)
        top = _mm256_max_ps(top, weigh8(job, start + 8, left - 8, tally));
    tally->greatest = _mm256_max_ps(tally->greatest, top);
    note_chunk(&job->live, start, top, job->cutoff);
    note_chunk(&job->core, start, top, job->heavy);
}

static void weigh(Weighing *weighing) {
    /* A copy, which no store can alias, stays in registers. */
    Weighing job = *weighing;
    Tally tally = {.least = all8(INFINITY), .greatest = all8(-INFINITY)};
    job.live.count = job.core.count = 0;
    job.sums.second = 0;
    for (size_t start = 0; start < job.count;) {
        size_t end = job.count - start > SINGLE_RUN / 4 ? start + SINGLE_RUN / 4 : job.count;
        for (; start + CHUNK <= end; start += CHUNK)
            weigh_chunk(&job, start, CHUNK, &tally);
        if (start < end)
            weigh_chunk(&job, start, end - start, &tally);
        start = end;
        job.sums.second += total8(tally.squares);
        tally.squares = all8(0);
    }
    job.sums.first = total4(tally.sums.low + tally.sums.high);
    job.exponents = (Range){INFINITY, -INFINITY};
    for (int lane = 0; lane < 8; lane++) {
        job.exponents.least = tally.least[lane] < job.exponents.least ? tally.least[lane] : job.exponents.least;
        job.exponents.greatest =
            tally.greatest[lane] > job.exponents.greatest ? tally.greatest[lane] : job.exponents.greatest;
    }
    *weighing = job;
}

static void find_chunks(size_t count, const float *a, Chunks *found) {
    Chunks chunks = {found->starts, 0};
    for (size_t i = 0; i < count; i += CHUNK) {
        __m256 top = count - i > 8 ? load8(a + i + 8, count - i - 8) : all8(0);
        note_chunk(&chunks, i, _mm256_max_ps(top, load8(a + i, count - i)), FLT_MIN);
    }
    *found = chunks;
}

static inline size_t whole_chunks(Masses masses) {
    size_t count = masses.chunks.count;
    return count - (count > 0 && masses.count - masses.chunks.starts[count - 1] < CHUNK);
}

/* What a weighted sum in double precision adds up. */
typedef struct {
    enum { TERM_VALUE, TERM_PRODUCT, TERM_BELOW } kind;
    const double *a, *b;
    double a_mark, b_mark;
} Term;

UNROLLED __m256d add_term4(__m256d sum, const float *weights, Term term, size_t at, size_t left) {
    __m256d weight =
        _mm256_cvtps_pd(left >= 4 ? _mm_loadu_ps(weights + at) : _mm256_castps256_ps128(load8(weights + at, left)));
    __m256d a = load4(term.a + at, left, 0);
    if (term.kind == TERM_VALUE)
        return sum + weight * a;
    if (term.kind == TERM_PRODUCT)
        return sum + weight * (a - term.a_mark) * (load4(term.b + at, left, 0) - term.b_mark);
    return sum + (_mm256_and_pd(weight, _mm256_cmp_pd(a, all4(term.a_mark), _CMP_LT_OQ)) +
                  _mm256_and_pd(weight, _mm256_cmp_pd(a, all4(term.b_mark), _CMP_LT_OQ)));
}

UNROLLED double sum_terms(Masses masses, Term term) {
    __m256d sums[4] = {0};
    size_t whole = whole_chunks(masses);
    for (size_t g = 0; g < whole; g++)
        for (size_t k = 0; k < 4; k++)
            sums[k] = add_term4(sums[k], masses.values, term, masses.chunks.starts[g] + 4 * k, 4);
    for (size_t at = whole < masses.chunks.count ? masses.chunks.starts[whole] : masses.count; at < masses.count;
         at += 4)
        sums[0] = add_term4(sums[0], masses.values, term, at, masses.count - at);
    return total4((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static double weighted_sum(Masses masses, const double *a) {
    return sum_terms(masses, (Term){.kind = TERM_VALUE, .a = a});
}

static double weighted_product(Masses masses, const double *a, double a_centre, const double *b, double b_centre) {
    return sum_terms(masses, (Term){TERM_PRODUCT, a, b, a_centre, b_centre});
}

static double mass_below(Masses masses, const double *a, double low, double high) {
    return sum_terms(masses, (Term){TERM_BELOW, a, NULL, low, high});
}

UNROLLED void add_moments8(const float *weights, const float *a, size_t left, __m256 *first, __m256 *second) {
    __m256 weight = load8(weights, left), value = load8(a, left);
    *first += weight * value;
    *second += weight * value * value;
}

/* The second sum costs nothing where the caller drops it. */
UNROLLED Sums sum_moments(Masses masses, const float *a) {
    const uint32_t *starts = masses.chunks.starts;
    Sums totals = {0, 0};
    for (size_t g = 0, whole = whole_chunks(masses); g < masses.chunks.count;) {
        size_t end = whole - g > SINGLE_RUN / CHUNK ? g + SINGLE_RUN / CHUNK : whole;
        __m256 first[4] = {0}, second[4] = {0};
        for (; g + 2 <= end; g += 2) {
            for (size_t k = 0; k < 4; k++) {
                size_t at = starts[g + k / 2] + 8 * (k % 2);
                add_moments8(masses.values + at, a + at, 8, &first[k], &second[k]);
            }
        }
        for (; end == whole && g < masses.chunks.count; g++)
            for (size_t at = starts[g]; at < starts[g] + CHUNK && at < masses.count; at += 8)
                add_moments8(masses.values + at, a + at, masses.count - at, &first[0], &second[0]);
        totals.first += total8((first[0] + first[1]) + (first[2] + first[3]));
        totals.second += total8((second[0] + second[1]) + (second[2] + second[3]));
    }
    return totals;
}

static double weighted_single(Masses masses, const float *a) {
    return sum_moments(masses, a).first;
}

static Sums moments_single(Masses masses, const float *a) {
    return sum_moments(masses, a);
}

static double weight_levels(Masses masses, float scale, int16_t *levels) {
    __m256d sums = all4(0);
    for (size_t g = 0; g < masses.chunks.count; g++) {
        size_t at = masses.chunks.starts[g], left = masses.count - at;
        __m256i low = _mm256_cvttps_epi32(scale * load8(masses.values + at, left));
        __m256i high = _mm256_cvttps_epi32(scale * (left > 8 ? load8(masses.values + at + 8, left - 8) : all8(0)));
        /* Packing works within each half of a vector. */
        _mm256_storeu_si256((__m256i *)(levels + at), _mm256_permute4x64_epi64(_mm256_packs_epi32(low, high), 0xD8));
        __m256i both = _mm256_add_epi32(low, high);
        sums += _mm256_cvtepi32_pd(_mm_add_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1)));
    }
    return total4(sums);
}

static inline __m256i level_products(const int16_t *levels, const int16_t *values) {
    return _mm256_madd_epi16(_mm256_loadu_si256((const __m256i *)levels), _mm256_loadu_si256((const __m256i *)values));
}

static Sums weighted_pairs(Chunks chunks, const int16_t *levels, const ChunkPairs *pairs, const ChunkPairs *next) {
    static const int16_t none[CHUNK];
    Sums totals = {0, 0};
    for (size_t g = 0; g < chunks.count;) {
        size_t end = chunks.count - g > SINGLE_RUN / CHUNK ? g + SINGLE_RUN / CHUNK : chunks.count;
        __m256 first = all8(0), second = all8(0);
        /* Two chunks at a time, which halves the conversions. */
        for (; g < end; g += 2) {
            bool alone = __builtin_expect(g + 1 == end, false);
            size_t one = chunks.starts[g], other = alone ? one : chunks.starts[g + 1];
            const int16_t *ones = levels + one, *others = alone ? none : levels + other;
            const ChunkPairs *a = pairs + one / CHUNK, *b = pairs + other / CHUNK;
            __builtin_prefetch(next + one / CHUNK, 0, 2);
            __builtin_prefetch(next + other / CHUNK, 0, 2);
            first +=
                _mm256_cvtepi32_ps(_mm256_add_epi32(level_products(ones, a->first), level_products(others, b->first)));
            second += _mm256_cvtepi32_ps(
                _mm256_add_epi32(level_products(ones, a->second), level_products(others, b->second)));
        }
        totals = (Sums){totals.first + total8(first), totals.second + total8(second)};
    }
    return totals;
}
