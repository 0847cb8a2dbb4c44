/* θ* of a nested model: least squares at every order. The calls are those of best_fit.h. */
#pragma once

#include "posterior/posterior.h"

typedef struct NestedFit NestedFit;

NestedFit *nested_fit_new(const Setup *setup, const Nested *nested);
void nested_fit_free(NestedFit *fit);
double nested_fit_find(NestedFit *fit, const TestSet *test_set, double *quantities);
double nested_fit_log_loss(NestedFit *fit, const double *x, double y);
