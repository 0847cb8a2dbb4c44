/* The weights of particles or grid nodes. The logarithms are the truth; the rest is derived from them. */
#pragma once

#include "base/memory.h"
#include "kernels/kernels.h"

typedef struct {
    size_t start, count;
} Run;

typedef struct {
    const Run *runs;
    size_t count;
} Runs;

enum { MOST_POSTPONED = 128 };

typedef struct {
    const Kernels *kernels;
    size_t count;
    double *logs;  /* less the postponed gains */
    double *trial; /* what the logs become if the last weights_try is kept */

    double peak, trial_peak; /* the greatest of each, nearly */

    /* At most about 1. A negligible one is 0 here, but keeps its logarithm and may come back. */
    float *values;
    double total, log_total, effective;
    double dropped; /* at most this share of the mass was negligible */
    Chunks live;    /* cover every value above 0 */
    Chunks core;    /* cover the great ones */
    Run *run_storage, everything;
    size_t run_count; /* 0 until weights_live has joined the live chunks into runs */

    /* For weights_multiply. */
    float *deep; /* the values, with the negligible ones too, down to TABLE_FLOOR */
    float deep_peak;
    bool has_deep;
    size_t products; /* since they came from the logarithms */
    double lost;     /* none that is 0 there can have risen above this */
    const double *postponed[MOST_POSTPONED];
    size_t postponed_count;
} Weights;

Weights weights_make(size_t count, const Kernels *kernels, Arena *arena);
void weights_make_equal(Weights *weights);

/* Derives everything from logs + power × gains, where no gain passes `greatest_gain`. If no weight is left, log_total
 * is -INFINITY. */
void weights_try(Weights *weights, const double *gains, double greatest_gain, double power);
void weights_keep(Weights *weights);

/* The same as trying gains at power 1 and keeping them, but mostly with no exponentials: the values are multiplied by
 * factors = exp(gains - greatest_gain), and the gains, which must last, reach the logarithms only when those are
 * needed. */
void weights_multiply(Weights *weights, const double *gains, double greatest_gain, const float *factors);
const double *weights_logs(Weights *weights);

static inline Runs weights_everything(const Weights *weights) {
    return (Runs){&weights->everything, 1};
}

Runs weights_live(Weights *weights);
/* Joins chunks of these items into runs, which last until the next call of either. Short gaps are taken in. */
Runs weights_join(Weights *weights, Chunks chunks);

static inline Masses weights_in(const Weights *weights, Chunks chunks) {
    return (Masses){weights->count, weights->values, chunks};
}

/* Copies some weights to `out`, for the kernels that work in double precision, and returns it. */
const double *weights_widened(const Weights *weights, size_t start, size_t count, double *out);

/* The core's weights, rounded down to small whole numbers. */
typedef struct {
    const int16_t *values;
    double total, share; /* their sum, and the share of all the mass that it stands for */
} Levels;

/* For weights that have been kept. `values` has room for whole chunks. */
Levels weights_core_levels(const Weights *weights, int16_t *values);

double weights_mean(const Weights *weights, const double *values);
double weights_covariance(const Weights *weights, const double *a, double a_mean, const double *b, double b_mean);
/* A mean of logarithms, in which a weight that is small but not 0 still passes on -INFINITY. */
double weights_mean_log(const Weights *weights, const double *logs, bool all_finite);

/* Systematic resampling: `count` item numbers in rising order, from one uniform number. */
void weights_resample(const Weights *weights, double uniform, size_t count, uint32_t *chosen);
