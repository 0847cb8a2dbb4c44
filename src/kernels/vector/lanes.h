/* Single vectors: loads and stores that stop at the end of an array, choices, and sums across lanes.
 *
 * VECTOR_SET names the header of an instruction set, which gives:
 *   load_words, store_words   fewer 32-bit words than a vector holds, touching no other memory; the rest load as 0
 *   any                       is any lane of a mask set?
 *   narrowed, widened         conversions between the precisions
 *   min_, max_, sqrt_         for either precision; of a NaN, min and max may give either operand
 *   flush_subnormals          makes subnormal results 0 if they would be slow, until restore_subnormals */
#pragma once

#include <string.h>

#include VECTOR_SET

/* Single-precision sums pass into double after this many terms. */
enum { SINGLE_RUN = 2048 };

/* Taking 0 away keeps the sign of a zero, which adding it would not. */
INLINE Singles all_singles(float value) {
    return value - (Singles){0};
}

INLINE Doubles all_doubles(double value) {
    return value - (Doubles){0};
}

INLINE Singles pick_singles(SingleMask mask, Singles yes, Singles no) {
    return (Singles)((mask & (SingleMask)yes) | (~mask & (SingleMask)no));
}

INLINE Doubles pick_doubles(DoubleMask mask, Doubles yes, Doubles no) {
    return (Doubles)((mask & (DoubleMask)yes) | (~mask & (DoubleMask)no));
}

/* The lanes outside the mask become 0. */
INLINE Singles keep_singles(SingleMask mask, Singles a) {
    return (Singles)(mask & (SingleMask)a);
}

INLINE Doubles keep_doubles(DoubleMask mask, Doubles a) {
    return (Doubles)(mask & (DoubleMask)a);
}

INLINE Singles abs_singles(Singles a) {
    return (Singles)((SingleMask)a & INT32_MAX);
}

INLINE Doubles abs_doubles(Doubles a) {
    return (Doubles)((DoubleMask)a & INT64_MAX);
}

INLINE SingleMask first_lanes(size_t count) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    SingleMask lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes < (int32_t)count;
}

/* Aligned only as their lanes are. Unlike memcpy, they tell the compiler what a load or a store cannot touch. */
typedef float StoredSingles __attribute__((vector_size(VECTOR_BYTES), aligned(4)));
typedef double StoredDoubles __attribute__((vector_size(VECTOR_BYTES), aligned(8)));

/* `left` is how many values the array still has. Lanes past its end hold `padding`. */
INLINE Singles load_singles(const float *values, size_t left, float padding) {
    if (__builtin_expect(left < SINGLES, false))
        return pick_singles(first_lanes(left), load_words(values, left), all_singles(padding));
    return *(const StoredSingles *)values;
}

INLINE Doubles load_doubles(const double *values, size_t left, double padding) {
    if (__builtin_expect(left < DOUBLES, false))
        return pick_doubles((DoubleMask)first_lanes(2 * left), (Doubles)load_words(values, 2 * left),
                            all_doubles(padding));
    return *(const StoredDoubles *)values;
}

INLINE void store_singles(float *values, size_t left, Singles vector) {
    if (__builtin_expect(left < SINGLES, false))
        store_words(values, left, vector);
    else
        *(StoredSingles *)values = vector;
}

INLINE void store_doubles(double *values, size_t left, Doubles vector) {
    if (__builtin_expect(left < DOUBLES, false))
        store_words(values, 2 * left, (Singles)vector);
    else
        *(StoredDoubles *)values = vector;
}

INLINE Wide load_wide(const double *values, size_t left, double padding) {
    return (Wide){load_doubles(values, left, padding),
                  left > DOUBLES ? load_doubles(values + DOUBLES, left - DOUBLES, padding) : all_doubles(padding)};
}

INLINE void store_wide(double *values, size_t left, Wide wide) {
    store_doubles(values, left, wide.low);
    if (left > DOUBLES)
        store_doubles(values + DOUBLES, left - DOUBLES, wide.high);
}

INLINE void add_to_doubles(double *sums, size_t left, Singles terms) {
    Wide sum = load_wide(sums, left, 0), wide = widened(terms);
    store_wide(sums, left, (Wide){sum.low + wide.low, sum.high + wide.high});
}

INLINE double total_doubles(Doubles vector) {
    double total = 0;
    for (size_t lane = 0; lane < DOUBLES / 2; lane++)
        total += vector[lane] + vector[lane + DOUBLES / 2];
    return total;
}

INLINE double total_singles(Singles vector) {
    Wide wide = widened(vector);
    return total_doubles(wide.low + wide.high);
}

/* Runs a statement for each vector of an array, with `at` its start and `left` as above. The statement stands twice, so
 * that over whole vectors `left` is a constant and no load needs a test. Unrolling lets the compiler interleave the
 * long chains of several vectors. */
#define FOR_EACH_VECTOR(lanes, count, ...)                                                                             \
    do {                                                                                                               \
        size_t at = 0;                                                                                                 \
        _Pragma("GCC unroll 4") for (size_t whole = (count) / (lanes); whole > 0; whole--, at += (lanes)) {            \
            const size_t left = (lanes);                                                                               \
            __VA_ARGS__;                                                                                               \
        }                                                                                                              \
        if (at < (count)) {                                                                                            \
            const size_t left = (count) % (lanes);                                                                     \
            __VA_ARGS__;                                                                                               \
        }                                                                                                              \
    } while (0)
