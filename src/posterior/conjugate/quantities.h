/* What a normal posterior says of the parameters and of named formulas of them. An affine formula is normal too; any
 * other is integrated over the parameters that it uses. */
#pragma once

#include "posterior/conjugate/regression.h"

typedef struct Quantities Quantities;

Quantities *quantities_new(const Process *process, const Kernels *kernels);
void quantities_free(Quantities *quantities);

/* The regression's coefficients are the parameters less their prior means. The results are as in BeliefMethods. */
void quantities_moments(Quantities *quantities, const Regression *regression, double *means, double *deviations);
void quantities_ranks(Quantities *quantities, const Regression *regression, const double *values, double *ranks);
double quantities_quantile(Quantities *quantities, const Regression *regression, int quantity, double probability);
