/* Resampling, and the Metropolis moves that spread the copies out again without changing their distribution. */
#pragma once

#include "posterior/sample/particles/groups.h"

/* Particles, in the latent space of their priors. */
typedef struct {
    double *latents;     /* parameter p of particle i is latents[p × count + i] */
    double *log_targets; /* log prior + log likelihood, less what the weights have gained since they were equal */
    Positions positions;
    History history;
    Stream stream;
} Population;

/* Scratch space, which any number of populations of one size may share. */
typedef struct Mover Mover;

Mover *mover_new(Likelihood *likelihood, size_t count, Arena *arena);

/* Draws the particles from the prior. */
void population_draw(Population *population, Mover *mover);

/* Leaves equally weighted particles that follow prior × the history's likelihood, as the weighted ones did. */
void population_renew(Population *population, Mover *mover, const Weights *weights);
