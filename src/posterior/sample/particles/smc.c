#include "posterior/sample/particles/smc.h"

#include <math.h>

#include "posterior/sample/affine.h"
#include "posterior/sample/particles/bridge.h"
#include "posterior/sample/particles/latent.h"
#include "posterior/sample/particles/lattice.h"
#include "posterior/sample/particles/moves.h"
#include "posterior/sample/particles/tempering.h"

enum {
    MANY_STAGES = 3,        /* an observation that takes so many has changed the posterior's shape, and errors add up */
    STAGES_TO_RESTART = 10, /* it is dragging the posterior away, by about an SD a stage */
    MOST_STAGES = 1000,     /* of a restart */
    MOST_RENEWALS = 3,      /* after one observation is in */
};

/* The signs of an unreliable posterior: moves that leave this share of the copies unrenewed, a log evidence this far
 * outside its bounds, and one so low that rounding blurs a log density by more than half a nat. */
#define MOST_STALE 0.5
#define MOST_EXCESS 1.5
#define LEAST_LOG_EVIDENCE (-4e15)

struct SmcTools {
    MultivariateT wide;
    TMixture fitted;    /* its first part is fitted to the particles */
    TMixture for_draws; /* its first part is like the prior, and covers the low ground between modes */
    Mover *mover;
    ModeFinder *finder; /* NULL if the posterior can have only one mode */
    Bridge *bridge;
    Lattice *lattice; /* NULL unless the particles stand in for a grid */
};

/* Whatever the data: there are no parameters, or the posterior is normal. */
static bool has_one_mode(const Process *process) {
    for (int p = 0; p < process->parameter_count; p++)
        if (process->parameters[p].prior.kind != DISTRIBUTION_NORMAL)
            return false;
    return process->parameter_count == 0 || process_is_affine(process);
}

SmcTools *smc_tools_new(Likelihood *likelihood, size_t count, Arena *arena) {
    SmcTools *tools = ARENA_NEW(arena, SmcTools, 1);
    *tools = (SmcTools){.wide = prior_like(likelihood, CAUCHY_DF, arena),
                        .fitted = t_mixture_make(likelihood, MOST_PARTS, arena),
                        .for_draws = t_mixture_make(likelihood, MOST_PARTS, arena),
                        .mover = mover_new(likelihood, count, arena),
                        .finder = has_one_mode(likelihood->process) ? NULL : mode_finder_new(likelihood, arena),
                        .bridge = bridge_new(likelihood, count, arena)};
    tools->for_draws.parts[0] = prior_like(likelihood, NORMAL_DF, arena);
    if (likelihood->setup->condition->quasi_random)
        tools->lattice = lattice_new(likelihood, count, arena);
    return tools;
}

/* For equally weighted particles whose latents have just been changed. No log weight is above 0. */
static void start_with_weights(Smc *smc, const double *logs) {
    Population *population = &smc->population;
    for (size_t i = 0; i < population->count; i++)
        population->log_posteriors[i] -= isfinite(logs[i]) ? logs[i] : 0;
    population_place(population);
    sample_start_afresh(&smc->sample);
    weights_try(&smc->sample.weights, logs, 0, 1);
    sample_keep(&smc->sample, 0, log((double)population->count));
}

/* For equally weighted particles. */
static void try_lattice_points(Smc *smc) {
    if (!smc->tools->lattice || smc->modes.count > 0)
        return;
    double *logs = smc->sample.work->densities;
    double log_evidence =
        lattice_replace(smc->tools->lattice, &smc->population, &smc->sample.weights, &smc->history, logs);
    if (isnan(log_evidence))
        return;
    start_with_weights(smc, logs);
    smc->log_evidence = smc->history.settled > 0 ? log_evidence : 0;
}

void smc_reset(Smc *smc, StreamKey key) {
    Posterior *posterior = &smc->sample.posterior;
    Population *population = &smc->population;
    /* A grid gives every experiment the same answer to the same data, and so must what stands in for one. */
    stream_open(&smc->stream, smc->tools->lattice ? (StreamKey){0} : key, "particles", posterior->model->name);
    history_clear(&smc->history);
    for (size_t p = 0; p < population->dimension; p++)
        latent_draw(&posterior->model->process->parameters[p].prior, &smc->stream, population->count,
                    population->latents + p * population->count);
    population_evaluate(population, &smc->history);
    sample_start_afresh(&smc->sample);
    modes_clear(&smc->modes);
    smc->log_evidence = 0;
    posterior->unreliable = false;
    try_lattice_points(smc);
}

Range smc_propose(Smc *smc, const double *x, double y) {
    WeightedSample *sample = &smc->sample;
    smc->history.pending_x = x;
    smc->history.pending_y = y;
    return likelihood_log_densities(&sample->work->likelihood, sample->positions, weights_everything(&sample->weights),
                                    x, y, sample->work->densities);
}

static Range propose_again(Smc *smc) {
    return smc_propose(smc, smc->history.pending_x, smc->history.pending_y);
}

static void distrust_if(Smc *smc, bool sign) {
    smc->sample.posterior.unreliable |= sign;
}

/* Resamples and moves the particles under the posterior of the history as it stands. */
static void rejuvenate(Smc *smc, const TMixture *modes, bool try_normal) {
    Population *population = &smc->population;
    Weights *weights = &smc->sample.weights;
    weights->kernels->add(population->count, population->log_posteriors, weights->logs, population->log_posteriors);
    Stationary stationary = {.history = &smc->history, .power = 1, .modes = modes, .try_normal = try_normal};
    distrust_if(smc, resample_move(population, weights, stationary, smc->tools->mover, &smc->stream) > MOST_STALE);
    sample_start_afresh(&smc->sample);
}

/* New particles, and their log evidence, from all the data at once. They start half from the widened prior and half
 * from the old particles' fit, and prior and likelihood are tempered in together. Each stage is then a flattened copy
 * of the posterior, so that one which lies a million SDs away takes few stages. */
static void restart(Smc *smc) {
    Population *population = &smc->population;
    Weights *weights = &smc->sample.weights;
    size_t count = population->count;
    double *gains = smc->sample.work->densities;
    weights_make_equal(weights);
    t_mixture_fit(&smc->tools->fitted, population, weights);
    TMixture start = {2, {smc->tools->fitted.parts[0], smc->tools->wide}, {0.5, 0.5}};
    t_mixture_draw(&start, &smc->stream, QUASI_RANDOM, count, population->latents, gains);
    population_evaluate(population, &smc->history);
    Stationary stationary = {.history = &smc->history, .start = &start};
    smc->log_evidence = 0;
    smc->modes.searched_at = 0;
    for (int stage = 1; stationary.start; stage++) {
        t_mixture_log_densities(&start, count, population->latents, count, gains);
        weights->kernels->subtract(count, population->log_posteriors, gains, gains);
        double remaining = 1 - stationary.power;
        double power = tempering_next_power(weights, gains, weights->kernels->range(count, gains), remaining);
        smc->log_evidence += stage < MOST_STAGES ? weights->log_total - log((double)count) : -INFINITY;
        if (!isfinite(smc->log_evidence))
            return;
        stationary.power += power;
        if (power == remaining)
            stationary = (Stationary){.history = &smc->history, .power = 1};
        double stale = resample_move(population, weights, stationary, smc->tools->mover, &smc->stream);
        distrust_if(smc, !stationary.start && stale > MOST_STALE);
    }
    sample_start_afresh(&smc->sample);
}

/* Resamples and moves the particles, and returns a fresh estimate of the log evidence. If there are several modes,
 * jumps give each its share of the particles. Draws at every mode then join them, with small weights where the mode is
 * small, so that one which is far behind is there to catch up when the data turn. */
static BridgeEstimate renew(Smc *smc, bool try_normal) {
    SmcTools *tools = smc->tools;
    WeightedSample *sample = &smc->sample;
    if (smc->modes.count == 0) {
        rejuvenate(smc, NULL, try_normal);
        return bridge_estimate(tools->bridge, mover_fit(tools->mover), &smc->population, &smc->history, &smc->stream);
    }
    t_mixture_fit(&tools->fitted, &smc->population, &sample->weights);
    modes_mix_for_jumps(&smc->modes, &tools->fitted);
    rejuvenate(smc, &tools->fitted, false);
    modes_mix_for_draws(&smc->modes, &tools->for_draws);
    double *logs = sample->work->densities;
    BridgeEstimate estimate =
        bridge_pool(tools->bridge, &tools->for_draws, &smc->population, &smc->history, &smc->stream, logs);
    start_with_weights(smc, logs);
    return estimate;
}

/* A fresh estimate of the evidence that differs by more than chance shows that the particles had missed some mass. It
 * replaces the running one, and they are renewed again. Returns whether that happened. */
static bool renew_until_consistent(Smc *smc, bool try_normal) {
    for (int turn = 0; turn < MOST_RENEWALS; turn++) {
        BridgeEstimate afresh = renew(smc, try_normal && turn == 0);
        if (!(fabs(afresh.log_evidence - smc->log_evidence) > 3 * afresh.error))
            return turn > 0;
        smc->log_evidence = afresh.log_evidence;
    }
    return true;
}

/* Searches for modes if that is due, and renews the particles if they are worn or there are modes to draw at. Returns
 * whether the evidence was revised. */
static bool search_and_renew(Smc *smc, bool worn, bool try_normal) {
    Modes *modes = &smc->modes;
    if (smc->tools->finder && (modes_search_is_due(modes, &smc->history) || (worn && modes->count > 0))) {
        modes_search(modes, smc->tools->finder, &smc->population, &smc->sample.weights, &smc->history, &smc->stream);
        worn |= modes->count > 0;
    }
    return worn && renew_until_consistent(smc, try_normal);
}

/* Weights the particles by the pending observation, in as many stages as it needs, and adds to the log evidence.
 * Returns the number of stages, or STAGES_TO_RESTART if it gave up. */
static int temper(Smc *smc, Range range, bool *revised) {
    WeightedSample *sample = &smc->sample;
    double remaining = sample->posterior.rate;
    for (int stage = 1; stage < STAGES_TO_RESTART && !failed(sample->posterior.setup->failure); stage++) {
        double log_before = sample->weights.log_total;
        double power = tempering_next_power(&sample->weights, sample->work->densities, range, remaining);
        if (isinf(sample->weights.log_total))
            break;
        smc->log_evidence += sample->weights.log_total - log_before;
        sample_keep(sample, power * range.greatest, log_before);
        modes_reweight(&smc->modes, smc->history.pending_x, smc->history.pending_y, power);
        smc->history.pending_weight += power;
        remaining -= power;
        if (remaining <= 0)
            return stage;
        *revised |= search_and_renew(smc, true, false);
        range = propose_again(smc);
    }
    return STAGES_TO_RESTART;
}

static double mean_log_likelihood(const Smc *smc, Range range) {
    const WeightedSample *sample = &smc->sample;
    return sample->posterior.rate * weights_mean_log(&sample->weights, sample->work->densities, isfinite(range.least));
}

double smc_update(Smc *smc, Range range) {
    const Posterior *posterior = &smc->sample.posterior;
    const Weights *weights = &smc->sample.weights;
    double before = smc->log_evidence, least = mean_log_likelihood(smc, range);

    bool revised = false;
    int stages = temper(smc, range, &revised);
    if (failed(posterior->setup->failure))
        return NAN;
    history_settle(&smc->history, posterior->setup->candidates.dimension, posterior->rate);
    if (stages == STAGES_TO_RESTART) {
        restart(smc);
        revised = true;
    }
    if (!isfinite(smc->log_evidence))
        return -INFINITY;

    /* A second stage has resampled away any lattice points. */
    bool worn = weights->effective < RESAMPLING_THRESHOLD * (double)weights->count ||
                stages >= (smc->tools->lattice ? 2 : MANY_STAGES);
    revised |= search_and_renew(smc, worn, stages == 1);
    if (worn)
        try_lattice_points(smc);

    /* By Jensen's inequality an observation's log evidence lies between its mean log likelihoods before and after. If
     * it is below, a mode has been lost; if it is above, one had been missing. */
    double gain = smc->log_evidence - before;
    if (revised)
        distrust_if(smc,
                    gain < least - MOST_EXCESS || gain > mean_log_likelihood(smc, propose_again(smc)) + MOST_EXCESS);
    distrust_if(smc, smc->log_evidence < LEAST_LOG_EVIDENCE);
    return gain;
}
