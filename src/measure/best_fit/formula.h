/* θ* of a model written as formulas. The calls are those of best_fit.h. */
#pragma once

#include "posterior/posterior.h"

typedef struct FormulaFit FormulaFit;

FormulaFit *formula_fit_new(const Setup *setup, const Process *process);
void formula_fit_free(FormulaFit *fit);
double formula_fit_find(FormulaFit *fit, const TestSet *test_set, const double *true_values, double *quantities);
double formula_fit_log_loss(FormulaFit *fit, const double *x, double y);
