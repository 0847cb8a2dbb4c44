/* Turns thousands of weighted responses into a mixture of a few, with nearly the same mutual information.
 *
 * Responses that are hard to tell apart share a cell. Each cell becomes two components for each of location and scale
 * that varies in it, placed to keep its mean and variance, so the error is of third order in a cell's width. */
#pragma once

#include "response/mixture.h"

typedef struct Condenser Condenser;

Condenser *condenser_new(const Family *family);
void condenser_free(Condenser *condenser);

/* Item i counts for scale × weights[i]. Components may reach the mixture before the flush. */
void condenser_add(Condenser *condenser, const ResponseBlock *block, const float *weights, double scale,
                   Mixture *mixture);
void condenser_flush(Condenser *condenser, Mixture *mixture);
