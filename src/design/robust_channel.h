/* The expected excess risk of one channel, and what one more observation takes off it.
 *
 * With features φ, metric H and covariance P, twice that risk is tr(H P) + tr(H P N P): variance, and the squared bias
 * that a misfit with covariance k(x, x') leaves, where N = Σ_ij φ(x_i) k(x_i, x_j) φ(x_j)' over the observations. The
 * misfit is at right angles to the features under the target, so N is small for data that are spread like it.
 *
 * The variance is taken in a tangent to the mean of y, and the bias in a tangent to its natural parameter. They agree
 * if the model is nearly linear, but only the first is sound for a wide posterior, and only the second sees inputs at
 * which the model is certain. */
#pragma once

#include "design/robust_reading.h"
#include "design/robust_tangent.h"

/* A channel at the inputs on offer: each matrix has a column for each. */
typedef struct {
    Matrix mean_features, features, waves; /* the last less what the features can fit */
    Matrix echoes;                         /* Σ_i φ(x_i) k(x_i, x) */
    double *misfit_variances;              /* k(x, x) */
    Expectation *expectations;
} Offer;

typedef struct {
    ChannelKind kind;
    int index;
    bool flat; /* the posterior is one point, so there is no tangent, and a constant is the only feature */
    Tangent variance, bias;
    Matrix projection; /* waves × features: the best fit of each wave under the target */
    Evidence evidence;
    Misfit misfit;
    Matrix couplings; /* features × waves: Σ_i φ(x_i) wave(x_i) × the variance of its coefficient */
    Matrix imbalance; /* N */
    Offer listed, probed;
    double information, shift[MAX_RANK]; /* of the posterior, since the tangents were fitted */
} Channel;

Channel channel_make(const Reader *reader, int index, const Waves *waves, size_t list_limit, Arena *arena);

static inline bool channel_idle(const Channel *channel) {
    return channel->bias.rank == 0;
}

/* Linearising takes these, in order. `waves` are those at the reading's sites. */
void channel_fit(Channel *channel, Bench *bench, const Reader *reader, const double *weights, const Matrix *waves);
void channel_flatten(Channel *channel, Bench *bench, const double *weights, const Matrix *waves);
void channel_place(const Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves, Offer *offer);
/* For each block of observations. `terms` has room for the features, waves and residuals of the block. */
void channel_absorb(Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves,
                    const double *responses, Matrix *terms);
/* `visits` counts the observations nearest to each listed input. */
void channel_conclude(Channel *channel, Bench *bench, const Waves *waves, const double *visits, double rate);
/* Readies another placed offer, before any further observation. */
void channel_couple(const Channel *channel, Bench *bench, const double *visits, Offer *offer);

/* Brings in an observation at a listed input, by rank-one updates. */
void channel_observe(Channel *channel, Bench *bench, size_t place, double y);
/* How far the posterior has moved since the tangents were fitted, roughly in nats. */
double channel_drift(const Channel *channel);

/* Adds to each score twice the fall in expected excess risk. */
void channel_score(const Channel *channel, Bench *bench, const Offer *offer, double *scores);
