/* The inside of a posterior of particles. */
#pragma once

#include <math.h>

#include "posterior/sample/particles/annealing.h"
#include "posterior/sample/particles/bridge.h"
#include "posterior/sample/particles/rival.h"
#include "posterior/sample/particles/tail_sampler.h"
#include "posterior/sample/sample.h"

/* If two estimates of the log evidence are this far apart, one of the two samples has missed most of the posterior. */
#define CONTRADICTION 1.5
/* Moves that leave more than this share of the copies unrenewed have failed. */
#define MOST_STALE 0.5

/* What the posteriors at all rates have in common. */
typedef struct {
    MultivariateT wide;
    Mover *mover;
    Bridge *bridge;
    Annealing annealing;
    TailSampler *tail_sampler;
} ParticleTools;

typedef struct {
    WeightedSample sample;
    Population population; /* its log posteriors lack what the weights have gained since they were equal */
    History history;
    Scouts scouts;
    Rival rival;
    Stream stream, tail_stream;
    size_t next_conflict_check;      /* a number of observations */
    double surprise, surprise_limit; /* in nats, summed over the observations that the particles could not explain */
    bool contradicted;               /* has there been a restart, or a conflict with the prior? */
    size_t observations;
    double log_evidence; /* of those */
    ParticleTools *tools;
    double *site_scratch;
    size_t site_capacity;
} Particles;

/* How an observation was brought in. */
typedef struct {
    double log_evidence;
    int stages;
    bool found_more; /* the moves met more evidence than the stages account for */
    bool restarted;
} Update;

/* Two estimates of the log evidence that are this close may differ by chance. Once the data have contradicted the
 * particles, a false alarm is the lesser risk. */
static inline double agreement(const Particles *particles) {
    return (particles->contradicted ? 0.15 : 0.3) * sqrt(fmax(4000 / (double)particles->population.count, 1));
}

static inline void distrust_if(Particles *particles, bool sign) {
    particles->sample.posterior.unreliable |= sign;
}

/* Of the latest observation, into the workspace's densities. */
static inline Range find_log_densities(Particles *particles) {
    WeightedSample *sample = &particles->sample;
    return likelihood_log_densities(&sample->work->likelihood, sample->positions, weights_everything(&sample->weights),
                                    particles->history.pending_x, particles->history.pending_y,
                                    sample->work->densities);
}

static inline double mean_log_density(const Particles *particles) {
    return weights_mean_log(&particles->sample.weights, particles->sample.work->densities, false);
}
