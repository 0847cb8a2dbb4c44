/* Where a response fell in the distribution that was predicted for it, as a standard normal score: Dunn and Smyth's
 * quantile residual (1996), but not randomised. A discrete or censored response is an interval of scores.
 *
 * Any other distribution of the score is then another distribution of the response, whatever its family. So the ratio
 * of the two is a fair bet, whose expected return under the prediction is 1. */
#pragma once

#include "family/mixture/mixture.h"

typedef struct {
    double low, high; /* equal for a continuous response; either may be infinite */
} Residual;

/* The chances of a response below y, at it and above it. Each is kept, so that neither tail is lost to rounding. */
typedef struct {
    double below, at, above;
} Split;

Split split_of_mixture(const Mixture *predictive, double y);
void split_add_response(Split *chances, Response response, double weight, double y);

/* The chances need not sum to 1. */
Residual residual_of(Split sum);

/* What a residual says of a normal score with some mean and standard deviation. */
typedef struct {
    double log_chance;     /* of the interval, or the log density of the point but for a constant */
    double mean, variance; /* of the standardised score, given the residual */
} ScoreMoments;

ScoreMoments residual_moments(Residual residual, double mean, double sd);
