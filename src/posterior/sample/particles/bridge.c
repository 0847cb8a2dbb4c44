#include "posterior/sample/particles/bridge.h"

#include <math.h>

/* The estimate's variance is at most about 1 over the number of draws that overlap the particles. */
enum { DRAWS = 4 * BLOCK, LEAST_OVERLAP = 100, MOST_ITERATIONS = 40 };

struct Bridge {
    MultivariateT fitted;
    Population draws;
    double *draw_ratios, *particle_ratios; /* log of posterior over t */
    double *shares;
};

Bridge *bridge_new(Likelihood *likelihood, size_t count, Arena *arena) {
    Bridge *bridge = ARENA_NEW(arena, Bridge, 1);
    *bridge = (Bridge){.fitted = multivariate_t_make(likelihood->setup->kernels,
                                                     (size_t)likelihood->process->parameter_count, 4, arena),
                       .draws = population_make(likelihood, DRAWS, arena),
                       .draw_ratios = ARENA_NEW(arena, double, DRAWS),
                       .particle_ratios = ARENA_NEW(arena, double, count),
                       .shares = ARENA_NEW(arena, double, larger(count, DRAWS))};
    return bridge;
}

static void find_ratios(Bridge *bridge, const Population *population, const Weights *weights, const History *history,
                        Stream *stream) {
    const Kernels *kernels = weights->kernels;
    size_t count = population->count;
    population_fit(population, weights, &bridge->fitted);
    multivariate_t_draw(&bridge->fitted, stream, DRAWS, bridge->draws.latents, bridge->draw_ratios);
    population_evaluate(&bridge->draws, history);
    kernels->subtract(DRAWS, bridge->draws.log_posteriors, bridge->draw_ratios, bridge->draw_ratios);
    multivariate_t_log_densities(&bridge->fitted, count, population->latents, count, bridge->particle_ratios);
    kernels->subtract(count, population->log_posteriors, bridge->particle_ratios, bridge->particle_ratios);
    kernels->add(count, bridge->particle_ratios, weights->logs, bridge->particle_ratios);
}

/* At the right evidence, the draws look as much like particles as the particles look like draws. */
double bridge_log_evidence(Bridge *bridge, const Population *population, const Weights *weights, const History *history,
                           Stream *stream) {
    const Kernels *kernels = weights->kernels;
    find_ratios(bridge, population, weights, history, stream);
    double log_evidence = weights_mean_log(weights, bridge->particle_ratios, false), *shares = bridge->shares;
    for (int iteration = 0; iteration < MOST_ITERATIONS && isfinite(log_evidence); iteration++) {
        kernels->scale_shift(DRAWS, bridge->draw_ratios, 1, -log_evidence, shares);
        kernels->logistic(DRAWS, shares, shares);
        double overlap = 0;
        for (size_t i = 0; i < DRAWS; i++)
            overlap += shares[i];
        kernels->scale_shift(population->count, bridge->particle_ratios, -1, log_evidence, shares);
        kernels->logistic(population->count, shares, shares);
        double step = log(overlap / DRAWS / weights_mean(weights, shares));
        if (fabs(step) < 0.01)
            return overlap >= LEAST_OVERLAP ? log_evidence + step : NAN;
        /* Whole steps would swing to and fro where the overlap is small. */
        log_evidence += 0.8 * step;
    }
    return NAN;
}
