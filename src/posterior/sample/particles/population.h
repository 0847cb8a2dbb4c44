/* Parameter vectors in the latent space of their priors, with the posterior density of each. */
#pragma once

#include "posterior/sample/particles/history.h"
#include "stats/multivariate_t.h"

/* A t has more variance than its scale matrix, and fits best with a little less scale than the items' covariance. */
#define SCALE_SHARE 0.8

typedef struct {
    Likelihood *likelihood;
    size_t count, dimension;
    double *latents;        /* parameter p of item i is latents[p × count + i] */
    double *log_posteriors; /* log prior + log likelihood; -INFINITY where the model is invalid */
    double log_constant;    /* of the prior */
    Positions positions;
} Population;

Population population_make(Likelihood *likelihood, size_t count, Arena *arena);
/* To at most the count that it was made for. Its contents are lost. */
void population_resize(Population *population, size_t count);

void population_log_priors(const Population *population, double *sums);
/* Brings the positions into line with the latents. */
void population_place(Population *population);
/* The same for the positions and the log posteriors. */
void population_evaluate(Population *population, const History *history);
/* Copies an item's latents and log posterior, but not its position. */
void population_copy_item(Population *population, size_t to, const Population *from, size_t item);

/* Fits the t to the weighted items. */
void population_fit(const Population *population, const Weights *weights, MultivariateT *fitted);
/* A t with the prior's centre and spread. The Cauchy one, the widened prior, also reaches what the prior all but rules
 * out. */
MultivariateT prior_like(const Likelihood *likelihood, int df, Arena *arena);

/* Makes -INFINITY of every value that is not finite, or stands for one that is not. */
void rule_out_invalid(size_t count, double *logs);
