/* The inside of an exact posterior. */
#pragma once

#include "posterior/conjugate/quantities.h"
#include "posterior/conjugate/vectors.h"

/* The variances at many sites follow the posterior by rank-one downdates, which lose as many digits as the variance
 * shrinks. So they start afresh from a checkpoint once it may have shrunk this much, or after this many observations.
 * The observations alone fix the checkpoints, so the bits do not depend on when the variances were asked for. */
enum { MAX_SHRINKAGE = 256, MAX_DOWNDATES = 32 };

/* What the posteriors at all rates have in common. A site's features are the slopes of the mean in units of the noise,
 * then the mean at the prior means, then the noise's standard deviation. */
typedef struct {
    const Setup *setup;
    const Process *process;
    int size;
    double prior_means[MAX_PARAMETERS], prior_variances[MAX_PARAMETERS];
    Evaluator evaluator;
    double *scratch;
    Features *features;
    Quantities *quantities;

    CacheKey truth_for; /* a test set */
    double *truth;
    size_t truth_capacity;
    double least_risk; /* E[log of the noise] + log √2π: what is left of the risk with no error and no variance */
} ExactShared;

/* The posterior variance of the mean, over the noise variance, at each site of a table. */
typedef struct {
    double *ratios;
    size_t capacity;
    uint64_t checkpoint;
    int downdates;
} Leverages;

typedef struct {
    double *gain;
    double precision;
} Downdate;

typedef struct {
    Posterior base;
    ExactShared *shared;
    bool owns_shared;
    Vectors *vectors;       /* made when first needed */
    ParameterSample sample; /* empty until it is asked for after a change */
    Regression now, at_checkpoint;
    double coefficients[MAX_PARAMETERS]; /* the posterior means less the prior means */

    uint64_t checkpoint;
    double shrinkage;
    int downdate_count;
    Downdate downdates[MAX_DOWNDATES];
    Leverages at_candidates, at_test_set;

    CacheKey leverages_for, errors_for; /* test sets */
    double *errors; /* E[(y - predictive mean)²] at each site of the test set, in units of the noise */
    size_t error_capacity;
    Arena arena;
} Exact;

/* Brings the leverages at a table's `count` sites up to date. */
const double *exact_leverages(Exact *exact, Leverages *leverages, FeatureTable *table, size_t count);
/* The mean of y at a block of sites, for parameters that are the prior means plus `coefficients`. */
void exact_block_means(const Exact *exact, const FeatureBlock *block, const double *coefficients, double *means);

/* The scoring methods, from risk.c. */
void exact_test_set_log_predictive(Posterior *posterior, const TestSet *test_set, double *log_predictive);
double exact_risk(Posterior *posterior, const TestSet *test_set);
double exact_randomized_risk(Posterior *posterior, const TestSet *test_set);
