/* The kind of posterior that a model and a condition ask for. */
#pragma once

#include "posterior/posterior.h"

/* A PosteriorMaker. */
Posterior *posterior_new(const Setup *setup, const Model *model, double rate, Posterior *sibling);

/* About how much memory it takes, at all rates together. */
double posterior_bytes(const Workload *load, const Model *model);
