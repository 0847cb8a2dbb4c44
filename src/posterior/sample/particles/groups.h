/* The observations so far, grouped by input. An adaptive design comes back to a few inputs again and again, and a move
 * then costs one evaluation for each of those, not for each observation. */
#pragma once

#include "posterior/sample/likelihood.h"

typedef struct {
    double x[MAX_INPUTS];
    double *values, *weights;
    size_t count, value_capacity, weight_capacity;
    double total, mean, squares;
} Group;

/* Starts zeroed. */
typedef struct {
    Group *groups;
    size_t count, capacity;
} History;

void history_clear(History *history);
void history_free(History *history);
void history_add(History *history, const double *x, int dimension, double y, double weight);

/* sums += each item's weighted log likelihood; NaN where the model is invalid. */
void history_add_log_likelihood(const History *history, Likelihood *likelihood, const Positions *positions,
                                double *sums);
