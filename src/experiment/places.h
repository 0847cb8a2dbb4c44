/* Where a condition's own inputs and quantities stand along the study's axes. */
#pragma once

#include "study/study.h"

typedef struct {
    size_t count;
    const size_t *at;
} Places;

/* The axis must have every name. */
Places places_of(const char *const *names, int count, const char *const *axis, size_t axis_length, Arena *arena);

/* row[places.at[i]] = values[i] */
void places_scatter(Places places, const double *values, double *row);

/* The true value of each of a model's quantities, or NaN, from the values of the truth's. */
void true_values_of_model(const Model *model, const Process *truth, const double *truth_values, double *values);
