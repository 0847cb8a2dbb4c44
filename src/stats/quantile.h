/* Quantiles for which GSL's own inverses give NaN, or lose their digits, at some shapes and in far tails.
 * Each takes the probabilities below and above the quantile, which sum to 1, so that neither tail is rounded away. */
#pragma once

/* The logarithm of a quantile of gamma(shape, 1). */
double gamma_log_quantile(double shape, double below, double above);

/* The log odds of a quantile of beta(a, b). */
double beta_logit_quantile(double a, double b, double below, double above);

double student_t_quantile(double degrees, double below, double above);
