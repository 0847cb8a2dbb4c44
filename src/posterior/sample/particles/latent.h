/* Each prior as a function of one unbounded latent number, which is what particles move in. So no move can leave a
 * prior's support, and a discrete prior needs no moves of its own. */
#pragma once

#include "kernels/kernels.h"
#include "stats/distribution.h"
#include "stats/stream.h"

/* Draws from the prior: one from each of `count` equally likely strata, in random order, where that is cheap. */
void latent_draw(const Distribution *prior, Stream *stream, size_t count, double *latents);

void latent_to_values(const Distribution *prior, const Kernels *kernels, size_t count, const double *latents,
                      double *values);

/* sums += the log density of the latents, but for a constant. */
void latent_add_log_prior(const Distribution *prior, const Kernels *kernels, size_t count, const double *latents,
                          double *scratch, double *sums);
