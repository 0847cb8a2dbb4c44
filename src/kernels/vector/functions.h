/* Elementary functions of a vector, good to a few units in the last place. Include singles.h or doubles.h first.
 * They serve every instruction set, and in double precision take a fifth less time than libmvec's. */
#pragma once

#include <math.h>

#define POLYNOMIAL(x, coefficients) polynomial((x), (coefficients), (int)(sizeof(coefficients) / sizeof(Real)))

/* Even and odd terms apart, which halves the chain of dependent steps. */
INLINE Reals polynomial(Reals x, const Real *coefficients, int count) {
    int k = (count - 1) & ~1;
    Reals square = x * x, sum = count % 2 ? all(coefficients[k]) : coefficients[k + 1] * x + coefficients[k];
#pragma GCC unroll 16
    for (k -= 2; k >= 0; k -= 2)
        sum = sum * square + (coefficients[k + 1] * x + coefficients[k]);
    return sum;
}

/* exp(x) = 2ⁿ (1 + excess). Adding `octaves` to the bits of a number multiplies it by 2ⁿ. */
typedef struct {
    Reals excess;
    Bits octaves;
} Exponential;

INLINE Exponential split_exp(Reals x) {
    Reals marked = x * (Real)M_LOG2E + ROUNDER, n = marked - ROUNDER, rest = x - n * LOG_TWO_HIGH - n * LOG_TWO_LOW;
    return (Exponential){rest + rest * rest * POLYNOMIAL(rest, exp_series), (Bits)marked << FRACTION_BITS};
}

/* From LEAST_EXPONENT to GREATEST_EXPONENT. Anything else gives a meaningless lane, which the caller must mask. */
INLINE Reals bounded_exp(Reals x) {
    Exponential parts = split_exp(x);
    return (Reals)((Bits)(1 + parts.excess) + parts.octaves);
}

/* For x up to 0. A NaN gives 0. */
INLINE Reals decay(Reals x) {
    return keep(x >= LEAST_EXPONENT, bounded_exp(x));
}

INLINE Reals unless_overflowing(Reals x, Reals result) {
    return pick(x <= GREATEST_EXPONENT, result, IS_SINGLE ? all(NAN) : x + (Real)INFINITY);
}

INLINE Reals exp_of(Reals x) {
    return unless_overflowing(x, decay(x));
}

/* Halved along the way, since 2ⁿ may overflow where the result does not. */
INLINE Reals expm1_of(Reals x) {
    Exponential parts = split_exp(greater(x, all(-50)));
    Reals half = (Reals)((Bits)all((Real)0.5) + parts.octaves);
    return unless_overflowing(x, 2 * (half * parts.excess + (half - (Real)0.5)));
}

/* For positive normal numbers. With x = 2ⁿ (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh s. */
INLINE Reals bounded_log(Reals x) {
    Bits above = (Bits)x - (Bits)all((Real)M_SQRT1_2);
    Reals n = whole_octaves(above), f = (Reals)((Bits)x - (above >> FRACTION_BITS << FRACTION_BITS)) - 1;
    Reals s = f / (2 + f);
    return n * (Real)M_LN2 + (f - s * (f - s * s * POLYNOMIAL(s * s, log_series)));
}

INLINE Reals log_of(Reals x) {
    Mask ordinary = (x >= LEAST_NORMAL) & (x <= GREATEST_FINITE);
    if (IS_SINGLE)
        return (Reals)((Mask)bounded_log(x) | ~ordinary);
    Reals result = bounded_log(x);
    if (__builtin_expect(any((SingleMask)~ordinary), false)) {
        Reals subnormal = bounded_log(x * (Real)0x1p60) - (Real)(60 * M_LN2);
        Reals special = pick(x == 0, all(-INFINITY), pick(x < 0, all(NAN), x));
        result = pick(ordinary, result, pick((x > 0) & (x < 1), subnormal, special));
    }
    return result;
}

/* With a first-order correction for what rounding 1 + x lost. */
INLINE Reals log1p_of(Reals x) {
    Reals sum = x + 1, correction = (x - (sum - 1)) / sum;
    return log_of(sum) + keep(size_of(correction) < 1, correction);
}

/* All the bits of a lane set make a NaN. */
INLINE Reals nan_where(Mask mask, Reals a) {
    return (Reals)((Mask)a | mask);
}

INLINE Mask is_nan(Reals a) {
    return a != a; /* NOLINT(misc-redundant-expression) */
}

INLINE Reals logistic_of(Reals z) {
    Reals tail = decay(-size_of(z));
    return nan_where(is_nan(z), pick(z < 0, tail, all(1)) / (1 + tail));
}

INLINE Reals tanh_of(Reals x) {
    Reals less = expm1_of(-2 * size_of(x));
    return (Reals)((Bits)size_of(less / (2 + less)) | ((Bits)x & (Bits)all((Real)-0.0)));
}

/* Φ(-|x|) / exp(-x² / 2), which is smooth in u all the way out. */
INLINE Reals scaled_tail(Reals x) {
    Reals u = 4 / (4 + size_of(x));
    return u * POLYNOMIAL(2 * u - 1, phi_series);
}

INLINE Reals phi_of(Reals x) {
    Reals tail = decay((Real)-0.5 * x * x) * scaled_tail(x);
    return pick(x < 0, tail, 1 - tail);
}

INLINE Reals log_phi_of(Reals x) {
    Reals exponent = (Real)-0.5 * x * x, scaled = scaled_tail(x), tail = decay(exponent) * scaled, rest = 1 - tail;
    return log_of(pick(x < 0, scaled, rest)) + pick(x < 0, exponent, (1 - rest) - tail);
}

INLINE Real least_lane(Reals a) {
    Real least = a[0];
    for (size_t lane = 1; lane < LANES; lane++)
        least = a[lane] < least ? a[lane] : least;
    return least;
}

INLINE Real greatest_lane(Reals a) {
    return -least_lane(-a);
}
