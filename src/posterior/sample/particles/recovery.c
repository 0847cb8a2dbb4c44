#include "posterior/sample/particles/recovery.h"

#include <string.h>

enum {
    STAGES_TO_CHECK = 3, /* after so many, the errors of the stages may have added up */
    CLIMBS = 3,          /* from scouts that explain the latest observation */
};

/* An observation is unexplained if its log predictive falls this far short of what the response can give. */
#define LEAST_SURPRISE 8.0

void recovery_reset(Particles *particles) {
    particles->rival.known = particles->contradicted = false;
    particles->next_conflict_check = 3;
    particles->surprise = particles->surprise_limit = 0;
}

/* NaN if bridge sampling finds none. */
static double bridged(Particles *particles, const Population *population, const Weights *weights) {
    return bridge_log_evidence(particles->tools->bridge, population, weights, &particles->history, &particles->stream) -
           particles->log_evidence;
}

/* Takes the annealed particles if they give at least this log evidence, and returns what they give. */
static double consider_annealed(Particles *particles, double whole_log_evidence, double least) {
    const Annealing *annealing = &particles->tools->annealing;
    Population *own = &particles->population;
    if (!isfinite(whole_log_evidence))
        return -INFINITY;
    double by_bridge = bridged(particles, &annealing->population, &annealing->weights);
    double log_evidence = isnan(by_bridge) ? whole_log_evidence - particles->log_evidence : by_bridge;
    if (log_evidence < least)
        return log_evidence;
    memcpy(own->latents, annealing->population.latents, own->dimension * own->count * sizeof(double));
    memcpy(own->log_posteriors, annealing->population.log_posteriors, own->count * sizeof(double));
    population_place(own);
    sample_start_afresh(&particles->sample);
    /* By Jensen's inequality one observation cannot bring more evidence than this. The rest was missed earlier. */
    find_log_densities(particles);
    double most = particles->sample.posterior.rate * mean_log_density(particles);
    distrust_if(particles, log_evidence > most + CONTRADICTION || annealing->stale > MOST_STALE);
    return log_evidence;
}

double recovery_restart(Particles *particles, double least, const double *suspect) {
    ParticleTools *tools = particles->tools;
    particles->contradicted = true;
    scouts_stand_down(&particles->scouts);
    double whole = annealing_from_afar(&tools->annealing, &particles->history, suspect, tools->mover,
                                       &particles->scouts, &particles->stream);
    return consider_annealed(particles, whole, least);
}

/* After new particles gave `afresh`, and were taken if that is at least `least`. A difference that may be chance would
 * only add noise to the log loss. */
static double reconcile(Particles *particles, double log_evidence, double afresh, double least) {
    distrust_if(particles, afresh < log_evidence - CONTRADICTION);
    return afresh >= least && fabs(afresh - log_evidence) > agreement(particles) ? afresh : log_evidence;
}

static Incumbent incumbent_of(const Particles *particles, double log_evidence) {
    return (Incumbent){&particles->population, &particles->sample.weights, &particles->history,
                       particles->log_evidence + log_evidence};
}

static void seek_rival(Particles *particles, double log_evidence, const double *suspect) {
    Incumbent incumbent = incumbent_of(particles, log_evidence);
    if (suspect)
        rival_seek(&particles->rival, suspect, &incumbent, &particles->stream);
    for (int climb = 0; climb < CLIMBS; climb++) {
        double latents[MAX_PARAMETERS];
        scouts_follower(&particles->scouts, (climb + 0.5) / CLIMBS, latents);
        rival_seek(&particles->rival, latents, &incumbent, &particles->stream);
    }
}

/* Whenever the data have doubled, and much more often while they conflict with the prior. Returns whether they do. */
static bool check_conflict(Particles *particles, double log_evidence) {
    size_t seen = particles->observations + 1;
    if (seen < particles->next_conflict_check || particles->population.dimension == 0)
        return false;
    Incumbent incumbent = incumbent_of(particles, log_evidence);
    bool conflict = rival_follow_data(&particles->rival, &incumbent, &particles->stream);
    particles->next_conflict_check = conflict ? seen + seen / 8 + 1 : 2 * seen;
    particles->contradicted |= conflict;
    return conflict;
}

static double give_rival_its_share(Particles *particles, double log_evidence) {
    ParticleTools *tools = particles->tools;
    Incumbent incumbent = incumbent_of(particles, log_evidence);
    if (!rival_matters(&particles->rival, &incumbent))
        return log_evidence;
    double whole = annealing_from_modes(&tools->annealing, incumbent.history, incumbent.particles, incumbent.weights,
                                        &particles->rival.climber.proposal, tools->mover, &particles->stream);
    double least = log_evidence - CONTRADICTION;
    return reconcile(particles, log_evidence, consider_annealed(particles, whole, least), least);
}

/* Corrects the update's evidence by bridge sampling, and returns whether the two differed by more than chance. */
static bool check_evidence(Particles *particles, Update *update) {
    double by_bridge = bridged(particles, &particles->population, &particles->sample.weights);
    bool differs = fabs(by_bridge - update->log_evidence) > agreement(particles);
    if (differs || (update->stages >= STAGES_TO_CHECK && !isnan(by_bridge)))
        update->log_evidence = by_bridge;
    return differs;
}

/* A model that allows for outliers takes one without moving, and the values that explain it may be too few for any
 * scout. This says to look for them: at the first such observation, and then ever more seldom. */
static bool is_baffled(Particles *particles, Update update) {
    const Population *population = &particles->population;
    const History *history = &particles->history;
    if (update.stages >= STAGES_TO_CHECK || population->dimension == 0)
        return false;
    double ceiling = log_density_ceiling(population, &particles->sample.weights, history->pending_x);
    if (population->likelihood->family->positive)
        ceiling -= log(history->pending_y);
    double surprise = ceiling - update.log_evidence / particles->sample.posterior.rate;
    if (surprise > LEAST_SURPRISE)
        particles->surprise += surprise;
    if (particles->surprise <= particles->surprise_limit)
        return false;
    particles->surprise_limit = 2.5 * particles->surprise;
    return true;
}

double recovery_review(Particles *particles, Update update) {
    double rate = particles->sample.posterior.rate;
    Incumbent incumbent = incumbent_of(particles, update.log_evidence);
    bool rival_gained = rival_observe(&particles->rival, rate, &incumbent, &particles->stream);
    bool alarm = scouts_observe(&particles->scouts, incumbent.history, rate, update.log_evidence, incumbent.particles,
                                incumbent.weights);
    const double *suspect = alarm ? particles->scouts.suspect : NULL;
    alarm |= is_baffled(particles, update);

    if (update.restarted) {
        scouts_stand_down(&particles->scouts);
    } else if (alarm || update.found_more || update.stages >= STAGES_TO_CHECK) {
        update.restarted = check_evidence(particles, &update) || alarm;
        if (update.restarted) {
            double least = update.log_evidence - agreement(particles);
            update.log_evidence =
                reconcile(particles, update.log_evidence, recovery_restart(particles, least, suspect), least);
        }
    }
    if (update.restarted)
        seek_rival(particles, update.log_evidence, suspect);
    if (check_conflict(particles, update.log_evidence) || update.restarted || rival_gained)
        return give_rival_its_share(particles, update.log_evidence);
    return update.log_evidence;
}
