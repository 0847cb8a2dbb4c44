#include "posterior/sample/particles/update.h"

#include "posterior/sample/particles/recovery.h"
#include "posterior/sample/particles/tempering.h"

enum {
    STAGES_TO_RESTART = 10, /* the posterior is being dragged away, by about an SD a stage */
    MOST_STAGES = 5000,
};

/* Returns a rough estimate of the log evidence so far, which is seldom much too high. */
static double renew(Particles *particles) {
    Population *population = &particles->population;
    const Weights *weights = &particles->sample.weights;
    scouts_recruit(&particles->scouts, population, &particles->stream);
    weights->kernels->add(population->count, population->log_posteriors, weights->logs, population->log_posteriors);
    Stationary stationary = {.history = &particles->history,
                             .power = 1,
                             .calm = !particles->contradicted && particles->history.pending_weight == 0};
    Renewal renewal = population_renew(population, weights, stationary, particles->tools->mover, &particles->stream);
    distrust_if(particles, renewal.stale > MOST_STALE);
    sample_start_afresh(&particles->sample);
    return renewal.log_evidence;
}

static void settle(Particles *particles) {
    const Posterior *posterior = &particles->sample.posterior;
    history_settle(&particles->history, posterior->setup->candidates.dimension, posterior->rate);
}

/* Brings in the rest of the observation by a restart, unless that finds less evidence than is known to be there. */
static bool finish_by_restart(Particles *particles, double least, Update *update) {
    double weight_so_far = particles->history.pending_weight;
    particles->history.pending_weight = particles->sample.posterior.rate;
    double log_evidence = recovery_restart(particles, least, NULL);
    particles->history.pending_weight = weight_so_far;
    if (!isfinite(log_evidence) || log_evidence < least)
        return false;
    settle(particles);
    update->log_evidence = log_evidence;
    update->restarted = true;
    return true;
}

Update update_by_stages(Particles *particles, Range range, double log_before) {
    WeightedSample *sample = &particles->sample;
    Weights *weights = &sample->weights;
    const Posterior *posterior = &sample->posterior;
    Update update = {0};
    for (double remaining = posterior->rate; ++update.stages <= MOST_STAGES && !failed(posterior->setup->failure);) {
        if (update.stages == STAGES_TO_RESTART &&
            finish_by_restart(particles, update.log_evidence + remaining * mean_log_density(particles) - CONTRADICTION,
                              &update))
            return update;
        double power = tempering_next_power(weights, sample->work->densities, range, remaining);
        update.log_evidence += weights->log_total - log_before;
        if (isinf(update.log_evidence)) {
            finish_by_restart(particles, -INFINITY, &update);
            return update;
        }
        sample_keep(sample, power * range.greatest, log_before);
        particles->history.pending_weight += power;
        remaining -= power;
        if (remaining <= 0)
            settle(particles);
        if (remaining > 0 || weights->effective < RENEWAL_THRESHOLD * (double)weights->count)
            update.found_more |=
                renew(particles) > particles->log_evidence + update.log_evidence + agreement(particles);
        if (remaining <= 0)
            return update;
        log_before = weights->log_total;
        range = find_log_densities(particles);
    }
    failure_raise(posterior->setup->failure, STATUS_NUMERICAL_FAILURE, posterior->model->place,
                  "model '%s': y = %g lies so far from its predictions that %d stages of tempering did not reach it",
                  posterior->model->name, particles->history.pending_y, MOST_STAGES);
    return (Update){.log_evidence = NAN};
}
