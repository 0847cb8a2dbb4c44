#include "posterior/sample/particles/climber.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { DRAWS_PER_PARAMETER = 64 };

Climber climber_make(Likelihood *likelihood, Arena *arena) {
    size_t dimension = (size_t)likelihood->process->parameter_count, count = DRAWS_PER_PARAMETER * larger(2, dimension);
    return (Climber){.proposal = multivariate_t_make(likelihood->setup->kernels, dimension, 4, arena),
                     .draws = population_make(likelihood, count, arena),
                     .log_ratios = ARENA_NEW(arena, double, count),
                     .logs = ARENA_NEW(arena, double, count),
                     .weights = ARENA_NEW(arena, double, count),
                     .scratch = ARENA_NEW(arena, double, count)};
}

void climber_draw(Climber *climber, const History *history, Stream *stream) {
    Population *draws = &climber->draws;
    multivariate_t_draw(&climber->proposal, stream, draws->count, draws->latents, climber->log_ratios);
    population_evaluate(draws, history);
    climber->proposal.kernels->subtract(draws->count, draws->log_posteriors, climber->log_ratios, climber->log_ratios);
}

/* weights = exp(logs), cut off at `greatest` and scaled to a sum of 1. Returns the log of the sum before that. */
static double find_weights(Climber *climber, double greatest) {
    double total = 0, *weights = climber->weights;
    for (size_t i = 0; i < climber->draws.count; i++) {
        double exponent = climber->logs[i] < greatest ? climber->logs[i] - greatest : 0;
        weights[i] = exponent > -100 ? exponent : -100;
    }
    climber->proposal.kernels->exp(climber->draws.count, weights, weights);
    for (size_t i = 0; i < climber->draws.count; i++)
        total += weights[i];
    climber->proposal.kernels->scale_shift(climber->draws.count, weights, 1 / total, 0, weights);
    return greatest + log(total);
}

Ascent climber_weigh(Climber *climber, const double *log_factors) {
    const Kernels *kernels = climber->proposal.kernels;
    size_t count = climber->draws.count;
    if (log_factors)
        kernels->add(count, climber->log_ratios, log_factors, climber->logs);
    else
        memcpy(climber->logs, climber->log_ratios, count * sizeof(double));
    rule_out_invalid(count, climber->logs);
    double greatest = kernels->range(count, climber->logs).greatest;
    if (!isfinite(greatest))
        return (Ascent){-INFINITY, 0};
    double log_mass = find_weights(climber, greatest) - log((double)count);
    return (Ascent){log_mass, 1 / kernels->dot(count, climber->weights, climber->weights)};
}

/* The best fifth of the items weigh alike, so that a lone great weight cannot collapse the proposal. The spread is
 * taken about the old centre, which stretches the proposal along its way and so lets it gather speed. */
void climber_adapt(Climber *climber, const Population *items) {
    const Kernels *kernels = climber->proposal.kernels;
    MultivariateT *proposal = &climber->proposal;
    size_t count = climber->draws.count, dimension = items->dimension;
    memcpy(climber->scratch, climber->logs, count * sizeof(double));
    double cut = gsl_stats_select(climber->scratch, 1, count, count - count / 5);
    find_weights(climber, isfinite(cut) ? cut : -1e300);
    const double *latents = items->latents, *weights = climber->weights;
    double *means = proposal->means;
    for (size_t p = 0; p < dimension; p++)
        for (size_t q = 0; q <= p; q++)
            proposal->root[p * dimension + q] =
                kernels->co_deviation(count, weights, latents + p * count, means[p], latents + q * count, means[q]);
    for (size_t p = 0; p < dimension; p++)
        means[p] = kernels->dot(count, weights, latents + p * count);
    multivariate_t_factor(proposal);
}
