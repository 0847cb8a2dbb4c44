/* Running sums for each distinct input, as here() needs them. */
#pragma once

#include "base/index.h"
#include "study/study.h"

typedef struct {
    int dimension;
    bool compared[MAX_INPUTS];
    size_t width, capacity;
    Index inputs;
    double *sums;
} InputSums;

/* Keeps `width` sums. Two trials are at the same input whatever their hidden inputs, and their continuous given ones,
 * which would never agree. */
InputSums input_sums_make(const Condition *condition, size_t width);
/* Back to 0 everywhere, with its memory released. */
void input_sums_clear(InputSums *sums);

double input_sums_get(const InputSums *sums, const double *x, size_t which);
void input_sums_add(InputSums *sums, const double *x, size_t which, double value);
