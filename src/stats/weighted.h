/* Summaries of weighted values. */
#pragma once

#include <stddef.h>

/* The least value with at least this share of the weight at or below it. NaN if a value that has weight is NaN. */
double weighted_quantile(size_t count, const double *values, const double *weights, double probability);
