/* The bets on one response of a trial. */
#pragma once

#include "check/guessing.h"
#include "check/misspecification.h"

enum { STRATEGY_COUNT = 18 };

/* What a trial offers to bet on. */
typedef struct {
    const double *row;      /* as a posterior may see it */
    const double *standard; /* its inputs, standardised */
    const double *features; /* of the shape basis, at them */
    const double *earlier;  /* the mean scores of its responses above this one; 0 for a missing one */
    double value;
    Residual residual;
} BetData;

typedef struct {
    int response;
    bool has_spread;
    Sketch sketch;
    TangentFilter location, spread;
    Guessing guessing;

    CheckedTrial *trials;
    size_t count, capacity;
    Matrix information;
    double total_resolution;
    double last_trial[MAX_REGRESSORS]; /* its residual, its response and its inputs, all standardised */
    double response_mean, response_squares;

    BetRegression regressions[STRATEGY_COUNT];
    double log_winnings[STRATEGY_COUNT]; /* NaN for one that does not apply. The guessing model's stand first */
} Bets;

/* The ensemble is of this response, and the caller fills it. */
void bets_init(Bets *bets, const Forecaster *forecaster, int response, const ShapeBasis *basis,
               const Ensemble *ensemble, Arena *arena);
void bets_free(Bets *bets);
void bets_reset(Bets *bets, Posterior *prior);

/* After the ensemble has been drawn anew. */
void bets_follow_sketch(Bets *bets);
/* Places the bets, settles them, and learns. Returns the response's mean score. */
double bets_settle(Bets *bets, const BetData *data);

/* The log e-value of each kind; NaN for one that does not apply. */
void bets_kinds(const Bets *bets, double *kinds);
/* No kind's is greater than this, which is quick to find. */
double bets_best(const Bets *bets);
