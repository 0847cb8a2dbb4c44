/* A family's expected log loss against the truth, in double precision, over a block of sites: what a best fit
 * minimises. */
#pragma once

#include "family/family.h"

/* What the loss of a family needs to know of the truth at a site. */
typedef struct {
    double trials; /* for which the rest was found; NaN if it was not */
    double yes, no, constant;
    double log_mean, log_variance; /* for a positive family, which counts no trials */
} Tally;

typedef struct {
    ResponseBlock response; /* a probability is followed by a column of its complement */
    const Outcomes *outcomes;
    const double *weights;
    Tally *tallies;
    uint64_t moving; /* a bit for each argument that a parameter moves: the others need no slopes */
    double barrier;  /* a count added to the truth's at every site, which keeps a descent off the edge */
} LossBlock;

typedef struct Loss {
    /* Σ weight × loss, for valid arguments. */
    double (*sum)(const LossBlock *block);
    /* At each site: the loss's gradient, a column for each argument, and a positive semidefinite stand-in for its
     * second derivatives, a column for each pair of them. Columns are BLOCK apart, and one that is always 0 is not
     * written. */
    void (*slopes)(const LossBlock *block, double *gradient, double *curvature);
    /* Whether the loss is convex in the arguments; for a location-scale family, in the location. */
    bool convex;
    /* Whether the loss can stay finite up to where an argument turns invalid, as a probability does at 0. */
    bool has_edge;
} Loss;

const Loss *loss_of(const Family *family);

/* The rest is for the families' own losses. */

/* These keep exp from underflowing, and a Fisher information from overflowing. */
#define LEAST_EXPONENT (-600.0)
#define LEAST_VARIANCE 1e-260

static inline const double *loss_argument(const LossBlock *block, int which) {
    return block->response.arguments[which].values;
}

static inline double *loss_column(double *columns, int which) {
    return columns + (size_t)which * BLOCK;
}

/* weight × value, but an outcome this rare is left out: a model's own formula may well round its chance to 0. */
static inline double unless_negligible(double weight, double value) {
    return weight > 1e-15 ? weight * value : 0;
}

static inline double at_least(double value, double least) {
    return value > least ? value : least;
}

/* The loss at one site, straight from the log density. */
double site_loss(const LossBlock *block, size_t i);

/* For infinitely many trials, the tally of a Poisson response. */
void tally_outcomes(const Outcomes *truth, double trials, Tally *tally);

static inline const Tally *tally_at(const LossBlock *block, size_t i, double trials) {
    if (block->tallies[i].trials != trials)
        tally_outcomes(&block->outcomes[i], trials, &block->tallies[i]);
    return &block->tallies[i];
}

/* The mean and variance of the logarithm of the truth. */
Outcomes log_moments_at(const LossBlock *block, size_t i);

/* A chance or rate that is exactly 0, as that of a*x is at x = 0, is no edge that a parameter could keep off. */
static inline double with_barrier(const LossBlock *block, double count, double chance) {
    return chance != 0 ? count + block->barrier : count;
}

/* For successes in one trial or several, whose last argument is the chance, or its logit. The logit of a written chance
 * has an edge. */
extern const Loss chance_loss, logit_loss, chance_by_logit_loss;
