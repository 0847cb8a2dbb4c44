#include "posterior/sample/particles/tail_sampler.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "posterior/sample/particles/climber.h"

enum { MOST_ROUNDS_IN_ALL = 600 };

/* A particle that strays far out makes their predictive too high, by this many nats once in exp(it) times. */
#define MOST_LUCK 6.0

struct TailSampler {
    const Kernels *kernels;
    TailSource source;
    size_t count;
    int rounds;
    Population thinned; /* some typical particles */
    Climber climber;    /* it has draws if rounds > 0 */
    uint32_t *chosen;
    size_t stray; /* the particle that last carried much of a predictive */
    double *particle_logs;
};

TailSampler *tail_sampler_new(Likelihood *likelihood, size_t particles, Arena *arena) {
    const Kernels *kernels = likelihood->setup->kernels;
    Climber climber = climber_make(likelihood, arena);
    size_t count = climber.draws.count;
    TailSampler *sampler = ARENA_NEW(arena, TailSampler, 1);
    *sampler = (TailSampler){.kernels = kernels,
                             .count = count,
                             .thinned = population_make(likelihood, count, arena),
                             .climber = climber,
                             .particle_logs = ARENA_NEW(arena, double, particles),
                             .chosen = ARENA_NEW(arena, uint32_t, count)};
    return sampler;
}

void tail_sampler_begin(TailSampler *sampler, const TailSource *source) {
    sampler->source = *source;
    sampler->rounds = 0;
    sampler->stray = 0;
    for (size_t i = 0; i < sampler->count; i++)
        sampler->chosen[i] = (uint32_t)typical_particle(source->weights, i * source->weights->count / sampler->count);
    population_gather(&sampler->thinned, source->particles, sampler->chosen);
    population_place(&sampler->thinned);
}

/* The climber's logs = the log density of y at each item. */
static void find_log_densities(TailSampler *sampler, const Population *population, const double *x, double y) {
    double weight = 1;
    Outcomes outcome = single_outcome(&y, &weight);
    memset(sampler->climber.logs, 0, sampler->count * sizeof(double));
    likelihood_add(population->likelihood, &population->positions, x, &outcome, sampler->climber.logs);
    rule_out_invalid(sampler->count, sampler->climber.logs);
}

/* If the log density is normal with an SD of s, the predictive comes from s SDs out, and the particles reach some 3. */
double tail_sampler_shortfall(TailSampler *sampler, const double *x, double y) {
    size_t count = sampler->count;
    find_log_densities(sampler, &sampler->thinned, x, y);
    double sum = 0, *logs = sampler->climber.logs;
    for (size_t i = 0; i < count; i++)
        sum += logs[i];
    sampler->kernels->scale_shift(count, logs, 1, -sum / (double)count, logs);
    double spread = sqrt(sampler->kernels->dot(count, logs, logs) / (double)count);
    return isfinite(spread) ? 0.5 * pow(fmax(spread - 2, 0), 2) : INFINITY;
}

/* Its mass is the predictive. */
static Ascent estimate_from_draws(TailSampler *sampler, const double *x, double y) {
    find_log_densities(sampler, &sampler->climber.draws, x, y);
    Ascent ascent = climber_weigh(&sampler->climber, sampler->climber.logs);
    ascent.log_mass -= sampler->source.log_evidence;
    return ascent;
}

static void start_from_particles(TailSampler *sampler, const double *x, double y) {
    const Population *thinned = &sampler->thinned;
    for (size_t p = 0; p < thinned->dimension; p++)
        sampler->climber.proposal.means[p] = gsl_stats_mean(thinned->latents + p * thinned->count, 1, thinned->count);
    find_log_densities(sampler, thinned, x, y);
    climber_adapt(&sampler->climber, thinned);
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

static bool rests_on_few_particles(TailSampler *sampler, const double *x, double y, double by_particles) {
    double large = by_particles - log(ENOUGH_SUPPORT);
    return greatest_part(sampler, (Run){sampler->stray, 1}, x, y) > large ||
           greatest_part(sampler, sampler->source.weights->everything, x, y) > large;
}

double tail_sampler_log_predictive(TailSampler *sampler, const double *x, double y, double by_particles) {
    Ascent estimate = {-INFINITY, 0};
    if (sampler->rounds > 0)
        estimate = estimate_from_draws(sampler, x, y);
    int round = 0;
    for (; estimate.effective < ENOUGH_EFFECTIVE && round < MOST_ROUNDS && sampler->rounds < MOST_ROUNDS_IN_ALL;
         round++) {
        if (round == 0 && !(estimate.log_mass > by_particles - MOST_LUCK))
            start_from_particles(sampler, x, y);
        else
            climber_adapt(&sampler->climber, &sampler->climber.draws);
        climber_draw(&sampler->climber, sampler->source.history, &sampler->source.stream);
        sampler->rounds++;
        estimate = estimate_from_draws(sampler, x, y);
        if (estimate.effective == 0)
            break;
    }
    /* If the particles found more, either one of them was lucky or the draws have missed a mode. */
    double missed = by_particles - estimate.log_mass;
    if (missed < M_LN2 || (missed < MOST_LUCK && estimate.effective >= ENOUGH_EFFECTIVE &&
                           rests_on_few_particles(sampler, x, y, by_particles)))
        return estimate.log_mass;
    return by_particles;
}
