/* A linear model of one channel near the posterior: a few features, whose coefficients are standard normal at first. */
#pragma once

#include "design/robust/scratch.h"

typedef struct {
    size_t rank;
    size_t leading;    /* the features that parameters can move in; the rest come from curvature */
    bool whole;        /* whether the features are simply the columns of a prediction */
    Matrix directions; /* else their orthonormal combinations of those columns */
} Tangent;

/* Finds the features that hold most of the weighted variance of `factor`, which has a row for each node, and fills
 * `features` as tangent_features would. */
void tangent_fit(Tangent *tangent, ChannelScratch *work, const Matrix *factor, const double *weights, size_t parameters,
                 Matrix *features);

/* A row for each feature and a column for each site. */
void tangent_features(const Tangent *tangent, const Kernels *kernels, const Matrix *factor, Matrix *features);

/* The coefficients of some features, as a Bayesian regression with a noise of 1 knows them. */
typedef struct {
    Matrix metric;     /* H: an error e in the coefficients adds e' H e / 2 to the risk */
    Matrix covariance; /* P */
} Coefficients;

Coefficients coefficients_make(Arena *arena);

/* Brings in an observation with these features. */
void coefficients_observe(Coefficients *coefficients, const double *features);

/* Makes the precision at least the leading block of `gram`, and at least `least`, in every direction. */
void coefficients_start(Coefficients *coefficients, const Matrix *gram, double least);

/* For each column φ of some features. It lies in the workspace. */
typedef struct {
    const Matrix *gains, *weighted_gains; /* P φ and P H P φ */
    const double *totals, *sizes;         /* 1 + φ' P φ and φ' P H P φ */
} Steps;

Steps coefficients_steps(const Coefficients *coefficients, ChannelScratch *work, const Matrix *features);
