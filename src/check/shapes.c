#include "check/shapes.h"

#include <math.h>

enum { POINTS_FOR_ONE_INPUT = 48, POINTS_FOR_SEVERAL = 128, FEATURES_FOR_ONE_INPUT = 16 };

/* An input's range, in standard deviations, and a little more so that neighbouring bumps overlap. */
static const double SPAN = 4;

static void measure_inputs(ShapeBasis *features, const Condition *condition) {
    const Rule *rule = &features->target;
    features->input_count = 0;
    for (int i = 0; i < rule->points.dimension; i++) {
        double mean = 0, variance = 0;
        rule_moments(rule, i, &mean, &variance);
        if (!isnormal(variance) || !input_is_presented(condition->roles[i]))
            continue;
        features->inputs[features->input_count] = i;
        features->means[features->input_count] = mean;
        features->deviations[features->input_count++] = sqrt(variance);
    }
}

void shape_basis_standardise(const ShapeBasis *features, const double *x, double *standard) {
    for (size_t k = 0; k < features->input_count; k++) {
        double value = (x[features->inputs[k]] - features->means[k]) / features->deviations[k];
        standard[k] = isfinite(value) ? value : 0;
    }
}

static double bump(const ShapeBasis *features, const double *a, const double *b, double width) {
    double squares = 0;
    for (size_t k = 0; k < features->input_count; k++)
        squares += (a[k] - b[k]) * (a[k] - b[k]);
    return exp(-squares / (2 * width * width));
}

void shape_basis_at(const ShapeBasis *features, const double *standard, double *values) {
    double bumps[MAX_FEATURES];
    for (size_t j = 0; j < features->count; j++) {
        bumps[j] = bump(features, standard, matrix_row(&features->centres, features->basis.pivots[j]), features->width);
        values[j] = short_dot(j + 1, features->basis.mixing + j * MAX_FEATURES, bumps);
    }
}

static Matrix kernel_matrix(const ShapeBasis *features, double width, Arena *arena) {
    const Matrix *centres = &features->centres;
    Matrix kernel = matrix_make(arena, centres->rows, centres->rows);
    for (size_t s = 0; s < centres->rows; s++)
        for (size_t t = 0; t <= s; t++)
            matrix_row(&kernel, s)[t] = matrix_row(&kernel, t)[s] =
                bump(features, matrix_row(centres, s), matrix_row(centres, t), width);
    return kernel;
}

static void choose_bumps(ShapeBasis *features, size_t most, const Kernels *kernels, Arena *arena, Arena *scratch) {
    size_t points = features->centres.rows;
    Matrix kernel = kernel_matrix(features, features->width, scratch);
    Matrix weighted = matrix_make(scratch, points, points), products = matrix_make(scratch, points, points);
    matrix_scale_columns(kernels, &kernel, features->target.weights, &weighted);
    matrix_row_products(kernels, &kernel, &weighted, &products);
    features->basis.coordinates = matrix_make(scratch, most, points);
    basis_choose(&products, 1e-7, most, &features->basis);
    features->basis.coordinates = (Matrix){0};
    features->count = features->basis.rank;
    features->values = matrix_make(arena, features->count, points);
    for (size_t s = 0; s < points; s++) {
        double values[MAX_FEATURES];
        shape_basis_at(features, matrix_row(&features->centres, s), values);
        for (size_t j = 0; j < features->count; j++)
            matrix_row(&features->values, j)[s] = values[j];
    }
}

static Matrix project_prior(const ShapeBasis *features, double length, const Kernels *kernels, Arena *arena,
                            Arena *scratch) {
    size_t count = features->count, points = features->centres.rows;
    Matrix kernel = kernel_matrix(features, length, scratch), weighted = matrix_make(scratch, count, points);
    Matrix half = matrix_make(scratch, count, points), covariance = matrix_make(scratch, count, count);
    matrix_scale_columns(kernels, &features->values, features->target.weights, &weighted);
    matrix_product(kernels, &weighted, &kernel, &half);
    matrix_row_products(kernels, &half, &weighted, &covariance);
    Basis basis = {.coordinates = matrix_make(arena, count, count)};
    basis_choose(&covariance, 1e-4, count, &basis);
    return basis.coordinates;
}

Points check_points(const Condition *condition, Points points, Arena *arena) {
    double *seen = arena_copy(arena, points.values, points.count * (size_t)points.dimension, sizeof *seen);
    for (size_t at = 0; at < points.count * (size_t)points.dimension; at++) {
        InputRole role = condition->roles[at % (size_t)points.dimension];
        seen[at] = input_is_seen(role) ? seen[at] : role == INPUT_RESPONSE ? NAN : 0;
    }
    return (Points){points.count, points.dimension, seen};
}

ShapeBasis *shape_basis_new(const Condition *condition, const Kernels *kernels, Arena *arena) {
    ShapeBasis *features = ARENA_NEW(arena, ShapeBasis, 1);
    Target target = target_make(condition->target, arena);
    features->target = target_rule(&target, POINTS_FOR_SEVERAL, arena);
    measure_inputs(features, condition);
    bool several = features->input_count > 1;
    if (condition_input_count(condition) == 1)
        features->target = target_rule(&target, POINTS_FOR_ONE_INPUT, arena);
    const Points *points = &features->target.points;
    features->seen = check_points(condition, *points, arena);
    features->centres = matrix_make(arena, points->count, features->input_count);
    for (size_t s = 0; s < points->count; s++)
        shape_basis_standardise(features, points_row(points, s), matrix_row(&features->centres, s));
    size_t most = several ? MAX_FEATURES : FEATURES_FOR_ONE_INPUT;
    features->width = SPAN / pow((double)most, several ? 1 / (double)features->input_count : 1);
    Arena scratch = {0};
    choose_bumps(features, most, kernels, arena, &scratch);
    features->priors[SHAPE_SMOOTH] = project_prior(features, fmax(1, 1.5 * features->width), kernels, arena, &scratch);
    features->priors[SHAPE_ROUGH] =
        project_prior(features, several ? features->width / 2 : features->width, kernels, arena, &scratch);
    arena_free(&scratch);
    return features;
}
