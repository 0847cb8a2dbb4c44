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

/* The mean and SD of the latent number; for a Student t or a truncated prior, its centre and scale. */
void latent_spread(const Distribution *prior, double *centre, double *scale);

/* The constant that latent_add_log_prior leaves out. */
double latent_log_constant(const Distribution *prior);
/* sums += the log density of the latents, but for a constant. */
void latent_add_log_prior(const Distribution *prior, const Kernels *kernels, size_t count, const double *latents,
                          double *scratch, double *sums);
