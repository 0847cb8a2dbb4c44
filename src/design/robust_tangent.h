/* A linear model of one channel near the posterior: a few features, whose coefficients are standard normal at first. */
#pragma once

#include "design/robust_misfit.h"

typedef struct {
    size_t rank;
    bool whole;        /* whether the features are simply the columns of a reading */
    Matrix directions; /* else their orthonormal combinations of those columns */
    Matrix metric;     /* H: an error e in the coefficients adds e' H e / 2 to the risk */
    Matrix covariance; /* P: of the coefficients */
} Tangent;

/* Scratch space: four matrices with room for MAX_RANK rows, and four rows, as long as any set of sites. */
typedef struct {
    const Kernels *kernels;
    Matrix matrices[4];
    double *rows[4];
} Bench;

Bench bench_make(const Kernels *kernels, size_t site_limit, Arena *arena);
Tangent tangent_make(size_t column_limit, Arena *arena);

/* Finds at most `limit` features that leave less than `tolerance` of the weighted variance of `factor`, which has a row
 * for each node, and sets the metric to match. */
void tangent_fit(Tangent *tangent, Bench *bench, const Matrix *factor, const double *weights, size_t limit,
                 double tolerance);

/* A row for each feature and a column for each site. */
void tangent_features(const Tangent *tangent, const Kernels *kernels, const Matrix *factor, Matrix *features);

/* Brings in an observation with these features and a noise of 1. Returns its information. */
double tangent_observe(Tangent *tangent, const double *features);
