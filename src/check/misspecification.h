/* How far the model is from the truth over the target, judged from all the residuals at once. */
#pragma once

#include "check/regression.h"
#include "check/result.h"
#include "check/tangent.h"

/* How many times as noisy a lapse is, where the response has no answers to guess among. */
#define LAPSE_WIDENING 10.0

/* What is kept of each trial. */
typedef struct {
    double features[MAX_FEATURES];
    Residual residual;
    ScoreMoments moments; /* under the model */
    double guess_odds;    /* the chance of the response as a guess, over its predicted chance */
} CheckedTrial;

typedef struct {
    const CheckedTrial *trials;
    size_t count;
    const Matrix *information; /* the weighted sum of their features' products */
    const double *guessing;    /* the log Bayes factor for each of guess_shares, or NaN */
    bool has_spread;
    const Kernels *kernels;
} CheckedTrials;

/* Adds one response's part to the result's hypotheses. The sketch must be of the present posterior. */
void misspecification_weigh(CheckedTrials trials, Sketch *sketch, CheckResult *result);
