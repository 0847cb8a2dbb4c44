/* The operations of the formula language, on arrays of either precision. */
#pragma once

#include <stddef.h>

/* They mean what formula/graph.h says, with two differences. Results that would be subnormal may be 0. And where single
 * precision cannot hold an exponential or a power, or the logarithm's argument, the result is NaN, so that the caller
 * learns of it. */
typedef enum {
    EACH_COPY,
    EACH_ADD,
    EACH_MULTIPLY,
    EACH_MULTIPLY_ADD, /* a × b + c */
    EACH_DIVIDE,
    EACH_POWER,
    EACH_WHOLE_POWER, /* b is the same throughout, and 2 or more */
    EACH_LESS,
    EACH_LESS_EQUAL,
    EACH_EQUAL,
    EACH_NOT_EQUAL,
    EACH_IF,
    EACH_EXP,
    EACH_EXPM1,
    EACH_LOG,
    EACH_LOG1P,
    EACH_LOG10,
    EACH_SQRT,
    EACH_ABS,
    EACH_SIGN,
    EACH_MIN,
    EACH_MAX,
    EACH_SIN,
    EACH_COS,
    EACH_TANH,
    EACH_LOGISTIC,
    EACH_PHI,
    EACH_LOG_PHI,
    EACH_COUNT,
} Elementwise;

/* Stands for scale × values[i] + shift, which spares a pass for every sum or product with a number. */
typedef struct {
    const void *values;
    double scale, shift;
} Operand;

/* Adding -0 changes nothing, not even the sign of a zero. */
static inline Operand plain_operand(const void *values) {
    return (Operand){values, 1, -0.0};
}

/* All three operands must be readable, whether or not the operation uses them. `out` may be one of them. */
typedef void Operator(size_t count, const Operand operands[3], void *out);

static inline void run_unary(Operator *kernel, size_t count, const void *a, void *out) {
    kernel(count, (Operand[]){plain_operand(a), plain_operand(a), plain_operand(a)}, out);
}
