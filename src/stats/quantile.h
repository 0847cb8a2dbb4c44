/* Distribution functions and quantiles for which GSL gives NaN, or loses its digits, at some shapes and in far tails.
 * A quantile takes the probabilities below and above the quantile, which sum to 1, so that neither tail is rounded
 * away. */
#pragma once

#include <stdbool.h>

typedef struct {
    double below, above;
} Shares;

/* The probability of gamma(shape, 1) below x, or above it. */
double gamma_share(double shape, double x, bool upper);
/* For an x between 0 and 1. */
Shares beta_shares(double a, double b, double x);

/* The logarithm of a quantile of gamma(shape, 1). */
double gamma_log_quantile(double shape, double below, double above);

/* The log odds of a quantile of beta(a, b). */
double beta_logit_quantile(double a, double b, double below, double above);

double student_t_quantile(double degrees, double below, double above);
