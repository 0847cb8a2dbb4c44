/* The mutual information between y and a focus that is linear in the parameters of a normal posterior. */
#pragma once

#include "posterior/posterior.h"

typedef struct LinearFocus LinearFocus;

/* NULL unless inference is exact and the focus is linear. */
LinearFocus *linear_new(const Setup *setup, Arena *arena);

/* Call whenever the posterior may have changed. */
void linear_update(LinearFocus *linear, Posterior *posterior);
double linear_information(const LinearFocus *linear, Posterior *posterior, const double *x);
