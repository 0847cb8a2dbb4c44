/* A mixture of Student t distributions over the latents, which can be drawn from and evaluated. Normal parts would
 * leave the tails too thin, and a surprising observation needs just those. */
#pragma once

#include "posterior/sample/particles/population.h"

enum { MOST_PARTS = 17 };

typedef struct {
    size_t count;
    MultivariateT parts[MOST_PARTS];
    double shares[MOST_PARTS];
} TMixture;

TMixture t_mixture_make(const Likelihood *likelihood, size_t most_parts, Arena *arena);

/* Makes it a single t, fitted to the weighted items. */
void t_mixture_fit(TMixture *mixture, const Population *population, const Weights *weights);
/* Scales the shares to a sum of 1. */
void t_mixture_normalize(TMixture *mixture);

/* As for a MultivariateT. */
void t_mixture_draw(const TMixture *mixture, Stream *stream, Sampling sampling, size_t count, double *points,
                    double *log_densities);
void t_mixture_log_densities(const TMixture *mixture, size_t count, const double *points, size_t stride, double *out);
