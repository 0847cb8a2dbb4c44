/* Summaries of weighted values. */
#pragma once

#include <stddef.h>

/* The least value with at least this share of the weight at or below it. NaN if a value that has weight is NaN. */
double weighted_quantile(size_t count, const double *values, const double *weights, double probability);

/* The first item at which the running total of the weights passes `mass`, or else the last that has any weight. */
size_t weighted_pick(size_t count, const double *weights, double mass);

/* How many of some rising values are less than this one. */
size_t count_below(size_t count, const double *sorted, double value);

/* Sorts some values, of which there is at least one, and moves the distinct ones to the front. Returns how many. */
size_t sort_distinct(size_t count, double *values);
