/* Resampling, and the Metropolis moves that spread the copies out again without changing their distribution. */
#pragma once

#include "posterior/sample/particles/proposal.h"

/* What the moves leave unchanged: posterior ^ power × start ^ (1 - power). */
typedef struct {
    const History *history;
    const Proposal *start; /* NULL if the power is 1 */
    double power;
    bool calm; /* nothing suggests that later observations will lean on its tails */
} Stationary;

typedef struct {
    double stale;        /* about what share of the copies the moves failed to renew */
    double log_evidence; /* of the history, by importance sampling from some proposals: seldom much too high */
} Renewal;

/* Scratch space, which any number of populations of one size may share. */
typedef struct Mover Mover;

Mover *mover_new(Likelihood *likelihood, size_t count, Arena *arena);

/* Leaves equally weighted particles that follow the stationary distribution, as the weighted ones did. */
Renewal population_renew(Population *population, const Weights *weights, Stationary stationary, Mover *mover,
                         Stream *stream);
