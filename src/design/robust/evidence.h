/* How a model may be wrong: a random function of the inputs, and what the residuals say of its size. */
#pragma once

#include "design/robust/waves.h"

enum { MAX_RANK = 16, MAX_TERMS = MAX_RANK + MAX_WAVES + 1 };

/* The data, as a regression of residuals on the model's own features and on the waves. */
typedef struct {
    size_t rank, observations;
    Matrix gram;              /* of the `rank` features, the waves and the residuals */
    double dispersion;        /* the sum of the residuals' variances if the model is right */
    double powers[MAX_WAVES]; /* the mean square over the target of the part of each wave that the model cannot fit */
} Evidence;

/* The covariance k(x, x') of the misfit. These are posterior means, in noise variances. */
typedef struct {
    double variances[MAX_WAVES]; /* of the coefficients */
    double nugget;               /* of what is too fine for the waves, and so belongs to each input alone */
    double size;                 /* the mean square of what the model cannot fit */
} MisfitKernel;

/* A texture, scaled to a size of 1. `powers` is as in Evidence. */
MisfitKernel unit_misfit_kernel(const Waves *waves, const double *powers, Texture texture);

/* `doubt` is the prior chance that there is any misfit. */
MisfitKernel estimate_misfit_kernel(const Waves *waves, const Evidence *evidence, double doubt);
