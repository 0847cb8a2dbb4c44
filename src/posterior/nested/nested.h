/* The exact posterior over the orders, coefficients and noise of a nested basis: the model average that Grünwald and
 * van Ommen (2015) study. */
#pragma once

#include "posterior/posterior.h"

Posterior *nested_new(const Setup *setup, const Model *model, double rate, Posterior *sibling);
double nested_bytes(const Workload *load, const Model *model);

/* Fills the max_order + 1 basis functions at x. Fails, naming the basis and the values, if its argument is outside
 * [-1, 1]. `scratch` holds a value for each node of the basis's graph. */
bool nested_basis(const Nested *nested, const InputSpace *inputs, const double *x, double *scratch, double *basis,
                  Failure *failure);
