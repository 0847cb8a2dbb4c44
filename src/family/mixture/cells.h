/* The reducer for responses of any family, in which any arguments vary. Responses whose arguments all agree to about
 * half of the family's units share a cell, and each cell becomes the few that keep its mean and covariance. */
#pragma once

#include "base/index.h"
#include "family/mixture/mixture.h"

/* Starts zeroed. */
typedef struct {
    const Family *family;
    int argument_count, varying_count, varying[MAX_ARGUMENTS];
    Index index;
    double *sums; /* for each cell: see CellSums */
    size_t capacity;
} Cells;

/* Until the flush, blocks must be of one family, and the same arguments must be uniform. */
void cells_add(Cells *cells, const ResponseBlock *block, const float *weights);
void cells_flush(Cells *cells, double weight_scale, Mixture *mixture);
void cells_free(Cells *cells);
