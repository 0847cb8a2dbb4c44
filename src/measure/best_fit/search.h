/* The search for the least risk over the whole support. */
#pragma once

#include "measure/best_fit/support.h"

typedef struct Search Search;

Search *search_new(Objective *objective, const Support *support, Arena *arena);

/* Searches the objective's test set. `start` is NULL, or a promising point, which need not be in the support.
 * `true_values` are NaN for the parameters that the truth lacks. A risk that equals `floor` is known to be the least.
 */
Point search_run(Search *search, const double *start, const double *true_values, double floor);
