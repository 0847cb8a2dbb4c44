/* A posterior held as weighted parameter vectors. Particles and grids differ only in how they start and observe; the
 * cloud_*.c files give them the rest of the interface. */
#pragma once

#include "posterior/likelihood.h"
#include "response/condenser.h"

typedef struct Table Table;
typedef struct Tables Tables;
typedef struct Affine Affine;
typedef struct Sketch Sketch;

/* What the clouds of one model share, at whatever rate. */
typedef struct {
    Likelihood likelihood;
    double *densities, *terms;   /* scratch, a value for each item */
    double *chances;             /* scratch for block_probabilities */
    const void *locations_owner; /* the table whose first arguments `terms` holds, if any */
    Condenser *condenser;
    Mixture mixture;
    Tables *candidate_tables, *survey_tables; /* made when first needed; they may be the same */
    Table *scratch_table;                     /* lent to any input that keeps no table */
    Sketch *sketches;                         /* for each candidate whose table is kept */
    int16_t *levels;                          /* scratch for reading them */
    Affine *affine;
    bool affine_known;
    Arena arena;
} Workspace;

typedef struct Cloud {
    Posterior posterior;
    Workspace *work;
    bool owns_work;
    Positions *positions;
    bool stands_still; /* in every experiment, at the same positions */
    Weights weights;
    uint64_t epoch;   /* changes when the weights start afresh */
    uint64_t version; /* changes whenever they do */
    double ceiling;   /* no log weight has risen by more than this in the epoch */

    double *bounds; /* on each candidate's information, if bounds_epoch is current */
    uint64_t bounds_epoch;
    size_t leader;  /* the candidate that last looked best */
    double assured; /* the leader has at least this information */

    const Survey *survey;
    double *fits; /* each item's expected log likelihood over the survey, if fits_epoch is current */
    void (*add_fits)(struct Cloud *cloud, double *fits); /* cloud_add_fits, or a quicker way to the same */
    uint64_t fits_epoch;
    bool fits_finite;
    Arena arena;
} Cloud;

static inline bool cloud_is_coin(const Cloud *cloud) {
    return cloud->work->likelihood.family->coin;
}

void cloud_init(Cloud *cloud, Posterior base, size_t count, Cloud *sibling);
/* Frees the cloud too, which must be the start of an allocation. */
void cloud_free(Posterior *posterior);
/* Equal weights, on positions that may be new. */
void cloud_start_afresh(Cloud *cloud);
/* Fills what can be known of an observation before it is brought in. It may spoil the derived weights. */
Assessment cloud_assess(Cloud *cloud, const double *log_densities, Range range);
/* Keeps the weights last tried, whose logarithms rose by at most `greatest_gain` from a log_total of `log_before`. */
void cloud_keep(Cloud *cloud, double greatest_gain, double log_before);

void cloud_predictive_means(Posterior *posterior, const Points *sites, double *means);
void cloud_draw(Posterior *posterior, Stream *stream, const Points *sites, size_t first, size_t count,
                Ensemble *ensemble);
void cloud_moments(Posterior *posterior, double *means, double *deviations);
void cloud_ranks(Posterior *posterior, const double *values, double *ranks);
double cloud_quantile(Posterior *posterior, int quantity, double probability);
double cloud_effective_samples(Posterior *posterior);

double cloud_information(Posterior *posterior, const double *x);
bool cloud_information_bounds(Posterior *posterior, double *bounds);
double cloud_candidate_information(Posterior *posterior, size_t candidate, double to_beat);
void cloud_forecast(Posterior *posterior, Site site, Mixture *mixture);

void cloud_set_survey(Posterior *posterior, const Survey *survey);
void cloud_survey_log_predictive(Posterior *posterior, double *log_predictive);
void cloud_survey_means(Posterior *posterior, double *means);
void cloud_add_fits(Cloud *cloud, double *fits);
double cloud_randomized_risk(Posterior *posterior);

#define CLOUD_METHODS                                                                                                  \
    .information = cloud_information, .information_bounds = cloud_information_bounds,                                  \
    .candidate_information = cloud_candidate_information, .forecast = cloud_forecast,                                  \
    .predictive_means = cloud_predictive_means, .draw = cloud_draw, .set_survey = cloud_set_survey,                    \
    .survey_log_predictive = cloud_survey_log_predictive, .survey_means = cloud_survey_means,                          \
    .randomized_risk = cloud_randomized_risk, .moments = cloud_moments, .ranks = cloud_ranks,                          \
    .quantile = cloud_quantile, .effective_samples = cloud_effective_samples
