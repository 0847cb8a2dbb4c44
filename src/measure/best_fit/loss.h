/* Each family's expected log loss against the truth, in double precision, over a block of sites. */
#pragma once

#include "family/family.h"

/* What the loss of a discrete family needs to know of the truth at a site. */
typedef struct {
    double trials; /* for which the rest was found; NaN if it was not */
    double yes, no, constant;
} Tally;

typedef struct {
    ResponseBlock response; /* a probability is followed by a column of its complement */
    const Outcomes *outcomes;
    const double *weights;
    Tally *tallies;
    double barrier; /* a count added to the truth's at every site, which keeps a descent off the edge */
} LossBlock;

typedef struct {
    /* Σ weight × loss, for valid arguments. */
    double (*sum)(const LossBlock *block);
    /* At each site: the loss's gradient, a column for each argument, and a positive semidefinite stand-in for its
     * second derivatives, a column for each pair of them. Columns are BLOCK apart, and one that is always 0 is not
     * written. */
    void (*slopes)(const LossBlock *block, double *gradient, double *curvature);
    /* Whether the loss is convex in the arguments; for a normal response, in the mean. */
    bool convex;
    /* Whether the loss can stay finite up to where an argument turns invalid, as a probability does at 0. */
    bool has_edge;
} Loss;

const Loss *loss_of(const Family *kind);
