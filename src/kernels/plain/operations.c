/* Plain C: the operations of the formula language. Single precision is double precision, rounded. */
#include <float.h>
#include <math.h>

#include "kernels/levels.h"

static inline double comparison(double a, double b, double result) {
    return isunordered(a, b) ? NAN : result;
}

static inline double logistic_of(double z) {
    double tail = exp(-fabs(z));
    return (z < 0 ? tail : 1) / (1 + tail);
}

/* Far out, by Laplace's continued fraction for Mills' ratio. */
static inline double log_of_phi(double z) {
    if (!(z < -30))
        return z > 0 ? log1p(-0.5 * erfc(z * M_SQRT1_2)) : log(0.5 * erfc(-z * M_SQRT1_2));
    double fraction = -z;
    for (int k = 6; k > 0; k--)
        fraction = -z + k / fraction;
    return -0.5 * z * z - log(fraction * sqrt(2 * M_PI));
}

static inline double whole_power(double base, int exponent) {
    double result = base;
    for (int bit = 30 - __builtin_clz((unsigned)exponent); bit >= 0; bit--)
        result = exponent >> bit & 1 ? result * result * base : result * result;
    return result;
}

static inline __attribute__((always_inline)) double apply(Elementwise operation, double a, double b, double c) {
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
        return pow(a, b);
    case EACH_WHOLE_POWER:
        return whole_power(a, (int)b);
    case EACH_LESS:
        return comparison(a, b, a < b);
    case EACH_LESS_EQUAL:
        return comparison(a, b, a <= b);
    case EACH_EQUAL:
        return comparison(a, b, a == b);
    case EACH_NOT_EQUAL:
        return comparison(a, b, a != b);
    case EACH_IF:
        return comparison(a, 0, a != 0 ? b : c);
    case EACH_EXP:
        return exp(a);
    case EACH_EXPM1:
        return expm1(a);
    case EACH_LOG:
        return log(a);
    case EACH_LOG1P:
        return log1p(a);
    case EACH_LOG10:
        return log10(a);
    case EACH_SQRT:
        return sqrt(a);
    case EACH_ABS:
        return fabs(a);
    case EACH_SIGN:
        return comparison(a, 0, (a > 0) - (a < 0));
    case EACH_MIN:
        return comparison(a, b, a < b ? a : b);
    case EACH_MAX:
        return comparison(a, b, a > b ? a : b);
    case EACH_SIN:
        return sin(a);
    case EACH_COS:
        return cos(a);
    case EACH_TANH:
        return tanh(a);
    case EACH_LOGISTIC:
        return logistic_of(a);
    case EACH_PHI:
        return 0.5 * erfc(-a * M_SQRT1_2);
    case EACH_LOG_PHI:
        return log_of_phi(a);
    default:
        return a;
    }
}

static inline bool single_can_hold(Elementwise operation, double a, double b) {
    switch (operation) {
    case EACH_EXP:
    case EACH_EXPM1:
        return a <= SINGLE_LOG_LIMIT;
    case EACH_LOG:
    case EACH_LOG10:
        return a >= FLT_MIN && a <= FLT_MAX;
    case EACH_LOG_PHI:
        return a >= -FLT_MAX;
    case EACH_LOG1P:
        return a > -1 && a <= FLT_MAX;
    case EACH_POWER:
        return (a == 0 && b > 0) || (a >= FLT_MIN && fabs(b * log(a)) <= SINGLE_LOG_LIMIT);
    default:
        return true;
    }
}

static inline __attribute__((always_inline)) void map_doubles(Elementwise operation, size_t count,
                                                              const Operand *operands, double *out) {
    Operand a = operands[0], b = operands[1], c = operands[2];
    const double *as = a.values, *bs = b.values, *cs = c.values;
    for (size_t i = 0; i < count; i++)
        out[i] = apply(operation, a.scale * as[i] + a.shift, b.scale * bs[i] + b.shift, c.scale * cs[i] + c.shift);
}

static inline float single_at(const Operand *operand, size_t i) {
    return (float)(operand->scale * ((const float *)operand->values)[i] + operand->shift);
}

static inline __attribute__((always_inline)) void map_singles(Elementwise operation, size_t count,
                                                              const Operand *operands, float *out) {
    for (size_t i = 0; i < count; i++) {
        float a = single_at(&operands[0], i), b = single_at(&operands[1], i), c = single_at(&operands[2], i);
        out[i] = single_can_hold(operation, a, b) ? (float)apply(operation, a, b, c) : NAN;
    }
}

#define DEFINE(operation, name)                                                                                        \
    static void name##_doubles(size_t count, const Operand operands[3], void *out) {                                   \
        map_doubles(operation, count, operands, out);                                                                  \
    }                                                                                                                  \
    static void name##_singles(size_t count, const Operand operands[3], void *out) {                                   \
        map_singles(operation, count, operands, out);                                                                  \
    }
FOR_EACH_OPERATION(DEFINE)

static void exponential(size_t count, const double *a, double *out) {
    run_unary(exp_doubles, count, a, out);
}

static void logarithm(size_t count, const double *a, double *out) {
    run_unary(log_doubles, count, a, out);
}

static void logarithm_1p(size_t count, const double *a, double *out) {
    run_unary(log1p_doubles, count, a, out);
}

static void cosine(size_t count, const double *a, double *out) {
    run_unary(cos_doubles, count, a, out);
}

static void logistic(size_t count, const double *a, double *out) {
    run_unary(logistic_doubles, count, a, out);
}

static void log_phi(size_t count, const double *a, double *out) {
    run_unary(log_phi_doubles, count, a, out);
}

#define ENTER(operation, name)                                                                                         \
    kernels->doubles[operation] = name##_doubles;                                                                      \
    kernels->singles[operation] = name##_singles;

void fill_plain_operations(Kernels *kernels) {
    FOR_EACH_OPERATION(ENTER)
    kernels->exp = exponential;
    kernels->log = logarithm;
    kernels->log1p = logarithm_1p;
    kernels->cos = cosine;
    kernels->logistic = logistic;
    kernels->log_phi = log_phi;
}
