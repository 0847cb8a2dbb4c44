/* Three kinds of Metropolis-Hastings proposal.
 * - An independence proposal is a fresh draw from a distribution fitted to the particles. Where it is
 *   accepted often, one or two sweeps renew nearly all of them.
 * - A differential-evolution proposal (ter Braak, 2006) adds a multiple of the difference between two other particles,
 *   which follows curved ridges and fits itself to narrow modes.
 * - A jump (Pompe, Holmes and Latuszynski, 2020) is an independence proposal from the known modes, which gives each its
 *   right share of the particles, even if it had none. */
#include "posterior/sample/particles/moves.h"

#include <math.h>
#include <string.h>

#include "posterior/sample/particles/ordering.h"

/* Sweeps go on until about this share of the resampled copies is left unrenewed. */
#define STALE_SHARE 0.1
/* More will do on the way to the posterior, where further stages follow. */
#define STALE_SHARE_ON_THE_WAY 0.3

/* A sweep takes the particles in batches, which stay in the cache while every past input is evaluated. */
enum { BATCH = 2 * BLOCK, NOISE_VECTORS = 64 };
enum { MOST_JUMP_SWEEPS = 4, STATES_PER_CHAIN = 3, SWEEPS_BETWEEN_STATES = 2 };

typedef enum { INDEPENDENCE, DIFFERENTIAL_EVOLUTION } ProposalKind;

struct Mover {
    const Kernels *kernels;
    TMixture fitted, normal;
    const TMixture *independent; /* the one in use */
    Population proposals;
    double *thresholds; /* a proposal is accepted if it gains more than this in log density */
    double *noise;      /* draws from `fitted`, for random walks */
    uint32_t *ancestors;
    uint16_t *places;
    double *gathered;
};

Mover *mover_new(Likelihood *likelihood, size_t count, Arena *arena) {
    const Kernels *kernels = likelihood->setup->kernels;
    size_t dimension = (size_t)likelihood->process->parameter_count;
    Mover *mover = ARENA_NEW(arena, Mover, 1);
    *mover = (Mover){.kernels = kernels,
                     .fitted = t_mixture_make(likelihood, 1, arena),
                     .normal = {.count = 1, .parts = {multivariate_t_make(kernels, dimension, NORMAL_DF, arena)}},
                     .proposals = population_make(likelihood, smaller(count, BATCH), arena),
                     .thresholds = ARENA_NEW(arena, double, BATCH),
                     .noise = ARENA_NEW(arena, double, dimension *NOISE_VECTORS),
                     .ancestors = ARENA_NEW(arena, uint32_t, count),
                     .places = ARENA_NEW(arena, uint16_t, count),
                     .gathered = ARENA_NEW(arena, double, count)};
    return mover;
}

const TMixture *mover_fit(const Mover *mover) {
    return &mover->fitted;
}

/* The latents of each parameter, and after them the log posteriors. */
static double *column_of(const Population *population, size_t column) {
    return column < population->dimension ? population->latents + column * population->count
                                          : population->log_posteriors;
}

static void take_ancestors(Population *population, Mover *mover) {
    size_t count = population->count;
    for (size_t column = 0; column <= population->dimension; column++) {
        double *values = column_of(population, column);
        for (size_t i = 0; i < count; i++)
            mover->gathered[i] = values[mover->ancestors[i]];
        memcpy(values, mover->gathered, count * sizeof *values);
    }
}

static void propose_independently(const Population *population, size_t first, Mover *mover, Stream *stream) {
    size_t count = mover->proposals.count;
    double log_densities[BATCH];
    t_mixture_draw(mover->independent, stream, INDEPENDENT, count, mover->proposals.latents, log_densities);
    mover->kernels->accumulate(count, log_densities, 1, mover->thresholds);
    t_mixture_log_densities(mover->independent, count, population->latents + first, population->count, log_densities);
    mover->kernels->accumulate(count, log_densities, -1, mover->thresholds);
}

static size_t pick(uint32_t word, size_t count) {
    return (size_t)((uint64_t)word * count >> 32);
}

static void propose_by_differences(const Population *population, size_t first, Mover *mover, Stream *stream) {
    size_t count = mover->proposals.count;
    double best = 2.38 / sqrt(2.0 * (double)population->dimension);
    /* The last kind is a plain random walk, which works even when all particles are copies of one. */
    const double lengths[8] = {1, best, best, best / 2, best / 2, best / 5, best / 20, 0};
    const double jitters[8] = {1.5, 1, 0.5, 0.2, 0.05, 1e-2, 1e-3, 1e-4};
    uint32_t words[2 * BATCH];
    stream_fill(stream, 2 * count, words);
    multivariate_t_draw(&mover->fitted.parts[0], stream, INDEPENDENT, NOISE_VECTORS, mover->noise, NOISE_VECTORS, NULL);
    for (size_t p = 0; p < population->dimension; p++) {
        const double *latents = column_of(population, p), *noise = mover->noise + p * NOISE_VECTORS;
        double *proposals = column_of(&mover->proposals, p), centre = mover->fitted.parts[0].means[p];
        for (size_t i = 0; i < count; i++) {
            uint32_t to = words[2 * i], from = words[2 * i + 1];
            double length = lengths[to % 8], jitter = length == 0 ? best * jitters[from % 8] : 1e-6;
            double difference = latents[pick(to, population->count)] - latents[pick(from, population->count)];
            proposals[i] = latents[first + i] + length * difference + jitter * (noise[i % NOISE_VECTORS] - centre);
        }
    }
}

static void allow_for_start(const Population *population, size_t first, Stationary stationary, Mover *mover) {
    size_t count = mover->proposals.count;
    double log_densities[BATCH];
    t_mixture_log_densities(stationary.start, count, mover->proposals.latents, count, log_densities);
    mover->kernels->accumulate(count, log_densities, stationary.power - 1, mover->thresholds);
    t_mixture_log_densities(stationary.start, count, population->latents + first, population->count, log_densities);
    mover->kernels->accumulate(count, log_densities, 1 - stationary.power, mover->thresholds);
}

/* Returns how many. */
static size_t accept(Population *population, size_t first, double power, const Mover *mover) {
    const Population *proposals = &mover->proposals;
    const Kernels *kernels = mover->kernels;
    size_t count = proposals->count, accepted = 0;
    double margins[BATCH];
    kernels->subtract(count, proposals->log_posteriors, population->log_posteriors + first, margins);
    kernels->scale_shift(count, margins, power, 0, margins);
    kernels->subtract(count, margins, mover->thresholds, margins);
    for (size_t column = 0; column <= population->dimension; column++)
        accepted =
            kernels->replace_where(count, margins, column_of(proposals, column), column_of(population, column) + first);
    return accepted;
}

/* Returns the share accepted. */
static double sweep(Population *population, ProposalKind kind, Stationary stationary, Mover *mover, Stream *stream) {
    size_t accepted = 0;
    uint32_t words[BATCH];
    for (size_t first = 0; first < population->count; first += BATCH) {
        size_t count = smaller(BATCH, population->count - first);
        population_resize(&mover->proposals, count);
        stream_fill(stream, count, words);
        mover->kernels->random.log_uniforms(count, words, mover->thresholds);
        if (kind == INDEPENDENCE)
            propose_independently(population, first, mover, stream);
        else
            propose_by_differences(population, first, mover, stream);
        if (stationary.start)
            allow_for_start(population, first, stationary, mover);
        population_evaluate(&mover->proposals, stationary.history);
        accepted += accept(population, first, stationary.power, mover);
    }
    return (double)accepted / (double)population->count;
}

/* An accepted independence proposal renews a particle, and a difference only a part of one. Each sweep takes the kind
 * that did more last time, but now and then the other, since a particle may be stuck where the t is thin. */
static double move(Population *population, double stale, Stationary stationary, Mover *mover, Stream *stream) {
    double partial = 1 / (double)larger(2, population->dimension);
    double worth[] = {[INDEPENDENCE] = 1, [DIFFERENTIAL_EVOLUTION] = partial};
    double gains[] = {[INDEPENDENCE] = 1, [DIFFERENTIAL_EVOLUTION] = 0.3 * partial};
    double enough = stationary.start ? STALE_SHARE_ON_THE_WAY : STALE_SHARE;
    for (size_t turn = 1; stale > enough && turn <= 30 + 5 * population->dimension; turn++) {
        bool independence_leads = gains[INDEPENDENCE] >= gains[DIFFERENTIAL_EVOLUTION];
        bool independent = independence_leads ? turn % 3 != 0 : turn % 6 == 0;
        ProposalKind kind = independent ? INDEPENDENCE : DIFFERENTIAL_EVOLUTION;
        gains[kind] = worth[kind] * sweep(population, kind, stationary, mover, stream);
        stale *= 1 - gains[kind];
        mover->independent = &mover->fitted;
    }
    return stale;
}

/* A mode of 1% holds only dozens of particles, give or take chance. So the chains jump on, and the particles become a
 * systematic sample of their states, in an order that keeps each mode's together (Gerber and Chopin, 2015). */
static void stratify(Population *population, Stationary stationary, Mover *mover, Stream *stream) {
    size_t count = population->count, total = STATES_PER_CHAIN * count;
    Arena arena = {0};
    Population states = {.count = total,
                         .dimension = population->dimension,
                         .latents = ARENA_NEW(&arena, double, total * population->dimension),
                         .log_posteriors = ARENA_NEW(&arena, double, total)};
    mover->independent = stationary.modes;
    for (size_t start = 0; start < total; start += count) {
        for (int turn = 0; start > 0 && turn < SWEEPS_BETWEEN_STATES; turn++)
            sweep(population, INDEPENDENCE, stationary, mover, stream);
        for (size_t column = 0; column <= population->dimension; column++)
            memcpy(column_of(&states, column) + start, column_of(population, column), count * sizeof(double));
    }
    uint32_t *order = ARENA_NEW(&arena, uint32_t, total);
    population_order(&states, &mover->fitted.parts[0], ARENA_NEW(&arena, uint16_t, total), order);
    size_t first = (size_t)(stream_uniform(stream) * STATES_PER_CHAIN);
    for (size_t i = 0; i < count; i++)
        population_copy_item(population, i, &states, order[first + STATES_PER_CHAIN * i]);
    arena_free(&arena);
}

double resample_move(Population *population, Weights *weights, Stationary stationary, Mover *mover, Stream *stream) {
    t_mixture_fit(&mover->fitted, population, weights);
    weights_resample(weights, stream_uniform(stream), population->count, mover->ancestors);
    take_ancestors(population, mover);
    weights_make_equal(weights);
    double stale = 1;
    if (stationary.modes) {
        mover->independent = stationary.modes;
        for (int turn = 0; turn < MOST_JUMP_SWEEPS && stale > STALE_SHARE; turn++)
            stale *= 1 - sweep(population, INDEPENDENCE, stationary, mover, stream);
        t_mixture_fit(&mover->fitted, population, weights);
    }
    /* Most posteriors are so nearly normal that one sweep from a normal renews them. The t, which needs two, then takes
     * over if need be. */
    multivariate_t_copy(&mover->normal.parts[0], &mover->fitted.parts[0], 1 / SCALE_SHARE);
    mover->independent = stationary.try_normal ? &mover->normal : &mover->fitted;
    stale = move(population, stale, stationary, mover, stream);
    if (stationary.modes) {
        stratify(population, stationary, mover, stream);
    } else if (population->likelihood->family->log_odds) {
        population_order(population, &mover->fitted.parts[0], mover->places, mover->ancestors);
        take_ancestors(population, mover);
    }
    population_place(population);
    return stale;
}
