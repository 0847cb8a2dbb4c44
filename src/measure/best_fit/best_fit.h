/* θ*: the member of the model with the least risk, within the support of its priors. It does not depend on the kind of
 * inference, nor on the data. */
#pragma once

#include "posterior/posterior.h"

typedef struct BestFit BestFit;

/* NULL if a state of the model depends on its parameters. Other states are taken as the setup's log leaves them. */
BestFit *best_fit_new(const Setup *setup, const Model *model);
void best_fit_free(BestFit *best_fit);

/* Returns the least risk, which may be infinite, and fills θ* in the order of the model's quantity_names.
 * `true_values`, in that order too and NaN where the truth has none, give a search one more start. */
double best_fit_find(BestFit *best_fit, const TestSet *test_set, const double *true_values, double *quantities);

/* -log p(y | x, θ*), for the θ* found last. */
double best_fit_log_loss(BestFit *best_fit, const double *x, double y);
/* The same for each trial of the setup's log, in the states of its time. */
void best_fit_log_losses(BestFit *best_fit, double *losses);
