/* The predictive of an outcome that rests on parameter values which no particle holds: the mass of posterior × that
 * outcome's likelihood, found by a climber. One outcome's draws are the start for the next, and often serve it as they
 * are. */
#pragma once

#include "posterior/sample/particles/population.h"

/* An outcome that this many particles explain needs no more. */
#define ENOUGH_SUPPORT 10.0

/* The posterior in question. */
typedef struct {
    const Population *particles;
    const Weights *weights;
    const History *history;
    double log_evidence;
    Stream stream; /* of its own, since scoring must not change what the particles do */
} TailSource;

typedef struct TailSampler TailSampler;

TailSampler *tail_sampler_new(Likelihood *likelihood, size_t particles, Arena *arena);
/* Forgets all earlier outcomes. */
void tail_sampler_begin(TailSampler *sampler, const TailSource *source);

/* By about how many nats the particles' log predictive of y may fall short. Much cheaper than the estimate. */
double tail_sampler_shortfall(TailSampler *sampler, const double *x, double y);
/* The log predictive of y. It is the particles' own if the search finds much less than they did, or if the work allowed
 * since the beginning is spent. */
double tail_sampler_log_predictive(TailSampler *sampler, const double *x, double y, double by_particles);
