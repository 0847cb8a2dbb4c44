#include "posterior/sample/particles/rare_events.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "posterior/sample/particles/importance.h"
#include "posterior/sample/tables/tables.h"
#include "stats/log_sum.h"

enum { DRAWS_PER_PARAMETER = 64, DEGREES_OF_FREEDOM = 4, MOST_ROUNDS_IN_ALL = 600 };

/* What may be left wrong in a risk: this share of the mean surprise of the truth's outcomes, and this many nats. */
#define RELATIVE_TOLERANCE 0.005
#define ABSOLUTE_TOLERANCE 1e-4

struct RareEvents {
    const Smc *smc;
    Stream stream;
    Population typical;        /* some of the particles */
    ImportanceSampler sampler; /* one outcome's draws are the start for the next, and often serve it as they are */
    int rounds;                /* it has draws if this is above 0 */
    double *terms, *log_odds;  /* for each particle */
    double *peaks, *stakes;    /* for each outcome of the test set */
    size_t outcome_capacity;
    Arena *arena;
    CacheKey peaks_stamp, peaks_test_set;
};

RareEvents *rare_events_new(Likelihood *likelihood, size_t particles, Arena *arena) {
    RareEvents *events = ARENA_NEW(arena, RareEvents, 1);
    size_t draws = DRAWS_PER_PARAMETER * larger(2, (size_t)likelihood->process->parameter_count);
    events->sampler = importance_make(likelihood, draws, DEGREES_OF_FREEDOM, arena);
    events->typical = population_make(likelihood, draws, arena);
    events->terms = ARENA_NEW(arena, double, particles);
    events->log_odds = ARENA_NEW(arena, double, particles);
    events->arena = arena;
    return events;
}

/* The first particle, from this one on and round, that has at least half of the mean weight. */
static size_t typical_particle(const Weights *weights, size_t from) {
    double least = 0.5 * weights->total / (double)weights->count;
    while (weights->values[from] < least)
        from = from + 1 < weights->count ? from + 1 : 0;
    return from;
}

static void begin(RareEvents *events, const Smc *smc, Stream stream) {
    const Weights *weights = &smc->sample.weights;
    Population *typical = &events->typical;
    events->smc = smc;
    events->stream = stream;
    stream_seek(&events->stream, smc->history.settled);
    events->rounds = 0;
    for (size_t i = 0; i < typical->count; i++)
        population_copy_item(typical, i, &smc->population,
                             typical_particle(weights, i * weights->count / typical->count));
    population_place(typical);
}

static double *log_densities(const Population *items, const double *x, double y, double *out) {
    double weight = 1;
    Outcomes outcome = single_outcome(&y, &weight);
    memset(out, 0, items->count * sizeof *out);
    likelihood_add(items->likelihood, &items->positions, x, &outcome, out);
    rule_out_invalid(items->count, out);
    return out;
}

/* Its mass is the predictive. */
static MassEstimate estimate_from_draws(RareEvents *events, const double *x, double y) {
    ImportanceSampler *sampler = &events->sampler;
    MassEstimate estimate = importance_weigh(sampler, log_densities(&sampler->draws, x, y, sampler->logs));
    estimate.log_mass -= events->smc->log_evidence;
    return estimate;
}

static void start_from_particles(RareEvents *events, const double *x, double y) {
    const Population *typical = &events->typical;
    for (size_t p = 0; p < typical->dimension; p++)
        events->sampler.proposal.means[p] = gsl_stats_mean(typical->latents + p * typical->count, 1, typical->count);
    log_densities(typical, x, y, events->sampler.logs);
    importance_adapt(&events->sampler, typical);
}

/* log Σ exp(terms) × logistic(sign × log_odds). It spoils the terms. */
static double log_sum_of_shares(const Kernels *kernels, size_t count, double *terms, double sign,
                                const double *log_odds) {
    kernels->likelihoods.add_log_logistic(count, log_odds, sign > 0, sign < 0, terms);
    rule_out_invalid(count, terms);
    return log_sum(kernels, count, terms, terms);
}

/* The estimate from the draws and the particles together, in which each sample counts where it is the denser (Owen and
 * Zhou, 2000). A lucky particle among the draws then adds little, and a mode that the draws missed keeps its part. */
static double pooled_estimate(RareEvents *events, const double *x, double y) {
    const Smc *smc = events->smc;
    const Weights *weights = &smc->sample.weights;
    const Kernels *kernels = weights->kernels;
    ImportanceSampler *sampler = &events->sampler;
    size_t count = weights->count, draws = sampler->draws.count;
    double shift = log(weights->effective / (double)draws) - smc->log_evidence, *log_odds = events->log_odds;

    multivariate_t_log_densities(&sampler->proposal, count, smc->population.latents, count, log_odds);
    kernels->subtract(count, smc->population.log_posteriors, log_odds, log_odds);
    kernels->add(count, log_odds, weights->logs, log_odds);
    kernels->scale_shift(count, log_odds, 1, shift, log_odds);
    kernels->add(count, log_densities(&smc->population, x, y, events->terms), weights->logs, events->terms);
    double of_particles = log_sum_of_shares(kernels, count, events->terms, 1, log_odds) - weights->log_total;

    kernels->scale_shift(draws, sampler->log_ratios, 1, shift, sampler->scratch);
    double of_draws =
        log_sum_of_shares(kernels, draws, sampler->logs, -1, sampler->scratch) - log((double)draws) - smc->log_evidence;
    return log_add(of_particles, of_draws);
}

static double log_predictive(RareEvents *events, const double *x, double y, double by_particles) {
    MassEstimate estimate = events->rounds > 0 ? estimate_from_draws(events, x, y) : (MassEstimate){-INFINITY, 0};
    for (int round = 0;
         estimate.effective < ENOUGH_EFFECTIVE && round < MOST_ROUNDS && events->rounds < MOST_ROUNDS_IN_ALL; round++) {
        if (round == 0 && !(estimate.log_mass > by_particles - M_LN2))
            start_from_particles(events, x, y);
        else
            importance_adapt(&events->sampler, &events->sampler.draws);
        importance_draw(&events->sampler, &events->smc->history, &events->stream);
        events->rounds++;
        estimate = estimate_from_draws(events, x, y);
        if (estimate.effective == 0)
            break;
    }
    return estimate.log_mass > by_particles - M_LN2 ? estimate.log_mass : pooled_estimate(events, x, y);
}

double rare_event_log_predictive(RareEvents *events, const Smc *smc, Stream stream, const double *x, double y,
                                 double by_particles) {
    if (smc->population.dimension == 0)
        return by_particles;
    begin(events, smc, stream);
    return log_predictive(events, x, y, by_particles);
}

/* By about how many nats the particles' log predictive may fall short. If the log density is normal with an SD of s,
 * the predictive comes from s SDs out, and the particles reach some 3. */
static double shortfall(RareEvents *events, const double *x, double y) {
    const Kernels *kernels = events->sampler.proposal.kernels;
    size_t count = events->typical.count;
    double sum = 0, *logs = log_densities(&events->typical, x, y, events->sampler.logs);
    for (size_t i = 0; i < count; i++)
        sum += logs[i];
    kernels->scale_shift(count, logs, 1, -sum / (double)count, logs);
    double spread = sqrt(kernels->dot(count, logs, logs) / (double)count);
    return isfinite(spread) ? 0.5 * pow(fmax(spread - 2, 0), 2) : INFINITY;
}

/* For each outcome of the test set, about the most log density that any parameters give it. The highest particle stands
 * for all, until they move. */
static void find_peaks(RareEvents *events, const Smc *smc, const TestSet *test_set) {
    const Population *particles = &smc->population;
    if (sample_holds(&smc->sample, events->peaks_stamp, particles->positions.stamp) &&
        events->peaks_test_set == test_set->key)
        return;
    if (events->outcome_capacity < test_set_outcome_count(test_set)) {
        events->outcome_capacity = 2 * test_set_outcome_count(test_set);
        events->peaks = ARENA_NEW(events->arena, double, events->outcome_capacity);
        events->stakes = ARENA_NEW(events->arena, double, events->outcome_capacity);
    }
    Likelihood *likelihood = particles->likelihood;
    double highest[MAX_PARAMETERS];
    positions_item(&particles->positions, likelihood,
                   gsl_stats_max_index(particles->log_posteriors, 1, particles->count), highest);
    for (size_t s = 0; s < test_set->sites.count; s++) {
        Response response = evaluator_response(&likelihood->evaluator, points_row(&test_set->sites, s), highest);
        double peak = likelihood->family->objection(response, false) ? NAN : response_log_peak(response);
        for (size_t k = test_set->first_outcome[s]; k < test_set->first_outcome[s + 1]; k++)
            events->peaks[k] = peak - response_log_jacobian(likelihood->family, test_set->values[k]);
    }
    events->peaks_stamp = particles->positions.stamp;
    events->peaks_test_set = test_set->key;
}

/* An outcome's stake is the most by which the risk could fall, were its predictive all that ENOUGH_SUPPORT particles
 * can give. Finds the stakes, and returns the stake below which an outcome is left alone. */
static double find_stakes(RareEvents *events, const Smc *smc, const TestSet *test_set, const double *log_predictives) {
    double *stakes = events->stakes;
    double depth = log(smc->sample.weights.effective / ENOUGH_SUPPORT), mean_surprise = 0, total = 0, suspects = 0;
    for (size_t k = 0; k < test_set_outcome_count(test_set); k++) {
        double weight = test_set->joint_weights[k], surprise = events->peaks[k] - log_predictives[k];
        mean_surprise += surprise > 0 && isfinite(surprise) ? weight * surprise : 0;
        stakes[k] = surprise > depth && weight > 0 ? weight * (surprise - depth) : 0;
        total += stakes[k];
        suspects += stakes[k] > 0;
    }
    double tolerance = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * mean_surprise;
    return total > tolerance ? tolerance / suspects : INFINITY;
}

void rare_events_refine(RareEvents *events, const Smc *smc, Stream stream, const TestSet *test_set,
                        double *log_predictives) {
    if (smc->population.dimension == 0)
        return;
    const OutcomeMemory *memories = tables_test_sites(&smc->sample)->memories;
    size_t sites = test_set->sites.count, most_outcomes = 0;
    find_peaks(events, smc, test_set);
    double least = find_stakes(events, smc, test_set, log_predictives);
    if (isfinite(least))
        begin(events, smc, stream);
    for (size_t s = 0; isfinite(least) && s < sites; s++)
        most_outcomes = larger(most_outcomes, test_set->outcomes[s].count);
    /* To and fro along the sites, one rank of outcome at a time, so that each is much like the one before. */
    for (size_t rank = 0; rank < most_outcomes; rank++) {
        for (size_t along = 0; along < sites; along++) {
            size_t s = rank % 2 == 0 ? along : sites - 1 - along, k = test_set->first_outcome[s] + rank;
            /* Level densities have an SD under 2, and so no shortfall. */
            if (k >= test_set->first_outcome[s + 1] || !(events->stakes[k] > least) || memories[k].level)
                continue;
            const double *x = points_row(&test_set->sites, s);
            double y = test_set->values[k];
            if (!isfinite(log_predictives[k]) || test_set->joint_weights[k] * shortfall(events, x, y) > least)
                log_predictives[k] = log_predictive(events, x, y, log_predictives[k]);
        }
    }
}
