#include "posterior/sample/particles/particles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "posterior/sample/particles/annealing.h"
#include "posterior/sample/particles/bridge.h"
#include "posterior/sample/particles/latent.h"
#include "posterior/sample/particles/tails.h"
#include "posterior/sample/particles/tempering.h"
#include "posterior/sample/workspace.h"

/* If two estimates of the log evidence are this far apart, one of the two samples has missed most of the posterior. */
#define CONTRADICTION 1.5
/* Moves that leave more than this share of the copies unrenewed have failed. */
#define MOST_STALE 0.5

enum {
    STAGES_TO_CHECK = 3,    /* after so many, the errors of the stages may have added up */
    STAGES_TO_RESTART = 10, /* the posterior is being dragged away, by about an SD a stage */
    MOST_STAGES = 5000,
};

/* What the posteriors at all rates have in common. */
typedef struct {
    MultivariateT wide;
    Mover *mover;
    Bridge *bridge;
    Annealing annealing;
    TailSampler *tail_sampler;
} ParticleTools;

typedef struct {
    WeightedSample sample;
    Population population; /* its log posteriors lack what the weights have gained since they were equal */
    History history;
    Scouts scouts;
    Stream stream, tail_stream;
    size_t observations;
    double log_evidence; /* of those */
    ParticleTools *tools;
    double *site_scratch;
    size_t site_capacity;
} Particles;

static void particles_free(Posterior *posterior) {
    Particles *particles = (Particles *)posterior;
    history_free(&particles->history);
    free(particles->site_scratch);
    sample_free(posterior);
}

static void reset(Posterior *posterior, StreamKey key) {
    Particles *particles = (Particles *)posterior;
    Population *population = &particles->population;
    stream_open(&particles->stream, key, "particles", posterior->model->name);
    stream_open(&particles->tail_stream, key, "tails", posterior->model->name);
    history_clear(&particles->history);
    for (size_t p = 0; p < population->dimension; p++)
        latent_draw(&posterior->model->process->parameters[p].prior, &particles->stream, population->count,
                    population->latents + p * population->count);
    population_evaluate(population, &particles->history);
    sample_start_afresh(&particles->sample);
    scouts_reset(&particles->scouts, &particles->tools->wide, &particles->stream);
    particles->observations = 0;
    particles->log_evidence = 0;
    posterior->unreliable = false;
}

/* Two estimates of the log evidence that are this close may differ by chance. */
static double agreement(const Particles *particles) {
    return 0.3 * sqrt(fmax(4000 / (double)particles->population.count, 1));
}

static void distrust_if(Particles *particles, bool sign) {
    particles->sample.posterior.unreliable |= sign;
}

/* Of the latest observation, into the workspace's densities. */
static Range find_log_densities(Particles *particles) {
    WeightedSample *sample = &particles->sample;
    return likelihood_log_densities(&sample->work->likelihood, sample->positions, weights_everything(&sample->weights),
                                    particles->history.pending_x, particles->history.pending_y,
                                    sample->work->densities);
}

static double mean_log_density(const Particles *particles) {
    return weights_mean_log(&particles->sample.weights, particles->sample.work->densities, false);
}

/* Returns a rough estimate of the log evidence so far, which is seldom much too high. */
static double renew(Particles *particles) {
    Population *population = &particles->population;
    const Weights *weights = &particles->sample.weights;
    scouts_recruit(&particles->scouts, population, &particles->stream);
    weights->kernels->add(population->count, population->log_posteriors, weights->logs, population->log_posteriors);
    Stationary stationary = {.history = &particles->history, .power = 1};
    Renewal renewal = population_renew(population, weights, stationary, particles->tools->mover, &particles->stream);
    distrust_if(particles, renewal.stale > MOST_STALE);
    sample_start_afresh(&particles->sample);
    return renewal.log_evidence;
}

/* The latest observation's part of the evidence that bridge sampling finds; NaN if it finds none. */
static double bridged(Particles *particles, const Population *population, const Weights *weights) {
    return bridge_log_evidence(particles->tools->bridge, population, weights, &particles->history, &particles->stream) -
           particles->log_evidence;
}

/* Makes new particles from the whole history, and takes them if they give the latest observation at least this log
 * evidence. Returns what they give it. */
static double restart(Particles *particles, double least, const double *suspect) {
    ParticleTools *tools = particles->tools;
    Population *own = &particles->population, *fresh = &tools->annealing.population;
    scouts_stand_down(&particles->scouts);
    double by_stages = annealing_run(&tools->annealing, &particles->history, suspect, tools->mover, &particles->scouts,
                                     &particles->stream) -
                       particles->log_evidence;
    if (!isfinite(by_stages))
        return -INFINITY;
    double by_bridge = bridged(particles, fresh, &tools->annealing.weights);
    double log_evidence = isnan(by_bridge) ? by_stages : by_bridge;
    if (log_evidence < least)
        return log_evidence;
    memcpy(own->latents, fresh->latents, own->dimension * own->count * sizeof(double));
    memcpy(own->log_posteriors, fresh->log_posteriors, own->count * sizeof(double));
    population_place(own);
    sample_start_afresh(&particles->sample);
    /* By Jensen's inequality one observation cannot bring more evidence than this. The rest was missed earlier. */
    find_log_densities(particles);
    double most = particles->sample.posterior.rate * mean_log_density(particles);
    distrust_if(particles, log_evidence > most + CONTRADICTION || tools->annealing.stale > MOST_STALE);
    return log_evidence;
}

/* How an observation was brought in. */
typedef struct {
    double log_evidence;
    int stages;
    bool found_more; /* the moves met more evidence than the stages account for */
    bool restarted;
} Update;

static void settle(Particles *particles) {
    const Posterior *posterior = &particles->sample.posterior;
    history_settle(&particles->history, posterior->setup->candidates.dimension, posterior->rate);
}

/* Brings in the rest of the observation by a restart, unless that finds less evidence than is known to be there. */
static bool finish_by_restart(Particles *particles, double least, Update *update) {
    double weight_so_far = particles->history.pending_weight;
    particles->history.pending_weight = particles->sample.posterior.rate;
    double log_evidence = restart(particles, least, NULL);
    particles->history.pending_weight = weight_so_far;
    if (!isfinite(log_evidence) || log_evidence < least)
        return false;
    settle(particles);
    update->log_evidence = log_evidence;
    update->restarted = true;
    return true;
}

/* Brings in the pending observation, whose log densities are at hand. */
static Update temper(Particles *particles, Range range, double log_before) {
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

/* Looks for signs that the particles have missed something, and if so compares them with new ones. Returns the
 * observation's log evidence. */
static double review(Particles *particles, Update update) {
    const Weights *weights = &particles->sample.weights;
    double log_evidence = update.log_evidence, chance = agreement(particles);
    bool alarm = scouts_observe(&particles->scouts, &particles->history, particles->sample.posterior.rate, log_evidence,
                                &particles->population, weights);
    if (update.restarted)
        scouts_stand_down(&particles->scouts);
    if (update.restarted || !(alarm || update.found_more || update.stages >= STAGES_TO_CHECK))
        return log_evidence;

    double by_bridge = bridged(particles, &particles->population, weights);
    bool differs = fabs(by_bridge - log_evidence) > chance;
    if (differs || (update.stages >= STAGES_TO_CHECK && !isnan(by_bridge)))
        log_evidence = by_bridge;
    if (!alarm && !differs)
        return log_evidence;

    double afresh = restart(particles, log_evidence - chance, alarm ? particles->scouts.suspect : NULL);
    distrust_if(particles, afresh < log_evidence - CONTRADICTION);
    return afresh > log_evidence + chance ? afresh : log_evidence;
}

static TailSource tail_source(const Particles *particles) {
    TailSource source = {&particles->population, &particles->sample.weights, &particles->history,
                         particles->log_evidence, particles->tail_stream};
    stream_seek(&source.stream, particles->observations);
    return source;
}

static Assessment observe(Posterior *posterior, Site site, double y) {
    Particles *particles = (Particles *)posterior;
    WeightedSample *sample = &particles->sample;
    particles->history.pending_x = site.x;
    particles->history.pending_y = y;
    Range range = find_log_densities(particles);
    if (failed(posterior->setup->failure))
        return (Assessment){NAN, NAN, NAN};
    double log_before = sample->weights.log_total;
    Assessment assessment = sample_assess(sample, sample->work->densities, range);
    /* Below rate 1 the stages stop short of the whole likelihood, so they cannot mend the predictive. */
    if (posterior->rate != 1 && sample->weights.effective < ENOUGH_SUPPORT && particles->population.dimension > 0) {
        /* Any finite gains at a power of 0 bring back the weights that were kept. */
        weights_try(&sample->weights, particles->population.latents, 0, 0);
        TailSource source = tail_source(particles);
        tail_sampler_begin(particles->tools->tail_sampler, &source);
        assessment.log_predictive =
            tail_sampler_log_predictive(particles->tools->tail_sampler, site.x, y, assessment.log_predictive);
    }
    Update update = temper(particles, range, log_before);
    assessment.log_evidence = isfinite(update.log_evidence) ? review(particles, update) : update.log_evidence;
    /* At rate 1 they are the same number, and the stages estimate it better than one reweighting does. */
    if (posterior->rate == 1)
        assessment.log_predictive = assessment.log_evidence;
    particles->log_evidence += assessment.log_evidence;
    particles->observations++;
    return assessment;
}

static void mend_tails(Posterior *posterior, double log_share, const double *whole, double *own) {
    Particles *particles = (Particles *)posterior;
    const TestSet *test_set = particles->sample.test_set;
    if (particles->population.dimension == 0 || failed(posterior->setup->failure))
        return;
    particles->site_scratch =
        reserve(particles->site_scratch, &particles->site_capacity, test_set->sites.count, sizeof(double));
    TailSource source = tail_source(particles);
    tails_mend(particles->tools->tail_sampler, &source, test_set, log_share, whole, own, particles->site_scratch);
}

/* A member's tails wait until all members have spoken, since another may explain what this one cannot. */
static void log_predictive(Posterior *posterior, double *out) {
    sample_test_set_log_predictive(posterior, out);
    if (posterior->model == posterior->setup->condition->model)
        mend_tails(posterior, 0, out, out);
}

static const BeliefMethods belief_methods = {SAMPLE_BELIEF_METHODS, .free = particles_free, .reset = reset,
                                             .observe = observe};
static const InformationMethods information_methods = {SAMPLE_INFORMATION_METHODS};
static const ScoringMethods scoring_methods = {SAMPLE_SCORING_METHODS, .log_predictive = log_predictive,
                                               .mend_tails = mend_tails};

static ParticleTools *tools_new(Likelihood *likelihood, size_t count, Arena *arena) {
    ParticleTools *tools = ARENA_NEW(arena, ParticleTools, 1);
    *tools = (ParticleTools){.wide = wide_distribution(likelihood, arena),
                             .mover = mover_new(likelihood, count, arena),
                             .bridge = bridge_new(likelihood, count, arena),
                             .annealing = annealing_make(likelihood, count, arena),
                             .tail_sampler = tail_sampler_new(likelihood, count, arena)};
    return tools;
}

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
    particles->population = population_make(likelihood, count, &sample->arena);
    particles->scouts.population = population_make(likelihood, SCOUTS, &sample->arena);
    sample->positions = &particles->population.positions;
    sample->latents = particles->population.latents;
    particles->tools = sibling ? ((Particles *)sibling)->tools : tools_new(likelihood, count, &sample->work->arena);
    return &sample->posterior;
}

/* A population for each rate and one for annealing, which also has weights; and some scratch in each of the tools. */
double particles_bytes(const Workload *load, const Process *process) {
    double count = (double)load->condition->particles, weights = 3, scratch = 5.5;
    double population = positions_bytes(process) + sizeof(double) * (process->parameter_count + 1.0);
    return sample_bytes(load, process, count) +
           count * ((load->rates + 1) * population + sizeof(double) * (weights + scratch));
}
