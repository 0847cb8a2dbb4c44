/* Quasi-Monte Carlo importance sampling: the points of a Kronecker lattice (Roberts, 2018), laid over the
 * particles and weighted. In a few dimensions their error is several times smaller than that of as many random
 * particles. Unlike a grid's nodes, no two share the value of any parameter. */
#pragma once

#include "posterior/sample/particles/population.h"

typedef struct {
    double *standard, *log_densities; /* independent Student t coordinates, laid out like latents */
    MultivariateT fitted;
    Population points;
    double *scratch;
} Lattice;

Lattice *lattice_new(Likelihood *likelihood, size_t count, Arena *arena);

/* Gives the points' latents the particles' mean and about their covariance. Returns the log of the factor on their
 * volume. */
double lattice_lay_over(Lattice *lattice, const Population *particles, const Weights *weights);

/* Replaces equally weighted particles by the points, fills the points' log weights, the greatest of which is 0, and
 * returns the log evidence. If under half of the points would be effective, it replaces none and returns NaN. */
double lattice_replace(Lattice *lattice, Population *particles, const Weights *weights, const History *history,
                       double *log_weights);
