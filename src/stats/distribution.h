/* Distributions of parameters and inputs, with Stan's names and arguments. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

typedef enum {
    DISTRIBUTION_NORMAL,      /* mean, sd */
    DISTRIBUTION_UNIFORM,     /* from, to */
    DISTRIBUTION_LOGNORMAL,   /* mean and sd of the logarithm */
    DISTRIBUTION_LOGUNIFORM,  /* from, to */
    DISTRIBUTION_BETA,        /* a, b */
    DISTRIBUTION_GAMMA,       /* shape, rate */
    DISTRIBUTION_INV_GAMMA,   /* shape, scale */
    DISTRIBUTION_EXPONENTIAL, /* rate */
    DISTRIBUTION_STUDENT_T,   /* df, mean, scale */
    DISTRIBUTION_DISCRETE,    /* grid(), choice(), or a bare number */
    DISTRIBUTION_TRUNCATED,   /* from, to; its one part is continuous, and neither truncated nor a mixture */
    DISTRIBUTION_MIXTURE,     /* inputs only */
} DistributionKind;

enum { SHARE_BELOW, SHARE_KEPT, SHARE_ABOVE };

typedef struct Distribution {
    DistributionKind kind;
    bool distinct; /* discrete: it is known that no value repeats */
    double arguments[3];
    size_t count;                     /* of values or parts */
    const double *values;             /* discrete: equally likely, as written, so a value may repeat */
    const struct Distribution *parts; /* mixture: none of them a mixture */
    const double *weights;            /* mixture: they sum to 1. Truncated: the three shares of its part */
} Distribution;

/* Any distribution as a mixture: one that is none is its own only part. */
static inline size_t distribution_part_count(const Distribution *distribution) {
    return distribution->kind == DISTRIBUTION_MIXTURE ? distribution->count : 1;
}

static inline const Distribution *distribution_part(const Distribution *distribution, size_t index) {
    return distribution->kind == DISTRIBUTION_MIXTURE ? &distribution->parts[index] : distribution;
}

static inline double distribution_part_weight(const Distribution *distribution, size_t index) {
    return distribution->kind == DISTRIBUTION_MIXTURE ? distribution->weights[index] : 1;
}

/* Turns a uniform number in (0, 1) into a draw. For a continuous distribution this is the quantile function, so that
 * draws under different arguments stay paired. A discrete one is indexed in its written order; a mixture picks a part,
 * and passes on what is left of `uniform`. */
double distribution_transform(const Distribution *distribution, double uniform);

/* A draw by the fastest method, for when pairing does not matter. */
double distribution_draw(const Distribution *distribution, gsl_rng *generator);

/* The ends of the support, which may be infinite. */
void distribution_support(const Distribution *distribution, double *lower, double *upper);

/* Picks a part of a mixture, and stretches that part's share of the unit interval over the whole. */
const Distribution *distribution_pick_part(const Distribution *mixture, double *uniform);

/* The probability of a value below x, for a continuous distribution or a mixture of such. */
double distribution_below(const Distribution *distribution, double x);

/* Keeps the part of a continuous distribution, not a mixture, that lies between the ends, and returns its probability.
 */
double distribution_truncate(Distribution *distribution, double from, double to, Arena *arena);

/* Value `index` of `count` from one end to the other, rounded once, so that round numbers come out exactly. */
double evenly_spaced(double from, double to, size_t index, size_t count);
