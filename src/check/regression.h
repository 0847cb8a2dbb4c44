/* A Bayesian linear regression of the residuals' mean, or of the log of their spread, on some features. It learns as
 * the trials come, by assumed-density filtering, and its prediction for the next is its bet. */
#pragma once

#include "check/basis.h"
#include "check/residual.h"

enum { MAX_REGRESSORS = MAX_FEATURES + 2 };

/* A residual's score and information for a shift of the mean or of the log spread, where that shift is now 0. */
typedef struct {
    double score, information;
} Gradient;

static inline Gradient gradient_of(ScoreMoments moments, bool of_spread) {
    double resolution = 1 - moments.variance, squares = moments.mean * moments.mean + moments.variance;
    /* The mean of the observed and the expected information makes one step of Newton's method nearly exact. */
    return of_spread ? (Gradient){squares - 1, resolution * (squares + 1)} : (Gradient){moments.mean, resolution};
}

typedef struct {
    size_t count;
    bool of_spread;
    double prior_variance; /* of each coefficient; they are independent at first */
    double wandering;      /* what each gains in variance from trial to trial */
    double *means, *covariance;
} BetRegression;

void bet_regression_init(BetRegression *regression, Arena *arena);
void bet_regression_reset(BetRegression *regression);

/* Returns the log chance that it gave the residual, as residual_moments does, and then learns from it. */
double bet_regression_observe(BetRegression *regression, const double *features, Residual residual);
