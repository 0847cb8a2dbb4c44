/* A model's response in single precision, where its family allows that (family/single.h).
 *
 * Rounding a particle moves it by far less than chance did. But a formula may amplify rounding, so at each input some
 * items are evaluated in double precision too. Where the two disagree, any item overflows or is invalid, or a term is
 * too narrow for its size, the caller is sent back to double precision. */
#pragma once

#include "base/cache.h"
#include "family/single.h"
#include "posterior/sample/weights.h"
#include "study/study.h"

typedef struct SingleModel SingleModel;

/* NULL if the process is not of that kind. The program is that of its arguments, and must have no terms yet. */
SingleModel *single_model_new(const Process *process, Program *program, const Kernels *kernels, const CacheKeys *keys);
void single_model_free(SingleModel *model);

/* The responses of some items, or NULL if single precision will not do. They last until the next call.
 * `stamp` is the key of the terms. */
const SingleBlock *single_evaluate(SingleModel *model, const Terms *terms, CacheKey stamp, Runs items, const double *x);

/* Bounds on those responses over all the items, by interval arithmetic, or NaN. */
Range single_bound(SingleModel *model, const Terms *terms, CacheKey stamp, const double *x);

/* sums += each item's log likelihood of the outcomes. False, with nothing done, if single precision will not do. */
bool single_add_log_likelihood(SingleModel *model, const Terms *terms, CacheKey stamp, const double *x,
                               const Outcomes *outcomes, double *sums);

/* The same, but it may leave the likelihood in a product, whose logarithm single_settle adds. Until then the terms and
 * the sums must stay the same. */
bool single_gather_likelihood(SingleModel *model, const Terms *terms, CacheKey stamp, const double *x,
                              const Outcomes *outcomes, double *sums);
void single_settle(SingleModel *model, double *sums);

/* The weighted mean of the mean of y; NaN if single precision will not do. */
double single_mean(SingleModel *model, const Terms *terms, CacheKey stamp, Weights *weights, const double *x);
