#include "posterior/conjugate/regression.h"

#include <string.h>

static size_t triangle_size(int size) {
    return (size_t)(size * (size - 1) / 2);
}

Regression regression_make(int size, const Kernels *kernels, Arena *arena) {
    return (Regression){
        .kernels = kernels,
        .size = size,
        .columns = ARENA_NEW(arena, double, triangle_size(size)),
        .variances = ARENA_NEW(arena, double, size),
        .means = ARENA_NEW(arena, double, size),
    };
}

void regression_reset(Regression *regression, const double *prior_variances) {
    memset(regression->columns, 0, triangle_size(regression->size) * sizeof(double));
    memset(regression->means, 0, regression->size * sizeof(double));
    memcpy(regression->variances, prior_variances, regression->size * sizeof(double));
}

void regression_copy(Regression *to, const Regression *from) {
    memcpy(to->columns, from->columns, triangle_size(from->size) * sizeof(double));
    memcpy(to->means, from->means, from->size * sizeof(double));
    memcpy(to->variances, from->variances, from->size * sizeof(double));
}

void regression_decorrelate(const Regression *regression, const double *features, double *decorrelated) {
    for (int j = 0; j < regression->size; j++)
        decorrelated[j] = features[j] + regression->kernels->dot(j, regression_column(regression, j), features);
}

void regression_decorrelate_block(const Regression *regression, const FeatureBlock *block, int j, double *out) {
    memcpy(out, feature_column(block, j), block->count * sizeof *out);
    const double *column = regression_column(regression, j);
    for (int i = 0; i < j; i++)
        regression->kernels->accumulate(block->count, feature_column(block, i), column[i], out);
}

double regression_variance(const Regression *regression, const double *decorrelated) {
    double variance = 0;
    for (int j = 0; j < regression->size; j++)
        variance += regression->variances[j] * decorrelated[j] * decorrelated[j];
    return variance;
}

void regression_combine(const Regression *regression, const double *weights, int count, double *out) {
    for (int j = 0; j < count; j++) {
        regression->kernels->accumulate(j, regression_column(regression, j), weights[j], out);
        out[j] = weights[j];
    }
}

static void exchange(int count, double *restrict column, double *restrict gain, double into_column, double into_gain) {
    for (int i = 0; i < count; i++) {
        double old = column[i];
        column[i] = old + into_column * gain[i];
        gain[i] += into_gain * old;
    }
}

/* Variances only ever shrink by a ratio of two positive sums, so rounding cannot make one negative. */
void regression_update(Regression *regression, const double *decorrelated, double y, double noise, double *gain) {
    double residual = y, total = noise, precision = 1 / noise;
    for (int j = 0; j < regression->size; j++) {
        double feature = decorrelated[j], spread = regression->variances[j] * feature;
        exchange(j, regression_column(regression, j), gain, -feature * precision, spread);
        gain[j] = spread;

        double total_before = total;
        total += spread * feature;
        precision = 1 / total;
        residual -= regression->means[j] * feature;
        regression->variances[j] *= total_before * precision;
        regression->means[j] += spread * precision * residual;
    }
}
