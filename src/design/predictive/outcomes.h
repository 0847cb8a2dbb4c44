/* The chances that posterior draws give to the outcomes at some sites, and the information that y at one site holds
 * about y at others. A continuous or widely spread response is taken on an even grid of outcomes. */
#pragma once

#include "design/sampler.h"

enum { MAX_TABLE_OUTCOMES = MAX_ARGUMENTS };

/* Starts zeroed. Site s has rows starts[s] to starts[s + 1] - 1, one for each outcome. */
typedef struct {
    size_t draws, rows;
    size_t *starts;
    double *chances; /* of each row's outcome, over all draws */
    float *lifts;    /* rows × draws: a draw's chance over that, less 1 */
    double *work;
    size_t start_capacity, chance_capacity, lift_capacity, work_capacity;
} OutcomeTable;

/* A grid has at most `grid_limit` outcomes, which is from 3 to MAX_TABLE_OUTCOMES. The ensemble has at most BLOCK. */
void outcome_table_fill(OutcomeTable *table, const Kernels *kernels, const Ensemble *ensemble, size_t sites,
                        size_t grid_limit);
void outcome_table_free(OutcomeTable *table);

/* Σ weight × I(y at a site of `table`; y at a site of `nodes`). Both must come from the same draws. */
double outcome_table_information(OutcomeTable *table, const Kernels *kernels, size_t site, const OutcomeTable *nodes,
                                 size_t node_count, const double *weights);
