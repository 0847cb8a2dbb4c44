#include "posterior/sample/particles/scouts.h"

#include <math.h>
#include <string.h>

/* If the model is right, a run starts a lead of this many nats with a chance of at most exp(-lead). It is also about
 * what a mode must lose to be left by the last of some thousand particles. */
#define LEAST_LEAD 8.0
/* A scout that is far behind on the data as a whole must also have made up this share of that, or else data full of
 * outliers would raise an alarm at each. But it may be a poor sample of a good mode, so the first alarms come sooner.
 */
#define SHARE_OF_DEFICIT 0.25

/* The first scouts stay as they were drawn. Then come those that follow surprises, and then former particles. */
enum { FIRST_FOLLOWER = SCOUTS / 2, FOLLOWERS = SCOUTS / 8, FIRST_RECRUIT = FIRST_FOLLOWER + FOLLOWERS };

void scouts_stand_down(Scouts *scouts) {
    memset(scouts->leads, 0, sizeof scouts->leads);
    scouts->generations = 0;
}

void scouts_reset(Scouts *scouts, const MultivariateT *wide, Stream *stream) {
    multivariate_t_fill(wide, stream, SCOUTS, scouts->population.latents, SCOUTS);
    scouts->moved = true;
    scouts->alarms = 0;
    scouts_stand_down(scouts);
}

static void replace(Scouts *scouts, size_t scout, const Population *items, size_t item) {
    for (size_t p = 0; p < items->dimension; p++)
        scouts->population.latents[p * SCOUTS + scout] = items->latents[p * items->count + item];
    scouts->leads[scout] = 0;
    scouts->moved = true;
}

void scouts_recruit(Scouts *scouts, const Population *particles, Stream *stream) {
    double reach = (double)++scouts->generations * (double)particles->count;
    for (size_t s = FIRST_RECRUIT; s < SCOUTS; s++) {
        size_t place = (size_t)(stream_uniform(stream) * reach);
        if (place < particles->count)
            replace(scouts, s, particles, place);
    }
}

void scouts_follow(Scouts *scouts, const Population *items, const History *history, Weights *weights, double *scratch) {
    double weight = 1;
    Outcomes latest = single_outcome(&history->pending_y, &weight);
    memset(scratch, 0, items->count * sizeof *scratch);
    likelihood_add(items->likelihood, &items->positions, history->pending_x, &latest, scratch);
    rule_out_invalid(items->count, scratch);
    weights_make_equal(weights);
    weights_try(weights, scratch, weights->kernels->range(items->count, scratch).greatest, 1);
    if (!isfinite(weights->log_total))
        return;
    uint32_t chosen[FOLLOWERS];
    weights_resample(weights, 0.5, FOLLOWERS, chosen);
    for (size_t k = 0; k < FOLLOWERS; k++)
        replace(scouts, FIRST_FOLLOWER + k, items, chosen[k]);
}

static void copy_latents(const Scouts *scouts, size_t scout, double *latents) {
    for (size_t p = 0; p < scouts->population.dimension; p++)
        latents[p] = scouts->population.latents[p * SCOUTS + scout];
}

void scouts_follower(const Scouts *scouts, double along, double *latents) {
    copy_latents(scouts, FIRST_FOLLOWER + (size_t)(along * FOLLOWERS), latents);
}

static double best_log_posterior(const Population *particles, const Weights *weights) {
    double best = -INFINITY;
    for (size_t i = 0; i < particles->count; i++) {
        double own = particles->log_posteriors[i] + weights->logs[i];
        best = own > best ? own : best;
    }
    return best;
}

bool scouts_observe(Scouts *scouts, const History *history, double rate, double log_evidence,
                    const Population *particles, const Weights *weights) {
    const Kernels *kernels = weights->kernels;
    Population *population = &scouts->population;
    double gains[SCOUTS] = {0}, *leads = scouts->leads;
    if (scouts->moved)
        population_evaluate(population, history);
    positions_catch_up(&population->positions, population->likelihood);
    Outcomes latest = single_outcome(&history->pending_y, &rate);
    likelihood_add(population->likelihood, &population->positions, history->pending_x, &latest, gains);
    if (!scouts->moved)
        kernels->accumulate(SCOUTS, gains, 1, population->log_posteriors);
    scouts->moved = false;
    for (size_t s = 0; s < SCOUTS; s++) {
        double lead = leads[s] + gains[s] - log_evidence;
        leads[s] = lead > 0 ? lead : 0;
    }
    if (kernels->range(SCOUTS, leads).greatest <= LEAST_LEAD)
        return false;
    double best = best_log_posterior(particles, weights), patience = LEAST_LEAD * (pow(4, scouts->alarms) - 1);
    double least_deficit = INFINITY;
    size_t suspect = 0;
    for (size_t s = 0; s < SCOUTS; s++) {
        double deficit = best - population->log_posteriors[s];
        if (deficit < least_deficit && leads[s] > LEAST_LEAD + fmin(SHARE_OF_DEFICIT * fmax(deficit, 0), patience)) {
            least_deficit = deficit;
            suspect = s;
        }
    }
    if (isinf(least_deficit))
        return false;
    copy_latents(scouts, suspect, scouts->suspect);
    scouts->alarms++;
    return true;
}
