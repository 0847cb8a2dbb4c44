/* Log likelihoods of the commonest responses. */
#pragma once

#include <stddef.h>

typedef struct {
    /* sums += yes × log σ(z) + no × log σ(-z), to 2e-7 × (yes + no) */
    void (*add_log_logistic)(size_t count, const double *z, double yes, double no, double *sums);
    /* The same plus `base`, to single precision, for finite z. */
    void (*add_logit_likelihood)(size_t count, const float *z, float yes, float no, float base, double *sums);
    /* sums += base + yes × log p + no × log(1 - p), to single precision, where each chance that counts is above 0 */
    void (*add_chance_likelihood)(size_t count, const float *p, float yes, float no, float base, double *sums);
    void (*add_parabola_single)(size_t count, const float *a, double centre, double scale, double shift, double *sums);
} LikelihoodKernels;
