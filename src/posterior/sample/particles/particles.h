/* Sequential Monte Carlo. Each observation reweights the particles, by stages if it is surprising, and they are
 * resampled and moved whenever under half are effective. When the data contradict them, they are made anew. */
#pragma once

#include "posterior/posterior.h"

Posterior *particles_new(const Setup *setup, const Model *model, double rate, Posterior *sibling);
double particles_bytes(const Workload *load, const Process *process);
