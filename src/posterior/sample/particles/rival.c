#include "posterior/sample/particles/rival.h"

#include <math.h>

/* A mode with a smaller share of the posterior than this would get a particle or two at best. */
#define LEAST_SHARE 1e-3
/* With more than this share of the particles it is one of their own. */
#define OWN_SHARE 0.3
/* A climb starts with this share of the prior's spread, so that it keeps to the nearest mode. */
#define FIRST_STEP 0.05
/* The power of the prior that is kept while following the data. */
#define WEAK_PRIOR 0.1

Rival rival_make(Likelihood *likelihood, Arena *arena) {
    return (Rival){.climber = climber_make(likelihood, arena), .spare = climber_make(likelihood, arena)};
}

static Ascent weigh(Climber *climber, double prior_power) {
    if (prior_power == 1)
        return climber_weigh(climber, NULL);
    population_log_priors(&climber->draws, climber->logs);
    climber->proposal.kernels->scale_shift(climber->draws.count, climber->logs, prior_power - 1, 0, climber->logs);
    return climber_weigh(climber, climber->logs);
}

/* From the draws that it has. */
static Ascent climb(Climber *climber, double prior_power, const History *history, Stream *stream) {
    Ascent ascent = weigh(climber, prior_power);
    for (int round = 0; round < MOST_ROUNDS && ascent.effective > 0; round++) {
        /* Twice in a row, since on a gentle slope the weights are even too. */
        bool was_even = ascent.effective >= ENOUGH_EFFECTIVE;
        climber_adapt(climber, &climber->draws);
        climber_draw(climber, history, stream);
        ascent = weigh(climber, prior_power);
        if (was_even && ascent.effective >= 2 * ENOUGH_EFFECTIVE)
            break;
    }
    return ascent;
}

/* The share of the particles' weight that lies where the climber has its own. */
static double held_share(Climber *climber, const Incumbent *incumbent) {
    const Population *particles = incumbent->particles, *draws = &climber->draws;
    const Weights *weights = incumbent->weights;
    multivariate_t_log_densities(&climber->proposal, draws->count, draws->latents, draws->count, climber->scratch);
    double edge =
        weights->kernels->dot(draws->count, climber->scratch, climber->weights) - 2 - 0.5 * (double)draws->dimension;
    double held = 0, log_densities[BLOCK];
    for (size_t start = 0; start < particles->count; start += BLOCK) {
        size_t count = smaller(BLOCK, particles->count - start);
        multivariate_t_log_densities(&climber->proposal, count, particles->latents + start, particles->count,
                                     log_densities);
        for (size_t i = 0; i < count; i++)
            held += log_densities[i] > edge ? weights->values[start + i] : 0;
    }
    return held / weights->total;
}

/* Climbs from the spare's draws. */
static void challenge(Rival *rival, const Incumbent *incumbent, Stream *stream) {
    Climber *spare = &rival->spare;
    Ascent found = climb(spare, 1, incumbent->history, stream);
    if (found.effective < ENOUGH_EFFECTIVE ||
        (rival->known && found.log_mass < climber_weigh(&rival->climber, NULL).log_mass) ||
        held_share(spare, incumbent) > OWN_SHARE)
        return;
    *rival = (Rival){.climber = *spare,
                     .spare = rival->climber,
                     .known = true,
                     .log_share = found.log_mass - incumbent->log_evidence};
}

void rival_seek(Rival *rival, const double *latents, const Incumbent *incumbent, Stream *stream) {
    prior_shaped(&rival->spare.proposal, rival->spare.draws.likelihood->process, latents, FIRST_STEP);
    climber_draw(&rival->spare, incumbent->history, stream);
    challenge(rival, incumbent, stream);
}

bool rival_follow_data(Rival *rival, const Incumbent *incumbent, Stream *stream) {
    Climber *spare = &rival->spare;
    population_fit(incumbent->particles, incumbent->weights, &spare->proposal);
    climber_draw(spare, incumbent->history, stream);
    if (climb(spare, WEAK_PRIOR, incumbent->history, stream).effective == 0 || held_share(spare, incumbent) > OWN_SHARE)
        return false;
    challenge(rival, incumbent, stream);
    return true;
}

bool rival_observe(Rival *rival, double rate, const Incumbent *incumbent, Stream *stream) {
    if (!rival->known)
        return false;
    Climber *climber = &rival->climber;
    Population *draws = &climber->draws;
    const History *history = incumbent->history;
    Outcomes latest = single_outcome(&history->pending_y, &rate);
    positions_catch_up(&draws->positions, draws->likelihood);
    likelihood_add(draws->likelihood, &draws->positions, history->pending_x, &latest, climber->log_ratios);
    double log_share = climber_weigh(climber, NULL).log_mass - incumbent->log_evidence;
    /* While it is far behind, the mode may drift from the draws; they follow whenever it has made up half the way. */
    if (!(log_share > rival->log_share + fmax(1, (log(LEAST_SHARE) - rival->log_share) / 2)))
        return false;
    Ascent ascent = climb(climber, 1, history, stream);
    rival->log_share = ascent.log_mass - incumbent->log_evidence;
    rival->known = ascent.effective >= ENOUGH_EFFECTIVE;
    return rival->known;
}

bool rival_matters(Rival *rival, const Incumbent *incumbent) {
    if (!rival->known)
        return false;
    double share = exp(climber_weigh(&rival->climber, NULL).log_mass - incumbent->log_evidence);
    if (share < LEAST_SHARE)
        return false;
    rival->known = held_share(&rival->climber, incumbent) <= OWN_SHARE;
    return true;
}
