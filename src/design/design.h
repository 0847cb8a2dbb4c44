/* A design picks the next input. It never sees the truth.
 *
 * Its choice must be a function of the stream key and the observations alone, however often `choose` ran in between:
 * `fit` replays the data and asks once, and must get what a simulation would have got. */
#pragma once

#include "design/candidates/set.h"
#include "posterior/posterior.h"

typedef struct {
    const Setup *setup;
    Posterior *posterior; /* the one in force */
    StreamKey key;
    Points inputs; /* the observations so far */
    const double *responses;
    const bool *spent; /* NULL, or for each candidate whether it may not be chosen now; at least one may */
    struct Interpreter *interpreter; /* of the protocol, if there is one */
    size_t cohorts;                  /* begun so far */
    const CandidateSet *set;
} Knowledge;

static inline bool is_spent(const Knowledge *knowledge, size_t candidate) {
    return knowledge->spent && knowledge->spent[candidate];
}

typedef double Score(void *state, const Knowledge *knowledge, const double *x);

typedef struct {
    DesignTraits traits;
    /* Once for a condition. What the state needs should come from the arena. May be NULL. */
    void *(*create)(const Setup *setup, Arena *arena);
    /* Frees what did not come from the arena. May be NULL. */
    void (*free)(void *state);
    /* At the start of an experiment, and after each observation is in the posterior. May be NULL. */
    void (*update)(void *state, const Knowledge *knowledge);
    /* A candidate that is not spent, or NO_CANDIDATE for a draw from the target. */
    size_t (*choose)(void *state, const Knowledge *knowledge);
    /* Instead of `choose`: an allowed input, which need not be a candidate, or NULL for a draw from the target. */
    const double *(*choose_input)(void *state, const Knowledge *knowledge);
    /* What `choose` maximised, at any input; called after it. NULL if there is nothing for a search to improve. */
    Score *score;
    /* NULL, or the inputs that it fixes for every experiment before any data, for `check` to print. */
    Points (*first_plan)(const void *state, Arena *arena);
    /* NULL, or readies `score` at less cost than `choose` would. */
    void (*prepare)(void *state, const Knowledge *knowledge);
    /* Its choice does not depend on the stream key. */
    bool draws_nothing;
} Design;

static inline const Design *design_of(const Condition *condition) {
    return (const Design *)condition->design;
}

/* The order in which ties are broken: by value, input by input, so that the order of the list cannot matter. */
bool candidate_precedes(const Setup *setup, size_t one, size_t other);
/* In that order, the first unspent candidate whose score is the greatest, to within rounding. */
size_t first_best(const Knowledge *knowledge, const double *scores);
double least_tied_with(double score);
/* The same, after scoring the point of each unspent candidate. */
size_t best_by_score(Score *score, void *state, const Knowledge *knowledge, const Points *points, double *scores);

/* Can anything but repeats and given inputs bar a candidate? */
bool setup_bars_candidates(const Setup *setup);
