#include "design/robust_tangent.h"

#include <math.h>
#include <string.h>

Bench bench_make(const Kernels *kernels, size_t site_limit, Arena *arena) {
    Bench bench = {.kernels = kernels};
    site_limit = larger(site_limit, MAX_WAVES);
    for (size_t i = 0; i < LENGTH(bench.matrices); i++) {
        bench.matrices[i] = matrix_make(arena, MAX_RANK, site_limit);
        bench.rows[i] = ARENA_NEW(arena, double, site_limit);
    }
    return bench;
}

Tangent tangent_make(size_t column_limit, Arena *arena) {
    return (Tangent){.directions = matrix_make(arena, MAX_RANK, column_limit),
                     .metric = matrix_make(arena, MAX_RANK, MAX_RANK),
                     .covariance = matrix_make(arena, MAX_RANK, MAX_RANK)};
}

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
static bool add_direction(Tangent *tangent, Bench *bench, const Matrix *factor, const double *weights, size_t pivot) {
    const Kernels *kernels = bench->kernels;
    Matrix newest = matrix_rows(&tangent->directions, tangent->directions.rows++, 1);
    Matrix scores = {.values = bench->rows[1]};
    memcpy(newest.values, matrix_row(factor, pivot), factor->columns * sizeof(double));
    if (!orthonormalise(kernels, &tangent->directions))
        return false;
    matrix_row_products(kernels, &newest, factor, &scores);
    kernels->multiply(factor->rows, scores.values, weights, scores.values);
    matrix_product(kernels, &scores, factor, &newest);
    return orthonormalise(kernels, &tangent->directions);
}

static void find_directions(Tangent *tangent, Bench *bench, const Matrix *factor, const double *weights, size_t limit,
                            double tolerance) {
    const Kernels *kernels = bench->kernels;
    double *left = bench->rows[0], total = 0;
    for (size_t s = 0; s < factor->rows; s++)
        total += left[s] = weights[s] * kernels->dot(factor->columns, matrix_row(factor, s), matrix_row(factor, s));
    tangent->directions = (Matrix){0, factor->columns, tangent->directions.values};
    tangent->rank = 0;
    for (double remaining = total; tangent->rank < limit && remaining > tolerance * total; tangent->rank++) {
        size_t pivot = 0;
        for (size_t s = 1; s < factor->rows; s++)
            pivot = left[s] > left[pivot] ? s : pivot;
        if (!add_direction(tangent, bench, factor, weights, pivot))
            break;
        Matrix newest = matrix_rows(&tangent->directions, tangent->rank, 1);
        Matrix scores = {.values = bench->matrices[0].values + tangent->rank * factor->rows};
        matrix_row_products(kernels, &newest, factor, &scores);
        remaining = 0;
        for (size_t s = 0; s < factor->rows; s++)
            remaining += left[s] -= weights[s] * scores.values[s] * scores.values[s];
    }
    tangent->directions.rows = tangent->rank;
    bench->matrices[0] = (Matrix){tangent->rank, factor->rows, bench->matrices[0].values};
}

void tangent_fit(Tangent *tangent, Bench *bench, const Matrix *factor, const double *weights, size_t limit,
                 double tolerance) {
    Matrix *features = &bench->matrices[0], *weighted = &bench->matrices[1];
    tangent->whole = factor->columns <= limit;
    if (tangent->whole) {
        tangent->rank = factor->columns;
        matrix_transpose(factor, features);
    } else {
        find_directions(tangent, bench, factor, weights, limit, tolerance);
    }
    matrix_scale_columns(bench->kernels, features, weights, weighted);
    matrix_row_products(bench->kernels, features, weighted, &tangent->metric);
}

void tangent_features(const Tangent *tangent, const Kernels *kernels, const Matrix *factor, Matrix *features) {
    if (tangent->whole)
        matrix_transpose(factor, features);
    else
        matrix_row_products(kernels, &tangent->directions, factor, features);
}

double tangent_observe(Tangent *tangent, const double *features) {
    double gains[MAX_RANK] = {0}, leverage = 0;
    for (size_t i = 0; i < tangent->rank; i++) {
        for (size_t j = 0; j < tangent->rank; j++)
            gains[i] += matrix_row(&tangent->covariance, i)[j] * features[j];
        leverage += gains[i] * features[i];
    }
    for (size_t i = 0; i < tangent->rank; i++)
        for (size_t j = 0; j < tangent->rank; j++)
            matrix_row(&tangent->covariance, i)[j] -= gains[i] * gains[j] / (1 + leverage);
    return log1p(leverage) / 2;
}
