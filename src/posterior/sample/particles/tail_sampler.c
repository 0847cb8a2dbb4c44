#include "posterior/sample/particles/tail_sampler.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum {
    DRAWS_PER_PARAMETER = 64,
    ENOUGH_EFFECTIVE = 24, /* for an error of 0.2 nats, beside the 6 or more that such an outcome costs */
    MOST_ROUNDS = 30,      /* for one outcome */
    MOST_ROUNDS_IN_ALL = 600,
};

/* A particle that strays far out makes their predictive too high, by this many nats once in exp(it) times. */
#define MOST_LUCK 6.0

struct TailSampler {
    const Kernels *kernels;
    TailSource source;
    size_t count;
    int rounds;
    Population thinned; /* equally weighted picks among the particles */
    Population draws;   /* from the proposal, if rounds > 0 */
    MultivariateT proposal;
    double *log_ratios; /* of posterior to proposal, at the draws */
    double *logs, *weights, *scratch;
    uint32_t *chosen;
    size_t stray; /* the particle that last carried a predictive alone */
    double *particle_logs;
};

TailSampler *tail_sampler_new(Likelihood *likelihood, size_t particles, Arena *arena) {
    const Kernels *kernels = likelihood->setup->kernels;
    size_t dimension = (size_t)likelihood->process->parameter_count, count = DRAWS_PER_PARAMETER * larger(2, dimension);
    TailSampler *sampler = ARENA_NEW(arena, TailSampler, 1);
    *sampler = (TailSampler){.kernels = kernels,
                             .count = count,
                             .thinned = population_make(likelihood, count, arena),
                             .draws = population_make(likelihood, count, arena),
                             .proposal = multivariate_t_make(kernels, dimension, 4, arena),
                             .log_ratios = ARENA_NEW(arena, double, count),
                             .logs = ARENA_NEW(arena, double, count),
                             .weights = ARENA_NEW(arena, double, count),
                             .scratch = ARENA_NEW(arena, double, count),
                             .particle_logs = ARENA_NEW(arena, double, particles),
                             .chosen = ARENA_NEW(arena, uint32_t, count)};
    return sampler;
}

void tail_sampler_begin(TailSampler *sampler, const TailSource *source) {
    sampler->source = *source;
    sampler->rounds = 0;
    sampler->stray = 0;
    weights_resample(source->weights, 0.5, sampler->count, sampler->chosen);
    population_gather(&sampler->thinned, source->particles, sampler->chosen);
    population_place(&sampler->thinned);
}

/* logs = the log density of y at each item. */
static void find_log_densities(TailSampler *sampler, const Population *population, const double *x, double y) {
    double weight = 1;
    Outcomes outcome = single_outcome(&y, &weight);
    memset(sampler->logs, 0, sampler->count * sizeof(double));
    likelihood_add(population->likelihood, &population->positions, x, &outcome, sampler->logs);
    rule_out_invalid(sampler->count, sampler->logs);
}

/* If the log density is normal with an SD of s, the predictive comes from s SDs out, and the particles reach some 3. */
double tail_sampler_shortfall(TailSampler *sampler, const double *x, double y) {
    size_t count = sampler->count;
    find_log_densities(sampler, &sampler->thinned, x, y);
    double sum = 0, *logs = sampler->logs;
    for (size_t i = 0; i < count; i++)
        sum += logs[i];
    sampler->kernels->scale_shift(count, logs, 1, -sum / (double)count, logs);
    double spread = sqrt(sampler->kernels->dot(count, logs, logs) / (double)count);
    return isfinite(spread) ? 0.5 * pow(fmax(spread - 2, 0), 2) : INFINITY;
}

/* weights = exp(logs), cut off at `greatest` and scaled to a sum of 1. Returns the log of the sum before that. */
static double find_weights(TailSampler *sampler, double greatest) {
    double total = 0, *weights = sampler->weights;
    for (size_t i = 0; i < sampler->count; i++) {
        double exponent = sampler->logs[i] < greatest ? sampler->logs[i] - greatest : 0;
        weights[i] = exponent > -100 ? exponent : -100;
    }
    sampler->kernels->exp(sampler->count, weights, weights);
    for (size_t i = 0; i < sampler->count; i++)
        total += weights[i];
    sampler->kernels->scale_shift(sampler->count, weights, 1 / total, 0, weights);
    return greatest + log(total);
}

typedef struct {
    double log_predictive, effective;
} Estimate;

static Estimate estimate_from_draws(TailSampler *sampler, const double *x, double y) {
    const Kernels *kernels = sampler->kernels;
    size_t count = sampler->count;
    find_log_densities(sampler, &sampler->draws, x, y);
    kernels->add(count, sampler->logs, sampler->log_ratios, sampler->logs);
    double greatest = kernels->range(count, sampler->logs).greatest;
    if (!isfinite(greatest))
        return (Estimate){-INFINITY, 0};
    double log_mean = find_weights(sampler, greatest) - log((double)count);
    return (Estimate){log_mean - sampler->source.log_evidence,
                      1 / kernels->dot(count, sampler->weights, sampler->weights)};
}

/* The best fifth of the items weigh alike, so that a lone great weight cannot collapse the proposal. The spread is
 * taken about the old centre, which stretches the proposal along its way and so lets it gather speed. */
static void adapt(TailSampler *sampler, const Population *population) {
    const Kernels *kernels = sampler->kernels;
    MultivariateT *proposal = &sampler->proposal;
    size_t count = sampler->count, dimension = population->dimension;
    memcpy(sampler->scratch, sampler->logs, count * sizeof(double));
    double cut = gsl_stats_select(sampler->scratch, 1, count, count - count / 5);
    find_weights(sampler, isfinite(cut) ? cut : -1e300);
    const double *latents = population->latents, *weights = sampler->weights;
    double *means = proposal->means;
    for (size_t p = 0; p < dimension; p++)
        for (size_t q = 0; q <= p; q++)
            proposal->root[p * dimension + q] =
                kernels->co_deviation(count, weights, latents + p * count, means[p], latents + q * count, means[q]);
    for (size_t p = 0; p < dimension; p++)
        means[p] = kernels->dot(count, weights, latents + p * count);
    multivariate_t_factor(proposal);
}

static void start_from_particles(TailSampler *sampler, const double *x, double y) {
    const Population *thinned = &sampler->thinned;
    for (size_t p = 0; p < thinned->dimension; p++)
        sampler->proposal.means[p] = gsl_stats_mean(thinned->latents + p * thinned->count, 1, thinned->count);
    find_log_densities(sampler, thinned, x, y);
    adapt(sampler, thinned);
}

static void draw(TailSampler *sampler) {
    Population *draws = &sampler->draws;
    multivariate_t_draw(&sampler->proposal, &sampler->source.stream, draws->count, draws->latents, sampler->log_ratios);
    population_evaluate(draws, sampler->source.history);
    sampler->kernels->subtract(draws->count, draws->log_posteriors, sampler->log_ratios, sampler->log_ratios);
    sampler->rounds++;
}

/* Makes `stray` the particle of a run that adds most to the predictive of y, and returns the log of what it adds. */
static double greatest_part(TailSampler *sampler, Run run, const double *x, double y) {
    const Population *particles = sampler->source.particles;
    const Weights *weights = sampler->source.weights;
    double greatest = -INFINITY;
    likelihood_log_densities(particles->likelihood, &particles->positions, (Runs){&run, 1}, x, y,
                             sampler->particle_logs);
    for (size_t i = run.start; i < run.start + run.count; i++) {
        if (sampler->particle_logs[i] + weights->logs[i] > greatest) {
            greatest = sampler->particle_logs[i] + weights->logs[i];
            sampler->stray = i;
        }
    }
    return greatest - weights->log_total;
}

static bool rests_on_one_particle(TailSampler *sampler, const double *x, double y, double by_particles) {
    double third = by_particles - log(3);
    return greatest_part(sampler, (Run){sampler->stray, 1}, x, y) > third ||
           greatest_part(sampler, sampler->source.weights->everything, x, y) > third;
}

double tail_sampler_log_predictive(TailSampler *sampler, const double *x, double y, double by_particles) {
    Estimate estimate = {-INFINITY, 0};
    if (sampler->rounds > 0)
        estimate = estimate_from_draws(sampler, x, y);
    int round = 0;
    for (; estimate.effective < ENOUGH_EFFECTIVE && round < MOST_ROUNDS && sampler->rounds < MOST_ROUNDS_IN_ALL;
         round++) {
        if (round == 0 && !(estimate.log_predictive > by_particles - MOST_LUCK))
            start_from_particles(sampler, x, y);
        else
            adapt(sampler, &sampler->draws);
        draw(sampler);
        estimate = estimate_from_draws(sampler, x, y);
        if (estimate.effective == 0)
            break;
    }
    /* If the particles found more, either one of them was lucky or the draws have missed a mode. */
    double missed = by_particles - estimate.log_predictive;
    if (missed < M_LN2 || (missed < MOST_LUCK && estimate.effective >= ENOUGH_EFFECTIVE &&
                           rests_on_one_particle(sampler, x, y, by_particles)))
        return estimate.log_predictive;
    return by_particles;
}
