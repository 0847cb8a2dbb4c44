/* The evidence of all the data at once, by bridge sampling between the particles and a proposal fitted to them (Meng
 * and Wong, 1996). Unlike a product over stages of tempering, it does not depend on how the particles got where they
 * are.
 */
#pragma once

#include "posterior/sample/particles/population.h"

typedef struct Bridge Bridge;

Bridge *bridge_new(Likelihood *likelihood, size_t count, Arena *arena);

/* An item's log posterior is the population's plus its log weight. NaN if the two overlap too little. */
double bridge_log_evidence(Bridge *bridge, const Population *population, const Weights *weights, const History *history,
                           Stream *stream);
