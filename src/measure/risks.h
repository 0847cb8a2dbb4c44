/* The risks of a posterior, as sums over the test set that it was given. */
#pragma once

#include "posterior/posterior.h"

/* Room for a value at each of a test set's outcomes. Starts zeroed; free its values. */
typedef struct {
    double *values;
    size_t capacity;
} RiskScratch;

double log_risk(Posterior *posterior, const TestSet *test_set, RiskScratch *scratch);
double squared_risk(Posterior *posterior, const TestSet *test_set, RiskScratch *scratch);
