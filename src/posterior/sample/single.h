/* The commonest responses in single precision, which is about three times as quick.
 *
 * It serves a response that has one argument that the parameters enter, its location: the chance or the logit of a
 * binary or binomial response, or the mean of a normal one. Rounding a particle moves it by far less than chance did.
 * But a formula may amplify rounding, so at each input some items are evaluated in double precision too. Where the two
 * disagree, any item overflows or is invalid, or a term is too narrow for its size, the caller is sent back to double
 * precision. */
#pragma once

#include "base/cache.h"
#include "posterior/sample/weights.h"
#include "study/study.h"

typedef struct SingleModel SingleModel;

typedef struct {
    const float *values; /* by item */
    Range range;
    double constant; /* the number of trials, or the sd */
    double error;    /* of a location: in sds, in log odds, or as a share of the lesser of the two chances */
} Locations;

/* NULL if the process is not of that kind. The program is that of its arguments, and must have no terms yet. */
SingleModel *single_model_new(const Process *process, Program *program, const Kernels *kernels, const CacheKeys *keys);
void single_model_free(SingleModel *model);

/* The locations of some items, or NULL if single precision will not do. They last until the next call.
 * `stamp` is the key of the terms. */
const Locations *single_locations(SingleModel *model, const Terms *terms, CacheKey stamp, Runs items, const double *x);

/* Beyond this logit a trial is taken to be certain: the other side has a chance under 1e-9. */
enum { CERTAIN_LOGIT = 21 };

/* Quick bounds on the logits of all the items, if they show one side to be certain. Else NaN. */
Range single_certain_logits(SingleModel *model, const Terms *terms, CacheKey stamp, const double *x);

/* sums += each item's log likelihood of the outcomes. False, with nothing done, if single precision will not do. */
bool single_add_log_likelihood(SingleModel *model, const Terms *terms, CacheKey stamp, const double *x,
                               const Outcomes *outcomes, double *sums);

/* The same for one y, into `out`, which it spoils if it fails. */
bool single_log_densities(SingleModel *model, const Terms *terms, CacheKey stamp, const double *x, double y,
                          double *out);

/* The weighted mean of the mean of y; NaN if single precision will not do. */
double single_mean(SingleModel *model, const Terms *terms, CacheKey stamp, Weights *weights, const double *x);

/* The logarithm of n choose k. */
double single_log_ways(const SingleModel *model, double n, double k);
