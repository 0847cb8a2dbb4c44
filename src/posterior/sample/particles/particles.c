#include "posterior/sample/particles/particles.h"

#include <math.h>

#include "posterior/sample/particles/moves.h"
#include "posterior/sample/workspace.h"

/* A stage of tempering ends with this share of the particles effective, or a little more. */
#define LEAST_EFFECTIVE 0.4
#define RENEWAL_THRESHOLD 0.5
/* A power that rules out what is impossible, and changes nothing else. */
#define TOKEN_POWER 1e-300
enum { MOST_STAGES = 5000, MOST_BISECTIONS = 30 };

typedef struct {
    WeightedSample sample;
    Population population;
    Mover *mover;
} Particles;

static void particles_free(Posterior *posterior) {
    history_free(&((Particles *)posterior)->population.history);
    sample_free(posterior);
}

static void reset(Posterior *posterior, StreamKey key) {
    Particles *particles = (Particles *)posterior;
    stream_open(&particles->population.stream, key, "particles", posterior->model->name);
    history_clear(&particles->population.history);
    population_draw(&particles->population, particles->mover);
    sample_start_afresh(&particles->sample);
}

static double effective_share(Weights *weights, const double *log_densities, Range range, double power) {
    weights_try(weights, log_densities, range.greatest, power);
    return weights->effective / (double)weights->count;
}

/* The part of `remaining` to bring in now. Leaves the weights tried at that power. */
static double next_power(Weights *weights, const double *log_densities, Range range, double remaining) {
    if (effective_share(weights, log_densities, range, remaining) >= LEAST_EFFECTIVE)
        return remaining;
    if (isinf(range.least) && effective_share(weights, log_densities, range, TOKEN_POWER) <= RENEWAL_THRESHOLD)
        return TOKEN_POWER;
    /* The power may have to be tiny, so the search gallops down, and then bisects the logarithm. */
    double too_high = remaining, too_low = 0, stride = 2, power = remaining;
    for (int trial = 0; trial < MOST_BISECTIONS; trial++) {
        power = too_low > 0 ? sqrt(too_low) * sqrt(too_high) : fmax(too_high / stride, TOKEN_POWER);
        stride *= stride;
        double share = effective_share(weights, log_densities, range, power);
        if (share >= LEAST_EFFECTIVE && share < RENEWAL_THRESHOLD)
            break;
        *(share < LEAST_EFFECTIVE ? &too_high : &too_low) = power;
    }
    return power;
}

static Range find_log_densities(WeightedSample *sample, const double *x, double y) {
    return likelihood_log_densities(&sample->work->likelihood, sample->positions, weights_everything(&sample->weights),
                                    x, y, sample->work->densities);
}

/* Brings in the observation, whose log densities are at hand, and returns the log of its evidence. */
static double temper(Particles *particles, const double *x, double y, Range range, double log_before) {
    WeightedSample *sample = &particles->sample;
    Weights *weights = &sample->weights;
    const Setup *setup = sample->posterior.setup;
    double remaining = sample->posterior.rate, log_evidence = 0;
    for (int stage = 0; stage < MOST_STAGES && !failed(setup->failure); stage++) {
        double power = next_power(weights, sample->work->densities, range, remaining);
        log_evidence += weights->log_total - log_before;
        if (isinf(log_evidence))
            return log_evidence;
        sample_keep(sample, power * range.greatest, log_before);
        history_add(&particles->population.history, x, setup->candidates.dimension, y, power);
        remaining -= power;
        if (remaining > 0 || weights->effective < RENEWAL_THRESHOLD * (double)weights->count) {
            population_renew(&particles->population, particles->mover, weights);
            sample_start_afresh(sample);
        }
        if (remaining <= 0)
            return log_evidence;
        log_before = weights->log_total;
        range = find_log_densities(sample, x, y);
    }
    failure_raise(setup->failure, STATUS_NUMERICAL_FAILURE, sample->posterior.model->place,
                  "model '%s': y = %g lies so far from its predictions that %d stages of tempering did not reach it",
                  sample->posterior.model->name, y, MOST_STAGES);
    return NAN;
}

static Assessment observe(Posterior *posterior, Site site, double y) {
    WeightedSample *sample = (WeightedSample *)posterior;
    Range range = find_log_densities(sample, site.x, y);
    if (failed(posterior->setup->failure))
        return (Assessment){NAN, NAN, NAN};
    double log_before = sample->weights.log_total;
    Assessment assessment = sample_assess(sample, sample->work->densities, range);
    assessment.log_evidence = temper((Particles *)posterior, site.x, y, range, log_before);
    /* At rate 1 they are the same number, and the stages estimate it better than one reweighting does. */
    if (posterior->rate == 1)
        assessment.log_predictive = assessment.log_evidence;
    return assessment;
}

static const BeliefMethods belief_methods = {SAMPLE_BELIEF_METHODS, .free = particles_free, .reset = reset,
                                             .observe = observe};
static const InformationMethods information_methods = {SAMPLE_INFORMATION_METHODS};
static const ScoringMethods scoring_methods = {SAMPLE_SCORING_METHODS,
                                               .log_predictive = sample_test_set_log_predictive};

Posterior *particles_new(const Setup *setup, const Model *model, double rate, Posterior *sibling) {
    size_t count = setup->condition->particles;
    Particles *particles = NEW(Particles, 1);
    WeightedSample *sample = &particles->sample;
    Posterior base = {.belief = &belief_methods,
                      .information = &information_methods,
                      .scoring = &scoring_methods,
                      .setup = setup,
                      .model = model,
                      .rate = rate};
    sample_init(sample, base, count, (WeightedSample *)sibling);
    Likelihood *likelihood = &sample->work->likelihood;
    particles->population.latents = ARENA_NEW(&sample->arena, double, count *(size_t)model->process->parameter_count);
    particles->population.log_targets = ARENA_NEW(&sample->arena, double, count);
    particles->population.positions = positions_make(likelihood, count, &sample->arena);
    sample->positions = &particles->population.positions;
    particles->mover = sibling ? ((Particles *)sibling)->mover : mover_new(likelihood, count, &sample->work->arena);
    return &sample->posterior;
}
