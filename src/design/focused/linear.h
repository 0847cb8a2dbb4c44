/* The mutual information between y and a focus that is linear in the parameters of a normal posterior. */
#pragma once

#include "posterior/posterior.h"

typedef struct Linear Linear;

/* NULL unless inference is exact and the focus is linear. */
Linear *linear_new(const Setup *setup, Arena *arena);

/* Call whenever the posterior may have changed. */
void linear_update(Linear *linear, Posterior *posterior);
double linear_information(const Linear *linear, Posterior *posterior, const double *x);
