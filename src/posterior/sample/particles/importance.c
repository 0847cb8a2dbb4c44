#include "posterior/sample/particles/importance.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

ImportanceSampler importance_make(Likelihood *likelihood, size_t count, int df, Arena *arena) {
    size_t dimension = (size_t)likelihood->process->parameter_count;
    return (ImportanceSampler){.proposal = multivariate_t_make(likelihood->setup->kernels, dimension, df, arena),
                               .draws = population_make(likelihood, count, arena),
                               .log_ratios = ARENA_NEW(arena, double, count),
                               .logs = ARENA_NEW(arena, double, count),
                               .weights = ARENA_NEW(arena, double, count),
                               .scratch = ARENA_NEW(arena, double, count)};
}

void importance_draw(ImportanceSampler *sampler, const History *history, Stream *stream) {
    Population *draws = &sampler->draws;
    multivariate_t_draw(&sampler->proposal, stream, QUASI_RANDOM, draws->count, draws->latents, draws->count,
                        sampler->log_ratios);
    population_evaluate(draws, history);
    sampler->proposal.kernels->subtract(draws->count, draws->log_posteriors, sampler->log_ratios, sampler->log_ratios);
}

/* weights = exp(logs), cut off at `greatest` and scaled to a sum of 1. Returns the log of the sum before that. */
static double find_weights(ImportanceSampler *sampler, double greatest) {
    double total = 0, *weights = sampler->weights;
    for (size_t i = 0; i < sampler->draws.count; i++) {
        double exponent = sampler->logs[i] < greatest ? sampler->logs[i] - greatest : 0;
        weights[i] = exponent > -100 ? exponent : -100;
    }
    sampler->proposal.kernels->exp(sampler->draws.count, weights, weights);
    for (size_t i = 0; i < sampler->draws.count; i++)
        total += weights[i];
    sampler->proposal.kernels->scale_shift(sampler->draws.count, weights, 1 / total, 0, weights);
    return greatest + log(total);
}

MassEstimate importance_weigh(ImportanceSampler *sampler, const double *log_factors) {
    const Kernels *kernels = sampler->proposal.kernels;
    size_t count = sampler->draws.count;
    if (log_factors)
        kernels->add(count, sampler->log_ratios, log_factors, sampler->logs);
    else
        memcpy(sampler->logs, sampler->log_ratios, count * sizeof(double));
    rule_out_invalid(count, sampler->logs);
    double greatest = kernels->range(count, sampler->logs).greatest;
    if (!isfinite(greatest))
        return (MassEstimate){-INFINITY, 0};
    double log_mass = find_weights(sampler, greatest) - log((double)count);
    return (MassEstimate){log_mass, 1 / kernels->dot(count, sampler->weights, sampler->weights)};
}

/* The best fifth of the items weigh alike, so that a lone great weight cannot collapse the proposal. The spread is
 * taken about the old centre, which stretches the proposal along its way and so lets it gather speed. */
void importance_adapt(ImportanceSampler *sampler, const Population *items) {
    const Kernels *kernels = sampler->proposal.kernels;
    MultivariateT *proposal = &sampler->proposal;
    size_t count = sampler->draws.count, dimension = items->dimension;
    memcpy(sampler->scratch, sampler->logs, count * sizeof(double));
    double cut = gsl_stats_select(sampler->scratch, 1, count, count - count / 5);
    find_weights(sampler, isfinite(cut) ? cut : -1e300);
    const double *latents = items->latents, *weights = sampler->weights;
    double *means = proposal->means;
    for (size_t p = 0; p < dimension; p++)
        for (size_t q = 0; q <= p; q++)
            proposal->root[p * dimension + q] =
                kernels->co_deviation(count, weights, latents + p * count, means[p], latents + q * count, means[q]);
    for (size_t p = 0; p < dimension; p++)
        means[p] = kernels->dot(count, weights, latents + p * count);
    multivariate_t_factor(proposal);
}
