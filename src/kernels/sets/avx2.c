/* What is written for AVX2 alone, and AVX-512 inherits: sums of 16-bit numbers, which memory limits and a wider vector
 * would not speed, and glibc's vector maths. */
#include "kernels/levels.h"
#include "kernels/vector/lanes.h"

static double weight_levels(Masses masses, float scale, int16_t *levels) {
    Doubles sums = {0};
    for (size_t g = 0; g < masses.chunks.count; g++) {
        size_t at = masses.chunks.starts[g], left = masses.count - at;
        __m256i low = _mm256_cvttps_epi32(scale * load_singles(masses.values + at, left, 0));
        __m256i high = _mm256_cvttps_epi32(scale * load_singles(masses.values + at + 8, left > 8 ? left - 8 : 0, 0));
        /* Packing works within each half of a vector. */
        _mm256_storeu_si256((__m256i *)(levels + at), _mm256_permute4x64_epi64(_mm256_packs_epi32(low, high), 0xD8));
        __m256i both = _mm256_add_epi32(low, high);
        sums += _mm256_cvtepi32_pd(_mm_add_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1)));
    }
    return total_doubles(sums);
}

static inline __m256i level_products(const int16_t *levels, const int16_t *values) {
    return _mm256_madd_epi16(_mm256_loadu_si256((const __m256i *)levels), _mm256_loadu_si256((const __m256i *)values));
}

static Sums weighted_pairs(Chunks chunks, const int16_t *levels, const ChunkPairs *pairs, const ChunkPairs *next) {
    static const int16_t none[CHUNK];
    Sums totals = {0, 0};
    for (size_t g = 0; g < chunks.count;) {
        size_t end = chunks.count - g > SINGLE_RUN / CHUNK ? g + SINGLE_RUN / CHUNK : chunks.count;
        __m256 first = {0}, second = {0};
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
        totals = (Sums){totals.first + total_singles(first), totals.second + total_singles(second)};
    }
    return totals;
}

#ifdef HAVE_LIBMVEC
Doubles mvec_sin(Doubles) __asm__("_ZGVdN4v_sin");
Doubles mvec_cos(Doubles) __asm__("_ZGVdN4v_cos");
Doubles mvec_pow(Doubles, Doubles) __asm__("_ZGVdN4vv_pow");

INLINE Doubles operand_at(const Operand *operand, size_t at, size_t left) {
    return operand->scale * load_doubles((const double *)operand->values + at, left, 1) + operand->shift;
}

static void sin_doubles(size_t count, const Operand operands[3], void *out) {
    for (size_t i = 0; i < count; i += DOUBLES)
        store_doubles((double *)out + i, count - i, mvec_sin(operand_at(operands, i, count - i)));
}

static void cos_doubles(size_t count, const Operand operands[3], void *out) {
    for (size_t i = 0; i < count; i += DOUBLES)
        store_doubles((double *)out + i, count - i, mvec_cos(operand_at(operands, i, count - i)));
}

static void cosine(size_t count, const double *a, double *out) {
    run_unary(cos_doubles, count, a, out);
}

static void power_doubles(size_t count, const Operand operands[3], void *out) {
    for (size_t i = 0; i < count; i += DOUBLES)
        store_doubles((double *)out + i, count - i,
                      mvec_pow(operand_at(&operands[0], i, count - i), operand_at(&operands[1], i, count - i)));
}
#endif

void fill_avx2_extras(Kernels *kernels) {
    kernels->weight_levels = weight_levels;
    kernels->weighted_pairs = weighted_pairs;
#ifdef HAVE_LIBMVEC
    kernels->doubles[EACH_SIN] = sin_doubles;
    kernels->doubles[EACH_COS] = cos_doubles;
    kernels->doubles[EACH_POWER] = power_doubles;
    kernels->cos = cosine;
#endif
}
