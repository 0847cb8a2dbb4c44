#include "posterior/sample/particles/bridge.h"

#include <math.h>

#include "posterior/sample/particles/proposal.h"

/* The estimate's variance is at most about 1 over the number of draws that overlap the particles. */
enum { DRAWS = 4 * BLOCK, LEAST_OVERLAP = 100, GOOD_OVERLAP = DRAWS / 4, MOST_ITERATIONS = 40 };

struct Bridge {
    Proposal fitted;
    Population draws;
    double *draw_ratios, *particle_ratios; /* log of posterior over proposal */
    double *shares;
};

Bridge *bridge_new(Likelihood *likelihood, size_t count, Arena *arena) {
    Bridge *bridge = ARENA_NEW(arena, Bridge, 1);
    *bridge = (Bridge){.fitted = proposal_make(likelihood, count, arena),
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
    proposal_draw(&bridge->fitted, stream, DRAWS, bridge->draws.latents, bridge->draw_ratios);
    population_evaluate(&bridge->draws, history);
    kernels->subtract(DRAWS, bridge->draws.log_posteriors, bridge->draw_ratios, bridge->draw_ratios);
    proposal_log_densities(&bridge->fitted, count, population->latents, count, bridge->particle_ratios);
    kernels->subtract(count, population->log_posteriors, bridge->particle_ratios, bridge->particle_ratios);
    kernels->add(count, bridge->particle_ratios, weights->logs, bridge->particle_ratios);
}

typedef struct {
    double log_evidence, overlap;
} Balance;

/* At the right evidence, the draws look as much like particles as the particles look like draws. */
static Balance balance(Bridge *bridge, const Weights *weights) {
    const Kernels *kernels = weights->kernels;
    double log_evidence = weights_mean_log(weights, bridge->particle_ratios, false), *shares = bridge->shares;
    for (int iteration = 0; iteration < MOST_ITERATIONS && isfinite(log_evidence); iteration++) {
        kernels->scale_shift(DRAWS, bridge->draw_ratios, 1, -log_evidence, shares);
        kernels->logistic(DRAWS, shares, shares);
        double overlap = 0;
        for (size_t i = 0; i < DRAWS; i++)
            overlap += shares[i];
        kernels->scale_shift(weights->count, bridge->particle_ratios, -1, log_evidence, shares);
        kernels->logistic(weights->count, shares, shares);
        double step = log(overlap / DRAWS / weights_mean(weights, shares));
        if (fabs(step) < 0.01)
            return (Balance){log_evidence + step, overlap};
        /* Whole steps would swing to and fro where the overlap is small. */
        log_evidence += 0.8 * step;
    }
    return (Balance){NAN, 0};
}

double bridge_log_evidence(Bridge *bridge, const Population *population, const Weights *weights, const History *history,
                           Stream *stream) {
    proposal_fit(&bridge->fitted, population, weights);
    find_ratios(bridge, population, weights, history, stream);
    Balance found = balance(bridge, weights);
    if (found.overlap < GOOD_OVERLAP) {
        proposal_refine(&bridge->fitted, population, weights);
        find_ratios(bridge, population, weights, history, stream);
        found = balance(bridge, weights);
    }
    return found.overlap >= LEAST_OVERLAP ? found.log_evidence : NAN;
}
