#include "posterior/sample/particles/bridge.h"

#include <math.h>
#include <string.h>

#include "stats/log_sum.h"

enum { PARTICLES_PER_DRAW = 4, LEAST_OVERLAP = 4, MOST_ITERATIONS = 40 };

struct Bridge {
    Population draws;
    double *draw_ratios, *particle_ratios; /* log of posterior over mixture */
    double *scratch, *ones;
};

Bridge *bridge_new(Likelihood *likelihood, size_t count, Arena *arena) {
    size_t draws = larger(count / PARTICLES_PER_DRAW, 1);
    Bridge *bridge = ARENA_NEW(arena, Bridge, 1);
    *bridge = (Bridge){.draws = population_make(likelihood, draws, arena),
                       .draw_ratios = ARENA_NEW(arena, double, draws),
                       .particle_ratios = ARENA_NEW(arena, double, count),
                       .scratch = ARENA_NEW(arena, double, count),
                       .ones = ARENA_NEW(arena, double, count)};
    for (size_t i = 0; i < count; i++)
        bridge->ones[i] = 1;
    return bridge;
}

/* Added to a log ratio, this gives the log odds that an item of the pooled sample is a particle and not a draw. */
static double log_odds_shift(double log_evidence) {
    return log(PARTICLES_PER_DRAW - 1) - log_evidence;
}

static double sum_of_logistics(const Bridge *bridge, size_t count, const double *ratios, double sign, double shift) {
    const Kernels *kernels = bridge->draws.likelihood->setup->kernels;
    kernels->scale_shift(count, ratios, sign, sign * shift, bridge->scratch);
    kernels->logistic(count, bridge->scratch, bridge->scratch);
    return kernels->dot(count, bridge->scratch, bridge->ones);
}

/* At the right evidence, as many draws pass for particles as particles pass for draws. The search for it starts from
 * the draws' own estimate. */
static BridgeEstimate solve(const Bridge *bridge, size_t count) {
    const Kernels *kernels = bridge->draws.likelihood->setup->kernels;
    size_t draws = bridge->draws.count;
    double log_evidence = log_sum(kernels, draws, bridge->draw_ratios, bridge->scratch) - log((double)draws);
    for (int iteration = 0; iteration < MOST_ITERATIONS && isfinite(log_evidence); iteration++) {
        double shift = log_odds_shift(log_evidence);
        double overlap = sum_of_logistics(bridge, draws, bridge->draw_ratios, 1, shift);
        double share = sum_of_logistics(bridge, count, bridge->particle_ratios, -1, shift) / (double)count;
        double step = log(overlap / (share * (PARTICLES_PER_DRAW - 1) * (double)draws));
        if (fabs(step) < 0.03)
            return (BridgeEstimate){overlap >= LEAST_OVERLAP ? log_evidence + step : NAN, 1 / sqrt(overlap)};
        /* Whole steps would swing to and fro where the overlap is small. */
        log_evidence += 0.8 * step;
    }
    return (BridgeEstimate){NAN, INFINITY};
}

BridgeEstimate bridge_estimate(Bridge *bridge, const TMixture *mixture, const Population *particles,
                               const History *history, Stream *stream) {
    const Kernels *kernels = particles->likelihood->setup->kernels;
    Population *draws = &bridge->draws;
    size_t count = particles->count;
    t_mixture_draw(mixture, stream, QUASI_RANDOM, draws->count, draws->latents, bridge->draw_ratios);
    population_evaluate(draws, history);
    kernels->subtract(draws->count, draws->log_posteriors, bridge->draw_ratios, bridge->draw_ratios);
    t_mixture_log_densities(mixture, count, particles->latents, count, bridge->particle_ratios);
    kernels->subtract(count, particles->log_posteriors, bridge->particle_ratios, bridge->particle_ratios);
    return solve(bridge, count);
}

BridgeEstimate bridge_pool(Bridge *bridge, const TMixture *mixture, Population *particles, const History *history,
                           Stream *stream, double *log_weights) {
    const Kernels *kernels = particles->likelihood->setup->kernels;
    BridgeEstimate estimate = bridge_estimate(bridge, mixture, particles, history, stream);
    size_t count = particles->count, draws = bridge->draws.count, at = 0;
    memset(log_weights, 0, count * sizeof *log_weights);
    if (isnan(estimate.log_evidence) || count < PARTICLES_PER_DRAW)
        return estimate;
    /* Neighbours are alike, so the particles that make room are spread evenly. */
    double *ratios = bridge->particle_ratios;
    for (size_t i = 0; i < count; i++) {
        if (i % PARTICLES_PER_DRAW == 0 && i < draws * PARTICLES_PER_DRAW)
            continue;
        population_copy_item(particles, at, particles, i);
        ratios[at++] = ratios[i];
    }
    /* A draw that the data rule out has no weight. It takes a particle's place, since the model may be invalid at its
     * own. */
    for (size_t i = 0; i < draws; i++, at++) {
        bool possible = isfinite(bridge->draw_ratios[i]);
        population_copy_item(particles, at, possible ? &bridge->draws : particles, possible ? i : 0);
        ratios[at] = possible ? bridge->draw_ratios[i] : 0;
        log_weights[at] = possible ? 0 : -INFINITY;
    }
    kernels->scale_shift(count, ratios, 1, log_odds_shift(estimate.log_evidence), ratios);
    kernels->likelihoods.add_log_logistic(count, ratios, 1, 0, log_weights);
    return estimate;
}
