/* A posterior held as particles, sampled again by importance on a lattice.
 *
 * Chance differences between groups of particles pass for information about the focus, and swamp a focus of which one
 * answer says little. Points that are evenly spread have far smaller ones. */
#pragma once

#include "posterior/posterior.h"

typedef struct QuasiRandom QuasiRandom;

/* NULL if there are no particles, or too many parameters for such points to help. */
QuasiRandom *quasi_random_new(const Setup *setup, Arena *arena);
void quasi_random_free(QuasiRandom *points);

/* The new sample, which depends on the particles' positions and the log alone. Its count is 0 if it fits too poorly. */
ParameterSample quasi_random_sample(QuasiRandom *points, const ParameterSample *particles, double learning_rate);
