/* Two kinds of move. A leap proposes a fresh draw from the Gaussian fitted to the particles: where it is accepted
 * often, one or two sweeps renew nearly all of them. A stride adds a multiple of the difference between two other
 * particles, which follows curved ridges, fits itself to narrow modes and, at full length, crosses from one mode to
 * another. */
#include "posterior/sample/particles/moves.h"

#include <math.h>
#include <string.h>

#include "posterior/sample/particles/latent.h"
#include "study/drawn.h"

/* Sweeps go on until about this share of the resampled copies is left unrenewed. */
#define STALE_SHARE 0.1

struct Mover {
    Likelihood *likelihood;
    const Kernels *kernels;
    size_t count, dimension;
    double *means, *root; /* the fitted Gaussian; root is its lower Cholesky factor, by rows */
    double *normals, *offers;
    Positions offered;
    double *offered_targets, *thresholds, *scratch;
    uint32_t *words;
};

static size_t normal_count(const Mover *mover) {
    return (mover->count * mover->dimension + 15) / 16 * 16;
}

Mover *mover_new(Likelihood *likelihood, size_t count, Arena *arena) {
    size_t dimension = (size_t)likelihood->process->parameter_count;
    Mover *mover = ARENA_NEW(arena, Mover, 1);
    *mover = (Mover){.likelihood = likelihood,
                     .kernels = likelihood->setup->kernels,
                     .count = count,
                     .dimension = dimension,
                     .means = ARENA_NEW(arena, double, dimension),
                     .root = ARENA_NEW(arena, double, dimension *dimension),
                     .offers = ARENA_NEW(arena, double, dimension *count),
                     .offered = positions_make(likelihood, count, arena),
                     .offered_targets = ARENA_NEW(arena, double, count),
                     .thresholds = ARENA_NEW(arena, double, count),
                     .scratch = ARENA_NEW(arena, double, count)};
    mover->normals = ARENA_NEW(arena, double, normal_count(mover));
    mover->words = ARENA_NEW(arena, uint32_t, larger(normal_count(mover), 2 * count));
    return mover;
}

static void place(const Mover *mover, const double *latents, Positions *positions) {
    const Parameter *parameters = mover->likelihood->process->parameters;
    for (size_t p = 0, count = mover->count; p < mover->dimension; p++)
        latent_to_values(&parameters[p].prior, mover->kernels, count,
                         latents + (size_t)parameter_axis(mover->likelihood->process, (int)p) * count,
                         positions->values + p * count);
    positions_changed(positions, mover->likelihood);
}

static void find_log_priors(const Mover *mover, const double *latents, double *out) {
    const Parameter *parameters = mover->likelihood->process->parameters;
    memset(out, 0, mover->count * sizeof *out);
    for (size_t p = 0, count = mover->count; p < mover->dimension; p++)
        latent_add_log_prior(&parameters[p].prior, mover->kernels, count, latents + p * count, mover->scratch, out);
}

void population_draw(Population *population, Mover *mover) {
    const Parameter *parameters = mover->likelihood->process->parameters;
    for (size_t p = 0; p < mover->dimension; p++)
        latent_draw(&parameters[p].prior, &population->stream, mover->count, population->latents + p * mover->count);
    find_log_priors(mover, population->latents, population->log_targets);
    place(mover, population->latents, &population->positions);
}

/* With few survivors their own spread says little, and may be 0, so a part of the spread of all particles is added. */
static void fit_gaussian(Mover *mover, const double *latents, const Weights *weights) {
    size_t count = mover->count, dimension = mover->dimension;
    double *root = mover->root;
    bool few = weights->effective < 10.0 * (double)(dimension + 1);
    for (size_t p = 0; p < dimension; p++) {
        const double *along = latents + p * count;
        mover->means[p] = weights_mean(weights, along);
        for (size_t q = 0; q <= p; q++) {
            double entry = weights_covariance(weights, along, mover->means[p], latents + q * count, mover->means[q]);
            double least = 1e-14 * entry + 1e-30;
            for (size_t i = 0; few && q == p && i < count; i++)
                entry += pow((along[i] - mover->means[p]) / (double)count, 2) * weights->effective;
            entry -= mover->kernels->dot(q, root + p * dimension, root + q * dimension);
            root[p * dimension + q] = q < p ? entry / root[q * dimension + q] : sqrt(fmax(entry, least));
        }
    }
}

static void gather(size_t count, const uint32_t *chosen, const double *from, double *to) {
    for (size_t i = 0; i < count; i++)
        to[i] = from[chosen[i]];
}

static void resample(Population *population, Mover *mover, const Weights *weights) {
    size_t count = mover->count;
    weights_resample(weights, stream_uniform(&population->stream), count, mover->words);
    for (size_t p = 0; p < mover->dimension; p++)
        gather(count, mover->words, population->latents + p * count, mover->offers + p * count);
    memcpy(population->latents, mover->offers, mover->dimension * count * sizeof(double));
    mover->kernels->add(count, population->log_targets, weights->logs, mover->scratch);
    gather(count, mover->words, mover->scratch, population->log_targets);
}

/* The offers become root × standard normals, and each threshold the logarithm of a uniform number. */
static void draw_noise(Population *population, Mover *mover) {
    const Kernels *kernels = mover->kernels;
    size_t count = mover->count, dimension = mover->dimension;
    stream_fill(&population->stream, normal_count(mover), mover->words);
    kernels->normals(normal_count(mover), mover->words, mover->normals);
    for (size_t p = 0; p < dimension; p++) {
        double *offers = mover->offers + p * count;
        kernels->scale_shift(count, mover->normals, mover->root[p * dimension], 0, offers);
        for (size_t q = 1; q <= p; q++)
            kernels->accumulate(count, mover->normals + q * count, mover->root[p * dimension + q], offers);
    }
    stream_fill(&population->stream, count, mover->words);
    kernels->log_uniforms(count, mover->words, mover->thresholds);
}

static void offer_leaps(Population *population, Mover *mover) {
    const Kernels *kernels = mover->kernels;
    size_t count = mover->count, dimension = mover->dimension;
    draw_noise(population, mover);
    for (size_t p = 0; p < dimension; p++) {
        double *offers = mover->offers + p * count, *standard = mover->normals + p * count;
        const double *root = mover->root + p * dimension;
        kernels->scale_shift(count, offers, 1, mover->means[p], offers);
        kernels->add_parabola(count, standard, 0, -0.5, 0, mover->thresholds);
        /* The normals make way for those that would have given the present particles. */
        kernels->scale_shift(count, population->latents + p * count, 1 / root[p], -mover->means[p] / root[p], standard);
        for (size_t q = 0; q < p; q++)
            kernels->accumulate(count, mover->normals + q * count, -root[q] / root[p], standard);
        kernels->add_parabola(count, standard, 0, 0.5, 0, mover->thresholds);
    }
}

static size_t pick(uint32_t word, size_t count) {
    return (size_t)((uint64_t)word * count >> 32);
}

static void offer_strides(Population *population, Mover *mover) {
    size_t count = mover->count;
    double best = 2.38 / sqrt(2.0 * (double)mover->dimension);
    /* The last kind is a plain random walk, which works even when all particles are copies of one. */
    const double lengths[8] = {1, best, best, best / 2, best / 2, best / 5, best / 20, 0};
    const double jitters[8] = {1.5, 1, 0.5, 0.2, 0.05, 1e-2, 1e-3, 1e-4};
    draw_noise(population, mover);
    stream_fill(&population->stream, 2 * count, mover->words);
    for (size_t p = 0; p < mover->dimension; p++) {
        const double *latents = population->latents + p * count;
        double *offers = mover->offers + p * count;
        for (size_t i = 0; i < count; i++) {
            uint32_t first = mover->words[2 * i], second = mover->words[2 * i + 1];
            double length = lengths[first % 8], jitter = length == 0 ? best * jitters[second % 8] : 1e-6;
            offers[i] =
                latents[i] + jitter * offers[i] + length * (latents[pick(first, count)] - latents[pick(second, count)]);
        }
    }
}

/* Returns the share accepted. An offer where the model is invalid has a NaN target, and fails the comparison. */
static double judge_offers(Population *population, Mover *mover) {
    size_t count = mover->count, accepted = 0;
    place(mover, mover->offers, &mover->offered);
    find_log_priors(mover, mover->offers, mover->offered_targets);
    history_add_log_likelihood(&population->history, mover->likelihood, &mover->offered, mover->offered_targets);
    for (size_t i = 0; i < count; i++) {
        mover->words[accepted] = (uint32_t)i;
        accepted += mover->offered_targets[i] - population->log_targets[i] > mover->thresholds[i];
    }
    for (size_t p = 0; p <= mover->dimension; p++) {
        double *to = p < mover->dimension ? population->latents + p * count : population->log_targets;
        const double *from = p < mover->dimension ? mover->offers + p * count : mover->offered_targets;
        for (size_t k = 0; k < accepted; k++)
            to[mover->words[k]] = from[mover->words[k]];
    }
    return (double)accepted / (double)count;
}

/* An accepted leap renews a particle, and a stride only a part of one. Each sweep takes the kind that did more last
 * time, but every third the other, since leaps alone leave particles stuck where the Gaussian is thin. */
static void move(Population *population, Mover *mover) {
    double stride_worth = 1 / (double)larger(2, mover->dimension), stale = 1;
    double leap_gain = 1, stride_gain = 0.3 * stride_worth;
    for (size_t sweep = 1; stale > STALE_SHARE && sweep <= 30 + 5 * mover->dimension; sweep++) {
        bool leaps_lead = leap_gain >= stride_gain;
        if (leaps_lead ? sweep % 3 != 0 : sweep % 6 == 0) {
            offer_leaps(population, mover);
            leap_gain = judge_offers(population, mover);
            stale *= 1 - leap_gain;
        } else {
            offer_strides(population, mover);
            stride_gain = stride_worth * judge_offers(population, mover);
            stale *= 1 - stride_gain;
        }
    }
}

void population_renew(Population *population, Mover *mover, const Weights *weights) {
    fit_gaussian(mover, population->latents, weights);
    resample(population, mover, weights);
    move(population, mover);
    place(mover, population->latents, &population->positions);
}
