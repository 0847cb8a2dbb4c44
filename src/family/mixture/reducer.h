/* Turns thousands of weighted responses into a mixture of a few, with nearly the same mutual information.
 *
 * Responses that are hard to tell apart share a cell. Each cell becomes two components for each of location and scale
 * that varies in it, placed to keep its mean and variance, so the error is of third order in a cell's width. */
#pragma once

#include "family/mixture/mixture.h"

typedef struct Reducer Reducer;

/* NULL if the outcomes can always be listed. */
Reducer *reducer_new(const Family *family);
void reducer_free(Reducer *reducer);

/* Item i counts for scale × weights[i]. Components may reach the mixture before the flush. */
void reducer_add(Reducer *reducer, const ResponseBlock *block, const float *weights, double scale, Mixture *mixture);
void reducer_flush(Reducer *reducer, Mixture *mixture);
