/* Making and freeing a weighted sample, with the workspace that it shares with its siblings. */
#pragma once

#include "posterior/sample/sample.h"

void sample_init(WeightedSample *sample, Posterior base, size_t count, WeightedSample *sibling);
/* Frees the weighted sample too, which must be the start of an allocation. */
void sample_free(Posterior *posterior);

/* The memory of weighted samples of `count` items, at all rates, with their workspace and tables but not their
 * positions. */
double sample_bytes(const Workload *load, const Process *process, double count);
/* For each item. */
double positions_bytes(const Process *process);
