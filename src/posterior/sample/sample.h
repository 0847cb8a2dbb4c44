/* A posterior held as weighted parameter vectors. Particles and grids differ only in how they start and observe; the
 * files beside this one give them the rest of the interface. */
#pragma once

#include "posterior/sample/likelihood.h"

typedef struct Table Table;
typedef struct Tables Tables;
typedef struct Affine Affine;

/* What the weighted samples of one model share, at whatever rate. */
typedef struct {
    Likelihood likelihood;
    double *densities, *terms; /* scratch, a value for each item */
    Tables *tables;            /* made when first needed */
    CacheKey tables_for;       /* the test set whose sites they hold */
    bool fits_wanted;          /* the randomized risk has been asked for, and so will be again */
    Affine *affine;
    bool affine_known;
    Arena arena;
} Workspace;

typedef struct WeightedSample {
    Posterior posterior;
    Workspace *work;
    bool owns_work;
    Positions *positions;
    const double *latents; /* behind the positions of particles; NULL for a grid */
    bool stands_still;     /* in every experiment, at the same positions */
    Weights weights;
    double *shares;   /* the weights over their total, for parameter_sample; made when first needed */
    CacheKey epoch;   /* changes when the weights start afresh */
    CacheKey version; /* changes whenever they do */
    double ceiling;   /* no log weight has risen by more than this in the epoch */

    struct KnownMean {
        CacheKey found_for; /* a version */
        double value;
    } * means; /* for each quantity; made when first needed */

    double *bounds; /* on each candidate's information, through one epoch */
    CacheKey bounds_for;
    size_t leader; /* the candidate that last looked best */

    Arena arena;
} WeightedSample;

static inline bool sample_holds(const WeightedSample *sample, CacheKey made_for, CacheKey present) {
    return cache_holds(sample->work->likelihood.keys, made_for, present);
}

static inline CacheKey sample_new_key(const WeightedSample *sample) {
    return cache_key_new(sample->work->likelihood.keys);
}

/* Equal weights, on positions that may be new. */
void sample_start_afresh(WeightedSample *sample);
/* Takes the states of its items to where they stand after so many trials of the log. */
void sample_go_to_trial(WeightedSample *sample, size_t trials);
/* Fills what can be known of an observation before it is brought in. It may spoil the derived weights. */
Assessment sample_assess(WeightedSample *sample, const double *log_densities, Range range);
/* Keeps the weights last tried, whose logarithms rose by at most `greatest_gain` from a log_total of `log_before`. */
void sample_keep(WeightedSample *sample, double greatest_gain, double log_before);
/* The same, for weights that have been changed in some other way. */
void sample_note_gain(WeightedSample *sample, double greatest_gain, double log_before);

void sample_predictive_means(Posterior *posterior, const Points *sites, double *means);
void sample_draw(Posterior *posterior, Stream *stream, const Points *sites, size_t first, size_t count,
                 Ensemble *ensemble);
double sample_mean(WeightedSample *sample, int quantity);
void sample_moments(Posterior *posterior, double *means, double *deviations);
void sample_ranks(Posterior *posterior, const double *values, double *ranks);
double sample_quantile(Posterior *posterior, int quantity, double probability);
ParameterSample sample_parameter_sample(Posterior *posterior, int process);
double sample_effective_samples(Posterior *posterior);

double sample_information(Posterior *posterior, const double *x);
bool sample_information_bounds(Posterior *posterior, double *bounds);
double sample_candidate_information(Posterior *posterior, size_t candidate, double to_beat);
void sample_forecast(Posterior *posterior, Site site, Mixture *mixture);

void sample_test_set_log_predictive(Posterior *posterior, const TestSet *test_set, double *log_predictive);
void sample_test_set_means(Posterior *posterior, const TestSet *test_set, double *means);
double sample_randomized_risk(Posterior *posterior, const TestSet *test_set);

#define SAMPLE_BELIEF_METHODS                                                                                          \
    .moments = sample_moments, .ranks = sample_ranks, .quantile = sample_quantile,                                     \
    .parameter_sample = sample_parameter_sample, .effective_samples = sample_effective_samples
#define SAMPLE_INFORMATION_METHODS                                                                                     \
    .at = sample_information, .bounds = sample_information_bounds, .at_candidate = sample_candidate_information,       \
    .forecast = sample_forecast, .predictive_means = sample_predictive_means, .draw = sample_draw
#define SAMPLE_SCORING_METHODS                                                                                         \
    .means = sample_test_set_means, .risk = posterior_summed_risk, .randomized_risk = sample_randomized_risk
