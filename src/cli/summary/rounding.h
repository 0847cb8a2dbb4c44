/* Means and standard errors for people to read: all of a column's have the same decimals, so that they line up. */
#pragma once

#include "cli/summary/tally.h"

/* For one measure over all conditions: enough to show two digits of the largest standard error and one of the least. */
int shared_decimals(const ConditionTally *tallies, size_t count, size_t measure);

/* "-" for NaN. A pair that is too large or too small for its column has exponents. */
typedef struct {
    char mean[32], standard_error[32];
} MeanText;
MeanText mean_text(const Mean *mean, int decimals);
