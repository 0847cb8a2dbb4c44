#include "design/robust/tangent.h"

#include <math.h>
#include <string.h>

/* Features are added until less than this share of the variance is left: the leading ones, and then a few more. */
static const double LEADING_TOLERANCE = 1e-4;
static const double CURVATURE_TOLERANCE = 0.02;
enum { CURVATURE_FEATURES = 2 };

/* Makes the newest direction a unit vector at right angles to the others. False if nothing is left of it. */
static bool orthonormalise(const Kernels *kernels, const Matrix *directions) {
    size_t size = directions->columns;
    double *newest = matrix_row(directions, directions->rows - 1);
    for (const double *other = directions->values; other < newest; other += size)
        kernels->accumulate(size, other, -kernels->dot(size, other, newest), newest);
    double length = sqrt(kernels->dot(size, newest, newest));
    kernels->scale_shift(size, newest, 1 / length, 0, newest);
    return isnormal(length);
}

/* Starts at the node with the most variance left, and takes one step of the power method. That is exact for a linear
 * model, and close to the next principal component for others. */
static bool add_direction(Tangent *tangent, ChannelScratch *work, const Matrix *factor, const double *weights,
                          size_t pivot) {
    const Kernels *kernels = work->kernels;
    Matrix newest = matrix_rows(&tangent->directions, tangent->directions.rows++, 1);
    Matrix scores = {.values = work->loadings};
    memcpy(newest.values, matrix_row(factor, pivot), factor->columns * sizeof(double));
    if (!orthonormalise(kernels, &tangent->directions))
        return false;
    matrix_row_products(kernels, &newest, factor, &scores);
    kernels->multiply(factor->rows, scores.values, weights, scores.values);
    matrix_product(kernels, &scores, factor, &newest);
    return orthonormalise(kernels, &tangent->directions);
}

static bool wants_more(const Tangent *tangent, size_t parameters, double share_left) {
    if (tangent->rank >= smaller(parameters + CURVATURE_FEATURES, MAX_RANK))
        return false;
    return share_left > (tangent->rank < parameters ? LEADING_TOLERANCE : CURVATURE_TOLERANCE);
}

static void find_directions(Tangent *tangent, ChannelScratch *work, const Matrix *factor, const double *weights,
                            size_t parameters, Matrix *features) {
    double *left = work->variance_left, total = 0;
    matrix_row_squares(work->kernels, factor, left);
    for (size_t s = 0; s < factor->rows; s++)
        total += left[s] *= weights[s];
    tangent->directions = (Matrix){0, factor->columns, tangent->directions.values};
    tangent->rank = 0;
    for (double remaining = total; wants_more(tangent, parameters, remaining / total); tangent->rank++) {
        size_t pivot = 0;
        for (size_t s = 1; s < factor->rows; s++)
            pivot = left[s] > left[pivot] ? s : pivot;
        if (!add_direction(tangent, work, factor, weights, pivot))
            break;
        Matrix newest = matrix_rows(&tangent->directions, tangent->rank, 1);
        Matrix scores = {.values = features->values + tangent->rank * factor->rows};
        matrix_row_products(work->kernels, &newest, factor, &scores);
        remaining = 0;
        for (size_t s = 0; s < factor->rows; s++)
            remaining += left[s] -= weights[s] * scores.values[s] * scores.values[s];
    }
    tangent->directions.rows = tangent->rank;
    *features = (Matrix){tangent->rank, factor->rows, features->values};
}

void tangent_fit(Tangent *tangent, ChannelScratch *work, const Matrix *factor, const double *weights, size_t parameters,
                 Matrix *features) {
    tangent->whole = factor->columns == parameters && parameters <= MAX_RANK;
    if (tangent->whole) {
        tangent->rank = parameters;
        matrix_transpose(factor, features);
    } else {
        find_directions(tangent, work, factor, weights, parameters, features);
    }
    tangent->leading = smaller(tangent->rank, parameters);
}

void tangent_features(const Tangent *tangent, const Kernels *kernels, const Matrix *factor, Matrix *features) {
    if (tangent->whole)
        matrix_transpose(factor, features);
    else
        matrix_row_products(kernels, &tangent->directions, factor, features);
}

Coefficients coefficients_make(Arena *arena) {
    return (Coefficients){matrix_make(arena, MAX_RANK, MAX_RANK), matrix_make(arena, MAX_RANK, MAX_RANK)};
}

void coefficients_observe(Coefficients *coefficients, const double *features) {
    const Matrix *covariance = &coefficients->covariance;
    double gains[MAX_RANK], leverage = 0;
    for (size_t i = 0; i < covariance->rows; i++) {
        gains[i] = 0;
        for (size_t j = 0; j < covariance->rows; j++)
            gains[i] += matrix_row(covariance, i)[j] * features[j];
        leverage += gains[i] * features[i];
    }
    for (size_t i = 0; i < covariance->rows; i++)
        for (size_t j = 0; j < covariance->rows; j++)
            matrix_row(covariance, i)[j] -= gains[i] * gains[j] / (1 + leverage);
}

void coefficients_start(Coefficients *coefficients, const Matrix *gram, double least) {
    size_t rank = coefficients->metric.rows;
    double precision[MAX_RANK * MAX_RANK], vectors[MAX_RANK * MAX_RANK], values[MAX_RANK];
    for (size_t i = 0; i < rank; i++)
        memcpy(precision + i * rank, matrix_row(gram, i), rank * sizeof(double));
    if (!matrix_finite(&(Matrix){rank, rank, precision}))
        memset(precision, 0, sizeof precision);
    matrix_eigen(&(Matrix){rank, rank, precision}, values, &(Matrix){.values = vectors});
    matrix_zero(&coefficients->covariance, rank, rank);
    for (size_t k = 0; k < rank; k++)
        for (size_t i = 0; i < rank; i++)
            for (size_t j = 0; j < rank; j++)
                matrix_row(&coefficients->covariance, i)[j] +=
                    vectors[i * rank + k] * vectors[j * rank + k] / fmax(values[k], least);
}

Steps coefficients_steps(const Coefficients *coefficients, ChannelScratch *work, const Matrix *features) {
    const Kernels *kernels = work->kernels;
    double half_values[MAX_RANK * MAX_RANK], sandwich_values[MAX_RANK * MAX_RANK];
    Matrix half = {.values = half_values}, sandwich = {.values = sandwich_values};
    Matrix *gains = &work->gains, *weighted = &work->weighted_gains;
    double *totals = work->totals, *sizes = work->sizes;
    matrix_product(kernels, &coefficients->covariance, &coefficients->metric, &half);
    matrix_product(kernels, &half, &coefficients->covariance, &sandwich);
    matrix_product(kernels, &coefficients->covariance, features, gains);
    matrix_product(kernels, &sandwich, features, weighted);
    matrix_column_products(kernels, features, gains, totals);
    kernels->scale_shift(features->columns, totals, 1, 1, totals);
    matrix_column_products(kernels, features, weighted, sizes);
    return (Steps){gains, weighted, totals, sizes};
}
