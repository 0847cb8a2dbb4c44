#include "posterior/sample/particles/annealing.h"

#include <math.h>

#include "posterior/sample/particles/tempering.h"

enum { MOST_STAGES = 1000 };

Annealing annealing_make(Likelihood *likelihood, size_t count, Arena *arena) {
    return (Annealing){.population = population_make(likelihood, count, arena),
                       .weights = weights_make(count, likelihood->setup->kernels, arena),
                       .wide = {.count = 1, .parts = {wide_distribution(likelihood, arena)}},
                       .near = proposal_make(likelihood, count, arena),
                       .gains = ARENA_NEW(arena, double, count)};
}

/* `scouts` may be NULL. */
static double anneal(Annealing *annealing, const History *history, const Proposal *start, Mover *mover, Scouts *scouts,
                     Stream *stream) {
    Population *population = &annealing->population;
    Weights *weights = &annealing->weights;
    const Kernels *kernels = weights->kernels;
    size_t count = population->count;
    double *gains = annealing->gains, log_evidence = 0;
    Stationary stationary = {.history = history, .start = start};
    proposal_draw(start, stream, count, population->latents, gains);
    population_evaluate(population, history);
    if (scouts)
        scouts_follow(scouts, population, history, weights, gains);
    weights_make_equal(weights);
    for (int stage = 0; stage < MOST_STAGES; stage++) {
        proposal_log_densities(start, count, population->latents, count, gains);
        kernels->subtract(count, population->log_posteriors, gains, gains);
        double remaining = 1 - stationary.power;
        double power = tempering_next_power(weights, gains, kernels->range(count, gains), remaining);
        log_evidence += weights->log_total - log((double)count);
        if (!isfinite(log_evidence))
            break;
        stationary.power += power;
        if (power == remaining)
            stationary = (Stationary){.history = history, .power = 1};
        if (scouts)
            scouts_recruit(scouts, population, stream);
        annealing->stale = population_renew(population, weights, stationary, mover, stream).stale;
        weights_make_equal(weights);
        if (power == remaining)
            return log_evidence;
    }
    return -INFINITY;
}

double annealing_from_afar(Annealing *annealing, const History *history, const double *suspect, Mover *mover,
                           Scouts *scouts, Stream *stream) {
    wide_distribution_reach(&annealing->wide.parts[0], annealing->population.likelihood->process, suspect);
    return anneal(annealing, history, &annealing->wide, mover, scouts, stream);
}

double annealing_from_modes(Annealing *annealing, const History *history, const Population *particles,
                            const Weights *weights, const MultivariateT *mode, Mover *mover, Stream *stream) {
    proposal_fit(&annealing->near, particles, weights);
    proposal_refine(&annealing->near, particles, weights);
    proposal_add(&annealing->near, mode, 0.3);
    return anneal(annealing, history, &annealing->near, mover, NULL, stream);
}
