/* The multivariate Student t. Coordinate p of point i is points[p × stride + i]. */
#pragma once

#include "base/memory.h"
#include "kernels/kernels.h"
#include "stats/stream.h"

/* Degrees of freedom, of which 0 stands for infinitely many. */
enum { NORMAL_DF = 0, CAUCHY_DF = 1 };

typedef struct {
    const Kernels *kernels;
    size_t dimension;
    int df;
    double *means;
    double *root, *inverse; /* the lower Cholesky factor of the scale matrix, and its inverse, by rows */
    double log_peak;
} MultivariateT;

/* Its means and root start at 0. */
MultivariateT multivariate_t_make(const Kernels *kernels, size_t dimension, int df, Arena *arena);
/* Call after putting the scale matrix itself into the lower triangle of `root`. It may be singular. */
void multivariate_t_factor(MultivariateT *t);
/* Takes another's means, and a multiple of its scale matrix. */
void multivariate_t_copy(MultivariateT *t, const MultivariateT *from, double multiple);

/* Either way each point has the distribution. Quasi-random ones cover it more evenly, which makes a mean over them more
 * exact, but they cannot drive Markov chains side by side, which would all move alike. */
typedef enum { INDEPENDENT, QUASI_RANDOM } Sampling;

/* `log_densities` may be NULL. */
void multivariate_t_draw(const MultivariateT *t, Stream *stream, Sampling sampling, size_t count, double *points,
                         size_t stride, double *log_densities);
void multivariate_t_log_densities(const MultivariateT *t, size_t count, const double *points, size_t stride,
                                  double *out);
