#include "posterior/sample/particles/population.h"

#include <float.h>
#include <math.h>

#include "posterior/sample/particles/latent.h"
#include "study/drawn.h"

/* The kernels hold an infinite logit at a size beyond this. */
#define LEAST_LOG (-1e280)

Population population_make(Likelihood *likelihood, size_t count, Arena *arena) {
    const Process *process = likelihood->process;
    size_t dimension = (size_t)process->parameter_count;
    Population population = {.likelihood = likelihood,
                             .count = count,
                             .dimension = dimension,
                             .latents = ARENA_NEW(arena, double, dimension *count),
                             .log_posteriors = ARENA_NEW(arena, double, count),
                             .positions = positions_make(likelihood, count, arena)};
    for (size_t p = 0; p < dimension; p++)
        population.log_constant += latent_log_constant(&process->parameters[p].prior);
    return population;
}

void population_resize(Population *population, size_t count) {
    population->count = population->positions.count = population->positions.terms.count = count;
}

void population_place(Population *population) {
    Likelihood *likelihood = population->likelihood;
    const Process *process = likelihood->process;
    size_t count = population->count;
    for (int p = 0; p < process->parameter_count; p++)
        latent_to_values(&process->parameters[p].prior, likelihood->setup->kernels, count,
                         population->latents + (size_t)parameter_axis(process, p) * count,
                         population->positions.values + (size_t)p * count);
    positions_changed(&population->positions, likelihood);
}

void rule_out_invalid(size_t count, double *logs) {
    for (size_t i = 0; i < count; i++)
        logs[i] = logs[i] > LEAST_LOG && logs[i] <= DBL_MAX ? logs[i] : -INFINITY;
}

void population_log_priors(const Population *population, double *sums) {
    const Likelihood *likelihood = population->likelihood;
    size_t count = population->count;
    double scratch[BLOCK];
    for (size_t i = 0; i < count; i++)
        sums[i] = population->log_constant;
    for (size_t p = 0; p < population->dimension; p++)
        for (size_t start = 0; start < count; start += BLOCK)
            latent_add_log_prior(&likelihood->process->parameters[p].prior, likelihood->setup->kernels,
                                 smaller(BLOCK, count - start), population->latents + p * count + start, scratch,
                                 sums + start);
}

void population_evaluate(Population *population, const History *history) {
    population_log_priors(population, population->log_posteriors);
    population_place(population);
    history_add_log_likelihood(history, population->likelihood, &population->positions, population->log_posteriors);
    rule_out_invalid(population->count, population->log_posteriors);
}

void population_copy_item(Population *population, size_t to, const Population *from, size_t item) {
    for (size_t p = 0; p < population->dimension; p++)
        population->latents[p * population->count + to] = from->latents[p * from->count + item];
    population->log_posteriors[to] = from->log_posteriors[item];
}

/* With few survivors their own spread says little, and may be 0, so a part of the spread of all items is added. */
void population_fit(const Population *population, const Weights *weights, MultivariateT *fitted) {
    size_t count = population->count, dimension = population->dimension;
    const double *latents = population->latents;
    double *means = fitted->means;
    bool few = weights->effective < 10.0 * (double)(dimension + 1);
    for (size_t p = 0; p < dimension; p++) {
        const double *along = latents + p * count;
        double *row = fitted->root + p * dimension;
        means[p] = weights_mean(weights, along);
        for (size_t q = 0; q <= p; q++)
            row[q] = SCALE_SHARE * weights_covariance(weights, along, means[p], latents + q * count, means[q]);
        for (size_t i = 0; few && i < count; i++)
            row[p] += pow((along[i] - means[p]) / (double)count, 2) * weights->effective;
    }
    multivariate_t_factor(fitted);
}

MultivariateT prior_like(const Likelihood *likelihood, int df, Arena *arena) {
    const Process *process = likelihood->process;
    MultivariateT t = multivariate_t_make(likelihood->setup->kernels, (size_t)process->parameter_count, df, arena);
    for (size_t p = 0; p < t.dimension; p++) {
        double scale = 0;
        latent_spread(&process->parameters[p].prior, &t.means[p], &scale);
        t.root[p * t.dimension + p] = scale * scale;
    }
    multivariate_t_factor(&t);
    return t;
}
