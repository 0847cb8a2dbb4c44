#include "design/focused/quasi_random.h"

#include <math.h>
#include <string.h>

#include "posterior/sample/particles/lattice.h"

enum { MOST_PARAMETERS = 6 };
#define LEAST_EFFECTIVE_SHARE 0.1

struct QuasiRandom {
    Likelihood likelihood;
    Lattice *lattice;      /* the log posteriors of its points are of the first `trials` */
    double *log_proposals; /* their densities, or INFINITY for a point that is left out */
    Weights equal;
    size_t trials;
    uint64_t particles_stamp;
    double *weights;
};

QuasiRandom *quasi_random_new(const Setup *setup, Arena *arena) {
    const Process *process = setup->condition->model->process;
    size_t dimension = (size_t)process->parameter_count, count = setup->condition->particles;
    if (setup->condition->inference != INFERENCE_PARTICLES || dimension == 0 || dimension > MOST_PARAMETERS)
        return NULL;
    QuasiRandom *points = ARENA_NEW(arena, QuasiRandom, 1);
    *points = (QuasiRandom){.likelihood = likelihood_make(setup, process, count, arena),
                            .log_proposals = ARENA_NEW(arena, double, count),
                            .equal = weights_make(count, setup->kernels, arena),
                            .weights = ARENA_NEW(arena, double, count)};
    points->lattice = lattice_new(&points->likelihood, count, arena);
    weights_make_equal(&points->equal);
    return points;
}

void quasi_random_free(QuasiRandom *points) {
    if (points)
        likelihood_free(&points->likelihood);
}

/* A point beyond every particle is left out. The posterior has next to no mass there, and the few such points would
 * stretch the range over which responses must be interpolated. */
static void keep_within(QuasiRandom *points, Range range, double *latents) {
    for (size_t i = 0; i < points->lattice->points.count; i++) {
        if (latents[i] >= range.least && latents[i] <= range.greatest)
            continue;
        latents[i] = (range.least + range.greatest) / 2;
        points->log_proposals[i] = INFINITY;
    }
}

/* Particles have equal weights when they have just moved, so their positions alone give the shape. */
static void lay_over(QuasiRandom *points, const ParameterSample *particles) {
    Population *population = &points->lattice->points;
    size_t count = population->count;
    memcpy(population->latents, particles->latents, population->dimension * count * sizeof(double));
    lattice_lay_over(points->lattice, population, &points->equal);
    memcpy(points->log_proposals, points->lattice->log_densities, count * sizeof(double));
    for (size_t p = 0; p < population->dimension; p++)
        keep_within(points, points->equal.kernels->range(count, particles->latents + p * count),
                    population->latents + p * count);
    population_evaluate(population, &(History){0});
    points->trials = 0;
    points->particles_stamp = particles->stamp;
}

static void catch_up(QuasiRandom *points, double learning_rate) {
    Population *population = &points->lattice->points;
    const TrialLog *log = population->likelihood->setup->log;
    for (; points->trials < log->count; points->trials++) {
        Outcomes answer = single_outcome(&log->responses[points->trials], &learning_rate);
        likelihood_add(population->likelihood, &population->positions, trial_log_input(log, points->trials), &answer,
                       population->log_posteriors);
    }
}

ParameterSample quasi_random_sample(QuasiRandom *points, const ParameterSample *particles, double learning_rate) {
    if (points->particles_stamp != particles->stamp)
        lay_over(points, particles);
    catch_up(points, learning_rate);

    const Kernels *kernels = points->equal.kernels;
    const Population *population = &points->lattice->points;
    size_t count = population->count;
    double *weights = points->weights, total = 0;
    kernels->subtract(count, population->log_posteriors, points->log_proposals, weights);
    /* A point at which the model is invalid makes this NaN, and leaves the choice to the particles. */
    double peak = kernels->range(count, weights).greatest;
    for (size_t i = 0; i < count; i++)
        weights[i] = weights[i] - peak > -30 ? weights[i] - peak : -30;
    kernels->exp(count, weights, weights);
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    kernels->scale_shift(count, weights, 1 / total, 0, weights);
    if (!isfinite(peak) || 1 / kernels->dot(count, weights, weights) < LEAST_EFFECTIVE_SHARE * (double)count)
        return (ParameterSample){0};
    return (ParameterSample){.process = particles->process,
                             .probability = 1,
                             .count = count,
                             .values = population->positions.values,
                             .weights = weights,
                             .stamp = population->positions.stamp};
}
