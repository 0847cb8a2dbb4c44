#include "check/regression.h"

#include <math.h>
#include <string.h>

/* A greater change of the log spread could overflow, and would gain nothing. */
static const double GREATEST_LOG_SPREAD = 5;

void bet_regression_init(BetRegression *regression, Arena *arena) {
    regression->means = ARENA_NEW(arena, double, regression->count);
    regression->covariance = ARENA_NEW(arena, double, regression->count * regression->count);
}

void bet_regression_reset(BetRegression *regression) {
    size_t count = regression->count;
    memset(regression->means, 0, count * sizeof(double));
    matrix_identity(&(Matrix){.values = regression->covariance}, count, regression->prior_variance);
}

double bet_regression_observe(BetRegression *regression, const double *features, Residual residual) {
    size_t count = regression->count;
    double leaning[MAX_REGRESSORS];
    for (size_t j = 0; j < count; j++)
        leaning[j] = short_dot(count, regression->covariance + j * count, features);
    double mean = short_dot(count, regression->means, features),
           variance = fmax(short_dot(count, leaning, features), 0);
    double sd =
        regression->of_spread ? exp(fmin(fmax(mean, -GREATEST_LOG_SPREAD), GREATEST_LOG_SPREAD)) : sqrt(1 + variance);
    ScoreMoments moments = residual_moments(residual, regression->of_spread ? 0 : mean, sd);
    Gradient gradient = gradient_of(moments, regression->of_spread);
    double shrinking = 1 / (1 + variance * (regression->of_spread ? gradient.information : 1));
    short_add(count, leaning, gradient.score * (regression->of_spread ? shrinking : 1 / sd), regression->means);
    for (size_t j = 0; j < count; j++) {
        short_add(count, leaning, -leaning[j] * gradient.information * shrinking, regression->covariance + j * count);
        regression->covariance[j * count + j] += regression->wandering;
    }
    return moments.log_chance;
}
