/* The operations of the formula language on vectors. Include singles.h or doubles.h first. */
#pragma once

#include "kernels/vector/functions.h"

INLINE Reals comparison(Reals a, Reals b, Reals result) {
    return nan_where(is_nan(a) | is_nan(b), result);
}

INLINE Reals indicator(Mask mask) {
    return keep(mask, all(1));
}

INLINE Reals whole_power(Reals base, int exponent) {
    Reals result = base;
    for (int bit = 30 - __builtin_clz((unsigned)exponent); bit >= 0; bit--)
        result = exponent >> bit & 1 ? result * result * base : result * result;
    return result;
}

/* For single precision alone, where the logarithm's rounding matters little. */
INLINE Reals power_of(Reals base, Reals exponent) {
    Reals logarithm = exponent * log_of(base);
    Reals result = nan_where(~(size_of(logarithm) <= GREATEST_EXPONENT), bounded_exp(logarithm));
    return keep(~((base == 0) & (exponent > 0)), result);
}

/* sin(π (half_turns + phase)), for single precision alone. */
INLINE Reals sine_of(Reals half_turns, Real phase) {
    static const Real series[] = {3.14159264F, -5.16771008F, 2.55007739F, -0.598290411F, 0.0776559123F};
    Reals marked = (half_turns + phase) + ROUNDER, rest = half_turns + (phase - (marked - ROUNDER));
    return (Reals)((Bits)(rest * POLYNOMIAL(rest * rest, series)) ^ (Bits)marked << (8 * sizeof(Real) - 1));
}

INLINE Reals apply(Elementwise operation, Reals a, Reals b, Reals c) {
    switch (operation) {
    case EACH_ADD:
        return a + b;
    case EACH_MULTIPLY:
        return a * b;
    case EACH_MULTIPLY_ADD:
        return a * b + c;
    case EACH_DIVIDE:
        return a / b;
    case EACH_POWER:
        return power_of(a, b);
    case EACH_WHOLE_POWER:
        return whole_power(a, (int)b[0]);
    case EACH_LESS:
        return comparison(a, b, indicator(a < b));
    case EACH_LESS_EQUAL:
        return comparison(a, b, indicator(a <= b));
    case EACH_EQUAL:
        return comparison(a, b, indicator(a == b));
    case EACH_NOT_EQUAL:
        return comparison(a, b, indicator(a != b));
    case EACH_IF:
        return nan_where(is_nan(a), pick(a != 0, b, c));
    case EACH_EXP:
        return exp_of(a);
    case EACH_EXPM1:
        return expm1_of(a);
    case EACH_LOG:
        return log_of(a);
    case EACH_LOG1P:
        return log1p_of(a);
    case EACH_LOG10:
        return log_of(a) * (Real)M_LOG10E;
    case EACH_SQRT:
        return root_of(a);
    case EACH_ABS:
        return size_of(a);
    case EACH_SIGN:
        return nan_where(is_nan(a), indicator(a > 0) - indicator(a < 0));
    case EACH_MIN:
        return comparison(a, b, lesser(a, b));
    case EACH_MAX:
        return comparison(a, b, greater(a, b));
    case EACH_SIN:
        return sine_of(a * (Real)M_1_PI, 0);
    case EACH_COS:
        return sine_of(a * (Real)M_1_PI, (Real)0.5);
    case EACH_TANH:
        return tanh_of(a);
    case EACH_LOGISTIC:
        return logistic_of(a);
    case EACH_PHI:
        return phi_of(a);
    case EACH_LOG_PHI:
        return log_phi_of(a);
    default:
        return a;
    }
}

enum { TOGETHER = 4 };

typedef struct {
    const Real *values;
    Real scale, shift;
} Source;

INLINE Source source_of(Operand operand) {
    return (Source){operand.values, (Real)operand.scale, (Real)operand.shift};
}

INLINE Reals fetch(Source source, size_t at, size_t left) {
    return source.scale * load(source.values + at, left, 1) + source.shift;
}

INLINE void map(Elementwise operation, size_t count, const Operand *operands, Real *out) {
    Source a = source_of(operands[0]), b = source_of(operands[1]), c = source_of(operands[2]);
    size_t at = 0;
    /* All the loads come before the stores, which leaves the compiler free to interleave the long chains. */
    for (; at + TOGETHER * LANES <= count; at += TOGETHER * LANES) {
        Reals results[TOGETHER];
#pragma GCC unroll 4
        for (size_t k = 0, from = at; k < TOGETHER; k++, from += LANES)
            results[k] = apply(operation, fetch(a, from, LANES), fetch(b, from, LANES), fetch(c, from, LANES));
#pragma GCC unroll 4
        for (size_t k = 0; k < TOGETHER; k++)
            store(out + at + k * LANES, LANES, results[k]);
    }
    for (size_t left = count - at; at < count; at += LANES, left -= LANES)
        store(out + at, left, apply(operation, fetch(a, at, left), fetch(b, at, left), fetch(c, at, left)));
}

#define DEFINE_OPERATOR(operation, name)                                                                               \
    static void each_##name(size_t count, const Operand operands[3], void *out) {                                      \
        map(operation, count, operands, out);                                                                          \
    }
#define ENTER_OPERATOR(operation, name) operators[operation] = each_##name;
