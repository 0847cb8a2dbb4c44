/* The kernels that work in double precision throughout. Compiled once for each instruction set. */
#include "kernels/vector/interleave.h"

#include "kernels/vector/doubles.h"

#include "kernels/arithmetic.h"
#include "kernels/vector/matrices.h"
#include "kernels/vector/operations.h"
#include "kernels/vector/sums.h"

FOR_EACH_COMMON_OPERATION(DEFINE_OPERATOR)

static void exponential(size_t count, const double *a, double *out) {
    run_unary(each_exp, count, a, out);
}

static void logarithm(size_t count, const double *a, double *out) {
    run_unary(each_log, count, a, out);
}

static void logarithm_1p(size_t count, const double *a, double *out) {
    run_unary(each_log1p, count, a, out);
}

static void logistic(size_t count, const double *a, double *out) {
    run_unary(each_logistic, count, a, out);
}

static void log_phi(size_t count, const double *a, double *out) {
    run_unary(each_log_phi, count, a, out);
}

void FILL(Kernels *kernels) {
    Operator **operators = kernels->doubles;
    FOR_EACH_COMMON_OPERATION(ENTER_OPERATOR)
    fill_arithmetic(kernels);
    kernels->exp = exponential;
    kernels->log = logarithm;
    kernels->log1p = logarithm_1p;
    kernels->logistic = logistic;
    kernels->log_phi = log_phi;
    kernels->range = range;
    kernels->dot = dot;
    kernels->co_deviation = co_deviation;
    kernels->product = product;
    kernels->column_dots = column_dots;
}
