/* A weighted sample in rising order of the focus, cut into groups that stand for its values. */
#pragma once

#include "posterior/sample/likelihood.h"

typedef struct {
    Positions positions; /* sorted */
    float *weights;      /* in the same order; they sum to 1 */
    size_t count;        /* the groups that have any weight */
    size_t heavy_count;  /* those that come first, and hold all but a little of it */
    Run *runs;           /* less the items of no weight at either end */
    double *masses;

    uint64_t source_stamp;
    uint32_t *source_items;            /* where each sorted item stands in the posterior's own sample */
    size_t value_count, *value_starts; /* the stretches of equal focus, and then the end */
    double *value_masses;
} Groups;

Groups groups_make(const Likelihood *likelihood, size_t items, Arena *arena);
/* Follows the posterior. The positions' stamp changes only if the sample has moved. */
void groups_update(Groups *groups, Likelihood *likelihood, const ParameterSample *sample);
